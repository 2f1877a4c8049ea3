//! Dumpspace: five JSON files of C++ names and offsets.

mod files;
mod read;
mod types;

pub(super) use read::read;

const ANCESTORS: &str = "__InheritInfo";
const SIZE: &str = "__MDKClassSize";
