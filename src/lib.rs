//! Reads Unreal Engine reflection data and crash reports.

mod source;
#[doc(hidden)]
pub mod text;

pub use source::{ByteSource, NamedSource};
