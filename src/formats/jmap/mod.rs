//! .jmap: the whole graph, with values, as one JSON object.

mod paths;
mod read;
mod record;
mod schema;
mod values;
mod write;

pub(super) use read::read;
pub use write::object_json;
pub(super) use write::write;

/// The one kind that the format does not spell as the engine does.
const UTF8_STRING: &str = "FUtf8StrProperty";

/// `start` is the beginning of a JSON file, without white space.
pub(super) fn recognises(start: &str) -> bool {
    ["\"image_base_address\":", "\"objects\":{"].iter().any(|key| start.contains(key))
}
