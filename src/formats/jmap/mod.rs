//! .jmap: the whole graph, with values, as one JSON object.

mod paths;
mod record;
mod write;

pub use write::object_json;
pub(super) use write::write;

/// The one kind that the format does not spell as the engine does.
const UTF8_STRING: &str = "FUtf8StrProperty";
