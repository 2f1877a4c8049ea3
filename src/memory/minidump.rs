//! A full-memory minidump, read by slices: these reach 25 GB.

use super::image::product_version;
use super::{ADDRESS_LIMIT, Memory, Module, PAGE, PdbId, Region, u32_at, u64_at};
use crate::text::{file_name, utf16_le};
use crate::{ByteSource, Error, Result};
use std::sync::Arc;

pub(crate) const MAGIC: &[u8] = b"MDMP";

const MODULE_LIST: u32 = 4;
const MEMORY_LIST: u32 = 5;
const SYSTEM_INFO: u32 = 7;
const MEMORY_64_LIST: u32 = 9;
const MEMORY_INFO_LIST: u32 = 16;
const MOST_STREAMS: u32 = 4096;
const MOST_MODULES: usize = 8192;
const LARGEST_STREAM: u32 = 128 << 20;
const MODULE_SIZE: usize = 108;
const X86: u16 = 0;
const ARM32: u16 = 5;
const WRITABLE_PROTECTIONS: u32 = 0x04 | 0x08 | 0x40 | 0x80;
const EXECUTABLE_PROTECTIONS: u32 = 0x10 | 0x20 | 0x40 | 0x80;

/// Memory that lies in one piece in the file.
#[derive(Clone, Copy)]
struct Span {
    start: u64,
    end: u64,
    file_offset: u64,
}

pub(crate) struct Minidump {
    source: Arc<dyn ByteSource>,
    spans: Vec<Span>,
    regions: Vec<Region>,
    modules: Vec<Module>,
    missing_bytes: u64,
    /// Seconds since 1970.
    pub time: Option<i64>,
}

struct Directory<'a> {
    source: &'a dyn ByteSource,
    entries: Vec<u8>,
    time: u32,
}

fn damaged(part: &str) -> Error {
    Error::Input(format!("the dump is cut off or damaged: its {part} cannot be read. Copy it again, or take a new one"))
}

impl<'a> Directory<'a> {
    fn read(source: &'a dyn ByteSource) -> Option<Self> {
        let header = source.read_vec(0, 32).ok().filter(|header| header.starts_with(MAGIC))?;
        let count = u32_at(&header, 8)?.min(MOST_STREAMS);
        let entries = source.read_vec(u32_at(&header, 12)?.into(), u64::from(count) * 12).ok()?;
        Some(Self { source, entries, time: u32_at(&header, 20)? })
    }

    fn entry(&self, kind: u32) -> Option<&[u8]> {
        self.entries.chunks(12).find(|entry| u32_at(entry, 0) == Some(kind))
    }

    /// Reads what a `MINIDUMP_LOCATION_DESCRIPTOR` points at.
    fn location(&self, descriptor: &[u8], limit: u32) -> Option<Vec<u8>> {
        self.source.read_vec(u32_at(descriptor, 4)?.into(), u32_at(descriptor, 0)?.min(limit).into()).ok()
    }

    fn stream(&self, kind: u32) -> Option<Vec<u8>> {
        self.location(&self.entry(kind)?[4..], LARGEST_STREAM)
    }

    fn modules(&self) -> Option<Vec<Module>> {
        let stream = self.stream(MODULE_LIST)?;
        let module = |record: &[u8]| {
            let name_offset = u64::from(u32_at(record, 20)?);
            let name_length = u32_at(&self.source.read_vec(name_offset, 4).ok()?, 0)?.min(PAGE as u32);
            let path = utf16_le(&self.source.read_vec(name_offset + 4, name_length.into()).ok()?);
            Some(Module {
                name: file_name(&path).to_owned(),
                base: u64_at(record, 0)?,
                size: u32_at(record, 8)?.into(),
                version: product_version(&record[24..]),
                pdb: self.location(&record[76..], PAGE as u32).and_then(|record| PdbId::from_codeview(&record)),
            })
        };
        Some(counted_records(&stream, MODULE_SIZE)?.take(MOST_MODULES).filter_map(module).collect())
    }

    fn spans(&self) -> Option<Vec<Span>> {
        let stream = self.stream(MEMORY_64_LIST)?;
        let count = usize::try_from(u64_at(&stream, 0)?).ok()?;
        let mut file_offset = u64_at(&stream, 8)?;
        let mut spans = Vec::new();
        for record in stream[16..].chunks_exact(16).take(count) {
            let (start, size) = (u64_at(record, 0)?, u64_at(record, 8)?);
            spans.push(Span { start, end: start.saturating_add(size), file_offset });
            file_offset = file_offset.saturating_add(size);
        }
        Some(spans)
    }

    /// The list that dumps of a part of memory use.
    fn small_spans(&self) -> Option<Vec<Span>> {
        let span = |record: &[u8]| {
            let start = u64_at(record, 0)?;
            let end = start.saturating_add(u32_at(record, 8)?.into());
            Some(Span { start, end, file_offset: u32_at(record, 12)?.into() })
        };
        counted_records(&self.stream(MEMORY_LIST)?, 16)?.map(span).collect()
    }

    fn protections(&self) -> Option<Vec<(u64, u32)>> {
        let stream = self.stream(MEMORY_INFO_LIST)?;
        let records = stream.get(u32_at(&stream, 0)? as usize..)?.chunks_exact(u32_at(&stream, 4)?.max(48) as usize);
        let mut protections =
            records.map(|record| u64_at(record, 0).zip(u32_at(record, 36))).collect::<Option<Vec<_>>>()?;
        protections.sort_unstable();
        Some(protections)
    }
}

