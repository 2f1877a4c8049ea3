//! Imports and exports, one module per format. They see only the model, never an engine version.

mod export;
mod jmap;
mod json;
mod lists;
mod parallel;

pub use export::{ExportError, ExportOptions, Format, Sink, export, export_to_stream};
pub use jmap::object_json;
