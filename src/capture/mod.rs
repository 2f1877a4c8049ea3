//! Makes a snapshot: the same analysis that opens a file, run over a process, keeping what it reaches.

mod diagnostic;

use crate::engine::{Analysis, Analyst, Key, Layout, ObjectArray, Profile};
use crate::input::Unpacked;
use crate::memory::{Image, Memory, RangeSet, Reader, Retention};
use crate::model::{Counts, EngineVersion, Model};
use crate::snapshot::{EncodedLayer, Kind, Metadata, Snapshot, assemble};
use crate::{Error, NamedSource, Options, Result};
use std::sync::Arc;

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// Keep the exact bytes of names, types and object headers, and no values.
    pub types_only: bool,
    /// Seconds since 1970.
    pub time: Option<i64>,
    pub options: Options<'a>,
}

pub struct Capture {
    /// The .uesnap file.
    pub bytes: Vec<u8>,
    /// The executable's file name.
    pub program: String,
    /// Whether it holds whole pages, and not only names, types and headers.
    pub has_values: bool,
    pub outcome: Outcome,
}

pub enum Outcome {
    /// What opening the snapshot gives.
    Complete { counts: Counts, engine: Option<EngineVersion>, problems: Vec<String> },
    /// The inference failed, and the snapshot holds what was probed.
    Diagnostic(Error),
}

/// Captures a live process. It is never suspended, and each page is read once.
pub fn capture(memory: Arc<dyn Memory>, request: &Request) -> Result<Capture> {
    let profile = request.options.profile.cloned().unwrap_or_default();
    Capturer::new(memory, profile, request).run()
}

/// Captures from a full dump, or from a snapshot in order to leave its values out.
pub fn capture_file(files: &[NamedSource], request: &Request) -> Result<Capture> {
    let mut input = Unpacked::new(files, &request.options)?;
    let file = input.memory()?.ok_or_else(|| input.refusal())?;
    let types_only = request.types_only || file.snapshot.as_ref().is_some_and(|metadata| metadata.kind != Kind::Full);
    let request = Request { types_only, time: file.time, ..*request };
    let mut capturer = Capturer::new(file.everything, input.profile, &request);
    capturer.metadata.torn_slots = file.snapshot.map(|metadata| metadata.torn_slots).unwrap_or_default();
    capturer.run()
}

struct Capturer<'a> {
    reader: Arc<Reader>,
    images: Vec<Image>,
    profile: Profile,
    metadata: Metadata,
    request: &'a Request<'a>,
}

impl<'a> Capturer<'a> {
    fn new(memory: Arc<dyn Memory>, profile: Profile, request: &'a Request<'a>) -> Self {
        let reader = Arc::new(Reader::new(memory.clone(), Retention::Everything));
        let images = Image::all(&reader);
        let metadata = Metadata {
            tool_version: env!("CARGO_PKG_VERSION").to_owned(),
            kind: if request.types_only { Kind::TypesOnly } else { Kind::Full },
            time: request.time,
            modules: images.iter().map(|image| image.module.clone()).collect(),
            regions: tidy_regions(&*memory),
            profile: String::new(),
            torn_slots: Vec::new(),
            problems: memory.problems(),
            steps: Vec::new(),
        };
        Self { reader, images, profile, metadata, request }
    }

