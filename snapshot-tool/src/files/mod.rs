//! Files on disk: inputs read in place, and outputs that appear whole or not at all.

mod input;
mod output;

pub use input::open;
pub use output::{ensure_not_input, folder_of, write_whole};
