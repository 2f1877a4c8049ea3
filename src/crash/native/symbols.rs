//! The PDBs and programs that a user has given, and their use on a stack.

use super::image::{self, Image};
use crate::NamedSource;
use crate::crash::input::content::{self, Content};
use crate::crash::parse::frames::module_key;
use crate::crash::report::{Frame, Module, SymbolState, SymbolStatus};
use crate::text::file_name;
use serde::{Deserialize, Serialize};

/// Among more PDBs than this, one is only found under the name that the dump gives it.
const MAX_RENAMED_SEARCH: usize = 32;

/// A function and the line within it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Place {
    pub function: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// A PDB's answer.
#[derive(Serialize, Deserialize)]
pub enum Lookup {
    /// For each offset, the inlined calls from the innermost out, and then the function itself.
    Found(Vec<Vec<Place>>),
    /// The id that the file has instead.
    OtherBuild(String),
    Unreadable(String),
}

/// A PDB. The page reads these in a second wasm module, which is why this is a trait.
pub trait SymbolSource {
    /// Names code offsets, provided that the file has this id.
    fn look_up(&self, id: &str, offsets: &[u32]) -> Lookup;
}

/// Files that name and unwind the code of a build.
#[derive(Default)]
pub struct Symbols {
    pdbs: Vec<(String, Box<dyn SymbolSource>)>,
    images: Vec<(Option<(u32, u32)>, NamedSource)>,
}

impl Symbols {
    /// Takes a program or library, or a PDB through `open_pdb`. Returns whether the file is one of these.
    pub fn add(&mut self, file: NamedSource, open_pdb: impl FnOnce(NamedSource) -> Box<dyn SymbolSource>) -> bool {
        match content::identify(&*file.bytes) {
            Ok(Content::Pdb) => self.pdbs.push((file.name.clone(), open_pdb(file))),
            Ok(Content::Executable) => self.images.push((image::identity(&*file.bytes), file)),
            _ => return false,
        }
        true
    }

    pub(super) fn image(&self, module: &Module) -> Option<Image<'_>> {
        let wanted = Some(module.timestamp.zip(module.size)?);
        let matching = || self.images.iter().filter(|(identity, _)| *identity == wanted).map(|(_, file)| file);
        Image::in_file(&*matching().find(|file| same_name(&file.name, &module.path)).or(matching().next())?.bytes)
    }

    /// Names the programs that have a module's name but are of another build.
    pub(in crate::crash) fn refused_images(&self, modules: &[Module]) -> Vec<String> {
        let is_refused = |module: &&Module| {
            let mut named = self.images.iter().filter(|(_, file)| same_name(&file.name, &module.path)).peekable();
            module.timestamp.is_some()
                && named.peek().is_some()
                && named.all(|(identity, _)| *identity != module.timestamp.zip(module.size))
        };
        let explain =
            |module: &Module| format!("{} was not used: it is not of the build that crashed", file_name(&module.path));
        modules.iter().filter(is_refused).map(explain).collect()
    }

    /// `Err(None)` when no such file was given, and `Err(reason)` when one was refused.
    fn look_up(&self, module: &Module, offsets: &[u32]) -> Result<Vec<Vec<Place>>, Option<String>> {
        let name = module.pdb.as_ref().map_or_else(|| format!("{}.pdb", module.name), |pdb| pdb.name.clone());
        let mut refusal = None;
        for (path, source) in &self.pdbs {
            let is_named = same_name(path, &name);
            let reason = match &module.pdb {
                _ if !is_named && self.pdbs.len() > MAX_RENAMED_SEARCH => continue,
                None => "only a minidump records which build crashed, and this report has none for it".to_owned(),
                Some(pdb) => match source.look_up(&pdb.id, offsets) {
                    Lookup::Found(places) => return Ok(places),
                    Lookup::OtherBuild(id) => format!("it is of another build ({id}); the crash needs {}", pdb.id),
                    Lookup::Unreadable(cause) => format!("it cannot be read ({cause}); copy it again"),
                },
            };
            refusal = is_named.then(|| format!("{path} was not used: {reason}")).or(refusal);
        }
        Err(refusal)
    }

    /// Names the frames of `stack`, and returns why any PDB was refused.
    pub(in crate::crash) fn name(
        &self,
        stack: &mut Vec<Frame>,
        starts_at_fault: bool,
        modules: &[Module],
    ) -> Vec<String> {
        let mut places = vec![Vec::new(); stack.len()];
        let mut refusals = Vec::new();
        for (module, indices) in frames_by_module(stack, modules) {
            let offsets: Vec<u32> =
                indices.iter().map(|&index| call_offset(&stack[index], index == 0 && starts_at_fault)).collect();
            match self.look_up(&module, &offsets) {
                Ok(found) => indices.iter().zip(found).for_each(|(&index, found)| places[index] = found),
                Err(refusal) => refusals.extend(refusal),
            }
        }
        *stack = stack.drain(..).zip(places).flat_map(|(frame, places)| expand(frame, places)).collect();
        refusals
    }

    /// What became of the PDB of each module on `stack` that has one.
    pub(in crate::crash) fn statuses(&self, stack: &[Frame], modules: &[Module]) -> Vec<SymbolStatus> {
        let status = |(module, _): (Module, _)| {
            let state = match self.look_up(&module, &[]) {
                Ok(_) => SymbolState::Loaded,
                Err(None) => SymbolState::Missing,
                Err(Some(_)) => SymbolState::Refused,
            };
            Some(SymbolStatus { module: module.name, pdb: module.pdb?, state })
        };
        frames_by_module(stack, modules).into_iter().filter_map(status).collect()
    }
}

fn same_name(a: &str, b: &str) -> bool {
    file_name(a).eq_ignore_ascii_case(file_name(b))
}

/// A return address lies after its call, perhaps on the next line or in the next function.
pub(super) fn call_offset(frame: &Frame, is_fault: bool) -> u32 {
    frame.offset.unwrap_or(0).saturating_sub(u32::from(!is_fault))
}

/// The modules in which frames have an offset, each with the indices of those frames.
pub(super) fn frames_by_module(stack: &[Frame], modules: &[Module]) -> Vec<(Module, Vec<usize>)> {
    let mut groups: Vec<(Module, Vec<usize>)> = Vec::new();
    for (index, frame) in stack.iter().enumerate() {
        let Some(name) = frame.module.as_ref().filter(|_| frame.offset.is_some()) else { continue };
        let is_it = |module: &Module| module.name.len() == name.len() && module_key(&module.name) == module_key(name);
        match groups.iter_mut().find(|(module, _)| is_it(module)) {
            Some((_, indices)) => indices.push(index),
            None => {
                let unlisted = || Module { name: name.clone(), ..Module::default() };
                groups
                    .push((modules.iter().find(|module| is_it(module)).cloned().unwrap_or_else(unlisted), vec![index]));
            }
        }
    }
    groups
}

fn expand(frame: Frame, places: Vec<Place>) -> Vec<Frame> {
    let Some(outermost) = places.len().checked_sub(1) else { return vec![frame] };
    let named = |(index, Place { function, file, line })| Frame {
        function,
        file,
        line,
        inlined: index < outermost,
        ..frame.clone()
    };
    places.into_iter().enumerate().map(named).collect()
}
