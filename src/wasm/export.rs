//! The page's Export menu.

use super::open::{Classified, cannot_open, open_model};
use super::output::write_blob;
use super::snapshot::{Answer, with_explorer};
use super::source::{Input, named_sources};
use super::{progress, to_js};
use crate::formats::{ExportOptions, Format, export_to_stream};
use crate::model::{Model, merge};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

#[derive(Serialize)]
struct Choice {
    name: &'static str,
    description: &'static str,
    unavailable: Option<String>,
}

#[derive(Deserialize)]
struct Request {
    format: String,
    all: bool,
    packages: Vec<String>,
    usmap_version: u8,
}

#[wasm_bindgen(js_name = exportFormats)]
pub fn export_formats() -> Answer {
    with_explorer(|explorer| {
        let choice = |format: Format| Choice {
            name: format.name(),
            description: format.description(),
            unavailable: format.unavailable(&explorer.model),
        };
        Ok(to_js(&Format::ALL.map(choice).as_slice())?)
    })
}

fn open_all(inputs: &[Input]) -> Result<Vec<Model>, JsError> {
    let files = named_sources(inputs);
    let Classified { reflection, profiles } = Classified::of(&files);
    let is_unused =
        |position: &usize| !profiles.contains(position) && !reflection.iter().any(|it| it.contains(position));
    // Opening a file of another kind gives the error that explains it.
    let unused = (0..files.len()).filter(is_unused).map(|position| vec![position]);
    let open = |group: Vec<usize>| {
        let files: Vec<_> = group.iter().chain(&profiles).map(|&position| files[position].clone()).collect();
        open_model(&files).map_err(|error| cannot_open(&files, &error))
    };
    unused.chain(reflection.iter().cloned()).map(open).collect()
}

/// Exports the open snapshot, or else the union of `to_merge`. Returns the file's name, its content and any warnings.
#[wasm_bindgen(js_name = exportFile, unchecked_return_type = "[string, Blob, string[]]")]
pub fn export_file(request: JsValue, to_merge: Vec<Input>) -> Answer {
    let Request { format, all, packages, usmap_version } = serde_wasm_bindgen::from_value(request)?;
    let format = Format::from_name(&format).ok_or_else(|| JsError::new("There is no such format."))?;
    let options = ExportOptions { all, packages, usmap_version, ..ExportOptions::new(format) };
    let merged = if to_merge.is_empty() { None } else { Some(merge(open_all(&to_merge)?).map_err(JsError::from)?) };
    with_explorer(|explorer| {
        let model = merged.as_ref().unwrap_or(&explorer.model);
        let mut warnings = Vec::new();
        progress("Writing", 0.0, 0.0);
        let blob = write_blob(|out| {
            warnings = export_to_stream(model, &options, out)?;
            Ok(())
        })?;
        warnings.extend(merged.iter().flat_map(|merged| merged.problems.clone()));
        Ok(js_sys::Array::of3(&format.file_name(model).into(), &blob, &to_js(&warnings)?).into())
    })
}
