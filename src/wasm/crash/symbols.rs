//! The bridge to the second module, which holds the PDB reader.

use crate::crash::native::{Build, Lookup, SymbolSource};
use js_sys::{Function, Uint32Array};
use wasm_bindgen::prelude::*;

/// A PDB that the other module has open under this name.
pub struct ForeignPdb {
    pub name: String,
    pub look_up: Function,
}

impl SymbolSource for ForeignPdb {
    fn look_up(&self, build: &Build, offsets: &[u32]) -> Lookup {
        let build = serde_json::to_string(build).unwrap_or_default();
        let answer =
            self.look_up.call3(&JsValue::NULL, &self.name.as_str().into(), &build.into(), &Uint32Array::from(offsets));
        let lookup = answer.ok().and_then(|answer| serde_json::from_str(&answer.as_string()?).ok());
        lookup.unwrap_or_else(|| Lookup::Unreadable("the reader stopped on it".into()))
    }
}
