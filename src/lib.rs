//! Reads Unreal Engine reflection data and crash reports.

#[doc(hidden)]
pub mod capture;
pub mod crash;
mod engine;
mod error;
#[doc(hidden)]
pub mod file_names;
#[doc(hidden)]
pub mod formats;
#[doc(hidden)]
pub mod input;
#[doc(hidden)]
pub mod memory;
mod minidump;
#[doc(hidden)]
pub mod model;
mod module;
mod parallel;
mod snapshot;
mod source;
#[doc(hidden)]
pub mod text;
mod unpack;
#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod wasm;

pub use engine::Profile;
pub use error::{Error, Result};
pub use input::{Options, open};
pub use source::{ByteSource, NamedSource};
