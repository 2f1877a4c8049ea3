//! Files on disk: inputs read in place, and outputs that appear whole or not at all.

mod input;
mod output;

pub use input::open;
pub use output::write_whole;