/// The records after a 32-bit count, which some writers pad to 64 bits.
fn counted_records(stream: &[u8], size: usize) -> Option<impl Iterator<Item = &[u8]>> {
    let count = u32_at(stream, 0)? as usize;
    let first = if stream.len() % size == 8 { 8 } else { 4 };
    Some(stream[first..].chunks_exact(size).take(count))
}

/// Whether this is a dump that holds, or before being cut off held, the program's heap.
pub(crate) fn has_full_memory(source: &dyn ByteSource) -> bool {
    // A crash report's dump holds stacks and little else: a few megabytes.
    const LARGER_THAN_ANY_CRASH_DUMP: u64 = 32 << 20;
    Directory::read(source).is_some_and(|directory| {
        directory.entry(MEMORY_64_LIST).is_some() || source.size() > LARGER_THAN_ANY_CRASH_DUMP
    })
}

impl Minidump {
    pub fn open(source: Arc<dyn ByteSource>) -> Result<Self> {
        let directory = Directory::read(&*source).ok_or_else(|| damaged("directory"))?;
        if !has_full_memory(&*source) {
            return Err(Error::Input(
                "this dump holds only stacks, not the program's memory. Read it with `snapshot-tool crash show`; for \
                 the types, capture the running program or take a full dump (Task Manager's, or `procdump -ma`)"
                    .to_owned(),
            ));
        }
        let processor = directory.stream(SYSTEM_INFO).and_then(|info| u32_at(&info, 0));
        if processor.is_some_and(|word| matches!(word as u16, X86 | ARM32)) {
            let advice = "this is a dump of a 32-bit program, and only 64-bit ones can be read. Use its 64-bit build";
            return Err(Error::Input(advice.to_owned()));
        }
        let modules = directory.modules().ok_or_else(|| damaged("module list"))?;
        let listed = directory.spans().or_else(|| directory.small_spans()).ok_or_else(|| damaged("memory list"))?;
        let (spans, missing_bytes) = usable_spans(listed, source.size());
        let regions = regions(&spans, &directory.protections().unwrap_or_default());
        let time = Some(i64::from(directory.time)).filter(|&time| time > 0);
        Ok(Self { source, spans, regions, modules, missing_bytes, time })
    }
}

/// Sorts the spans and trims them to the file and to each other. Also counts what the file lacks.
fn usable_spans(mut listed: Vec<Span>, file_size: u64) -> (Vec<Span>, u64) {
    listed.sort_by_key(|span| span.start);
    let (mut spans, mut missing) = (Vec::<Span>::new(), 0u64);
    for mut span in listed.into_iter().filter(|span| span.end <= ADDRESS_LIMIT) {
        let held = (span.end - span.start).min(file_size.saturating_sub(span.file_offset));
        missing = missing.saturating_add(span.end - span.start - held);
        span.end = span.start + held;
        let overlap = spans.last().map_or(0, |last| last.end.saturating_sub(span.start));
        if overlap < held {
            spans.push(Span { start: span.start + overlap, file_offset: span.file_offset + overlap, ..span });
        }
    }
    (spans, missing)
}

/// Cuts the spans where the protection changes.
fn regions(spans: &[Span], protections: &[(u64, u32)]) -> Vec<Region> {
    let mut regions = Vec::new();
    for span in spans {
        let mut start = span.start;
        while start < span.end {
            let next = protections.partition_point(|&(base, _)| base <= start);
            let protection = next.checked_sub(1).map_or(0, |index| protections[index].1);
            let end = protections.get(next).map_or(span.end, |&(base, _)| base.min(span.end));
            let [writable, executable] =
                [WRITABLE_PROTECTIONS, EXECUTABLE_PROTECTIONS].map(|set| protection & set != 0);
            regions.push(Region { start, end, writable, executable });
            start = end;
        }
    }
    regions
}

impl Memory for Minidump {
    fn modules(&self) -> &[Module] {
        &self.modules
    }

    fn regions(&self) -> &[Region] {
        &self.regions
    }

    fn read(&self, address: u64, buffer: &mut [u8]) -> usize {
        let mut done = 0;
        let mut spans = self.spans[self.spans.partition_point(|span| span.end <= address)..].iter().peekable();
        while let Some(&(mut span)) = spans.next_if(|span| done < buffer.len() && span.start <= address + done as u64) {
            let (at, wanted_end) = (address + done as u64, address + buffer.len() as u64);
            // Neighbours in memory are usually neighbours in the file, and then take one read.
            while let Some(next) = spans.next_if(|next| {
                let follows = next.start == span.end && next.file_offset == span.file_offset + (span.end - span.start);
                follows && next.start < wanted_end
            }) {
                span.end = next.end;
            }
            let length = (span.end.min(wanted_end) - at) as usize;
            if self
                .source
                .read_exact_at(span.file_offset + (at - span.start), &mut buffer[done..done + length])
                .is_err()
            {
                break;
            }
            done += length;
        }
        done / PAGE * PAGE
    }

    fn cheap_gap(&self) -> usize {
        self.source.cheap_gap()
    }

    fn problems(&self) -> Vec<String> {
        let lost = self.missing_bytes;
        Vec::from_iter((lost > 0).then(|| {
            format!("The dump is cut off: the last {lost} bytes of its memory are missing. Copy it again if you can.")
        }))
    }
}
