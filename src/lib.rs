//! Reads Unreal Engine reflection data and crash reports.

#[doc(hidden)]
pub mod file_names;
mod source;
#[doc(hidden)]
pub mod text;

pub use source::{ByteSource, NamedSource};