    /// Reports one stage's progress as the part from `start` to `end` of the whole.
    fn stage(&self, name: &'a str, start: f64, end: f64) -> impl Fn(f64) + use<'a> {
        let progress = self.request.options.progress;
        move |done| progress(name, start + (end - start) * done)
    }

    fn run(mut self) -> Result<Capture> {
        self.reader.record_probes();
        let share = if self.request.types_only { 0.7 } else { 0.3 };
        let progress = |stage: &str, done: f64| (self.request.options.progress)(stage, done * share);
        let analyst = Analyst::new(&self.reader, &self.images, self.profile.clone(), &progress);
        let program = self.images.first().map(|image| image.module.name.clone()).unwrap_or_default();
        let (bytes, outcome) = match analyst.run(&self.metadata.torn_slots) {
            Ok(analysis) => self.complete(analysis)?,
            Err(diagnosis) => {
                let mut kept = diagnosis.kept;
                kept.extend(self.images.iter().map(|image| image.headers.clone()));
                let kept = diagnostic::select(&self.reader, kept);
                self.pin(&diagnosis.layout, |key| matches!(key, Key::NamesAddress | Key::ObjectsAddress));
                (self.metadata.kind, self.metadata.steps) = (Kind::Diagnostic, diagnosis.inference.steps.clone());
                let structure = EncodedLayer::encode(&self.reader, kept, &|_| {})?;
                let bytes = assemble(&self.metadata, &structure, &EncodedLayer::default())?;
                (bytes, Outcome::Diagnostic(Error::Inference(Box::new(diagnosis.inference))))
            }
        };
        Ok(Capture { bytes, program, has_values: self.metadata.kind == Kind::Full, outcome })
    }

    fn complete(&mut self, mut analysis: Analysis) -> Result<(Vec<u8>, Outcome)> {
        let (layout, array, header_size) = (analysis.layout.clone(), analysis.array.clone(), analysis.header_size);
        let mut structure = std::mem::take(&mut analysis.kept);
        let (mut model, values) = analysis.into_model(self.reader.clone());
        let mut pages = RangeSet::default();
        if !self.request.types_only {
            let is_incomplete;
            (pages, is_incomplete) = values.reach(&model, &self.stage("Reading values", 0.3, 0.5));
            model.structs.iter().for_each(|definition| pages.add_pages(definition.script.clone()));
            let lost = "Some containers were left out, as together they claim more memory than a program has.";
            self.metadata.problems.extend(is_incomplete.then(|| lost.to_owned()));
        }
        model.values = Some(Box::new(values));
        self.keep_code_tables(&model, &mut structure);
        model.address_index().addresses.iter().for_each(|&address| structure.add(address, header_size));
        self.note_torn_slots(&array, &model);

        let split = if self.request.types_only { (0.7, 1.0) } else { (0.5, 0.6) };
        let structure = EncodedLayer::encode(&self.reader, structure, &self.stage("Compressing", split.0, split.1))?;
        let pages = EncodedLayer::encode(&self.reader, pages, &self.stage("Compressing", split.1, 1.0))?;
        drop(model);
        let stored = self.verify(&layout, &structure)?;
        let outcome =
            Outcome::Complete { counts: stored.counts(), engine: stored.program.engine, problems: stored.problems };
        Ok((assemble(&self.metadata, &structure, &pages)?, outcome))
    }

    /// Vtables, every module's headers, and the function tables of those with reflected code.
    fn keep_code_tables(&self, model: &Model, kept: &mut RangeSet) {
        let mut vtables: Vec<_> = model.objects.iter().map(|object| object.vtable).collect();
        vtables.dedup();
        self.reader.prefetch(vtables.iter().map(|&vtable| vtable..vtable.saturating_add(0x800)));
        model.vtables().iter().for_each(|(address, entries)| kept.add(*address, size_of_val(&entries[..]) as u64));
        let mut code: Vec<_> = model.structs.iter().filter_map(|definition| definition.native_code).collect();
        code.sort_unstable();
        for Image { module, headers, function_table, .. } in &self.images {
            let has_code = code
                .get(code.partition_point(|&address| address < module.base))
                .is_some_and(|&next| module.contains(next));
            kept.insert(headers.clone());
            kept.extend(has_code.then(|| function_table.clone()));
        }
    }

    /// Reads the slots again. An object that has left its slot since was freed while its values were read.
    fn note_torn_slots(&mut self, array: &ObjectArray, model: &Model) {
        let fresh = Reader::new(self.reader.memory().clone(), Retention::Recent);
        let mut now = vec![0; array.count as usize];
        // A process that has gone tells nothing about its objects.
        if array.read_slots(&fresh, &mut RangeSet::default(), |slot, address| now[slot as usize] = address) == 0 {
            let torn = model.objects.iter().filter(|object| now[object.slot as usize] != object.address);
            self.metadata.torn_slots.extend(torn.map(|object| object.slot));
            self.metadata.torn_slots.sort_unstable();
        }
    }

    /// Records the user's overrides, and the values of `layout` under the chosen keys.
    fn pin(&mut self, layout: &Layout, is_chosen: impl Fn(Key) -> bool) {
        // These two count from the header's address, which may not be the one that the user gave.
        let is_relative = |key| matches!(key, Key::ObjectsItemsOffset | Key::ObjectsCountOffset);
        for (key, value) in layout.entries() {
            if is_chosen(key) || is_relative(key) && self.profile.values.get(key).is_some() {
                self.profile.values.set(key, value);
            }
        }
        self.metadata.profile = self.profile.to_toml(|_| None);
    }

    /// Opens what is about to be written. A value that comes out differently there, for lack of
    /// the memory that decided it, is recorded as an override.
    fn verify(&mut self, layout: &Layout, structure: &EncodedLayer) -> Result<Model> {
        self.pin(layout, |key| matches!(key, Key::NamesAddress | Key::ObjectsAddress));
        let first = self.analyse_stored(structure)?;
        let stored_layout = first.as_ref().map(|analysis| analysis.layout.clone()).unwrap_or_default();
        let analysis = match first {
            Ok(analysis) if layout.entries().all(|(key, value)| stored_layout.get(key) == Some(value)) => analysis,
            _ => {
                self.pin(layout, |key| stored_layout.get(key) != layout.get(key));
                self.analyse_stored(structure)??
            }
        };
        Ok(analysis.model)
    }

    fn analyse_stored(&self, structure: &EncodedLayer) -> Result<Result<Analysis>> {
        let bytes = assemble(&self.metadata, structure, &EncodedLayer::default())?;
        let reader = Reader::new(Snapshot::open(Arc::new(bytes))?.structure(), Retention::Recent);
        let images = Image::all(&reader);
        let analysis = Analyst::new(&reader, &images, self.profile.clone(), &|_, _| {}).run(&self.metadata.torn_slots);
        Ok(analysis.map_err(|diagnosis| Error::Inference(Box::new(diagnosis.inference))))
    }
}

/// The regions that a snapshot can record, with like neighbours joined.
fn tidy_regions(memory: &dyn Memory) -> Vec<crate::memory::Region> {
    let mut regions = memory.regions().to_vec();
    regions.retain(|region| region.start < region.end && region.end <= crate::memory::ADDRESS_LIMIT);
    regions.dedup_by(|next, last| {
        let is_alike = (next.writable, next.executable) == (last.writable, last.executable);
        let joins = next.start < last.end || next.start == last.end && is_alike;
        if joins {
            last.end = last.end.max(next.end);
        }
        joins
    });
    regions
}
