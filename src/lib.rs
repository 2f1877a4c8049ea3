//! Reads Unreal Engine reflection data and crash reports.

pub mod crash;
mod error;
#[doc(hidden)]
pub mod file_names;
#[doc(hidden)]
pub mod formats;
#[doc(hidden)]
pub mod model;
mod module;
mod source;
#[doc(hidden)]
pub mod text;
#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod wasm;

pub use error::{Error, Result};
pub use source::{ByteSource, NamedSource};
