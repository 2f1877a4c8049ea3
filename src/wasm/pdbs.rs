//! All that the second module exports: the PDB reader.

use super::source::{Input, named_sources};
use crate::crash::native::{Lookup, PdbFile, SymbolSource};
use crate::crash::{self, Content, Member};
use std::collections::BTreeMap;
use wasm_bindgen::prelude::*;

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

    /// Takes a `Build` and answers with a [`Lookup`], both as JSON.
    #[wasm_bindgen(js_name = lookUp)]
    pub fn look_up(&self, name: &str, build: &str, offsets: &[u32]) -> Result<String, JsError> {
        let build = serde_json::from_str(build)?;
        let answers = self.0.get(name).into_iter().flatten().map(|pdb| pdb.look_up(&build, offsets));
        Ok(serde_json::to_string(&answers.max_by_key(|answer| matches!(answer, Lookup::Found(_))))?)
    }
}
