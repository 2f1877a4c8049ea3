//! Both ends of the bridge to the second module, which holds the PDB reader.

use crate::crash::native::{Lookup, SymbolSource};
use js_sys::{Function, Uint32Array};
use wasm_bindgen::prelude::*;

/// A PDB that the other module has open under this name.
pub struct ForeignPdb {
    pub name: String,
    pub look_up: Function,
}

impl SymbolSource for ForeignPdb {
    fn look_up(&self, id: &str, offsets: &[u32]) -> Lookup {
        let answer =
            self.look_up.call3(&JsValue::NULL, &self.name.as_str().into(), &id.into(), &Uint32Array::from(offsets));
        let lookup = answer.ok().and_then(|answer| serde_json::from_str(&answer.as_string()?).ok());
        lookup.unwrap_or_else(|| Lookup::Unreadable("the reader stopped on it".into()))
    }
}

#[cfg(feature = "symbols")]
mod reader {
    use super::*;
    use crate::crash::{self, Content, Member, native::PdbFile};
    use crate::wasm::source::{Input, named_sources};
    use std::collections::BTreeMap;

    /// The PDBs that have been dropped, by name. Those of several builds may share one.
    #[wasm_bindgen]
    #[derive(Default)]
    pub struct Pdbs(BTreeMap<String, Vec<Box<dyn SymbolSource>>>);

    #[wasm_bindgen]
    impl Pdbs {
        #[wasm_bindgen(constructor)]
        pub fn new() -> Self {
            Self::default()
        }

        pub fn add(&mut self, inputs: Vec<Input>) {
            let files = crash::find(&named_sources(&inputs)).symbol_files.into_iter();
            for file in files.filter(|file| Member::new("", file.bytes.clone()).content() == Content::Pdb) {
                self.0.entry(file.name.clone()).or_default().push(PdbFile::boxed(file));
            }
        }

        /// A [`Lookup`] as JSON.
        #[wasm_bindgen(js_name = lookUp)]
        pub fn look_up(&self, name: &str, id: &str, offsets: &[u32]) -> Result<String, JsError> {
            let answers = self.0.get(name).into_iter().flatten().map(|pdb| pdb.look_up(id, offsets));
            Ok(serde_json::to_string(&answers.max_by_key(|answer| matches!(answer, Lookup::Found(_))))?)
        }
    }
}
