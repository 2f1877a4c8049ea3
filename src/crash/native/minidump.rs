//! The parts of a Windows minidump that tell of a crash. It is read by slices, as full dumps reach 25 GB.

use super::Fields;
use crate::crash::parse::prefix;
use crate::crash::report::{Address, Exception, MAX_MODULES, MAX_THREADS, Module};
use crate::module::PdbId;
use crate::{ByteSource, text};
use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

const THREAD_LIST: u32 = 3;
const MODULE_LIST: u32 = 4;
const MEMORY_LIST: u32 = 5;
const EXCEPTION: u32 = 6;
const SYSTEM_INFO: u32 = 7;
const MEMORY64_LIST: u32 = 9;
const THREAD_NAMES: u32 = 24;
/// Holds the context as UTF-16 in some versions, and stray memory in others.
const UNREAL_CONTEXT: u32 = 0x10000;

const MAX_STREAMS: u32 = 4096;
const MAX_STREAM_BYTES: u32 = 64 << 20;
const MAX_STRING_BYTES: u32 = 2048;
/// Names lie side by side, so one read of this size serves hundreds of them.
const WINDOW_BYTES: u64 = 128 << 10;
const AMD64: u16 = 9;

/// The x64 general registers in the order of their encoding, and then the instruction pointer.
pub const REGISTER_NAMES: [&str; 17] = [
    "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "rip",
];
pub const RSP: usize = 4;
pub const RIP: usize = 16;
pub type Registers = [u64; 17];

pub struct ThreadState {
    pub id: u32,
    pub name: Option<String>,
    /// Absent where the CPU is not x64.
    pub registers: Option<Registers>,
    /// The address just past the recorded stack.
    pub stack_end: u64,
}

pub struct Fault {
    pub thread: u32,
    pub exception: Exception,
    pub instruction: u64,
    registers: Option<Registers>,
}

#[derive(Clone, Copy)]
struct Range {
    address: u64,
    size: u64,
    offset: u64,
}

pub struct Minidump {
    source: Arc<dyn ByteSource>,
    directory: Vec<u8>,
    pub time: u32,
    window: RefCell<(u64, Vec<u8>)>,
    ranges: OnceCell<Vec<Range>>,
    missed: Cell<bool>,
}

impl Minidump {
    pub fn open(source: Arc<dyn ByteSource>) -> Option<Self> {
        let header = source.read_vec(0, 32).ok()?;
        let directory =
            source.read_vec(header.u32_at(12)?.into(), u64::from(header.u32_at(8)?.min(MAX_STREAMS)) * 12).ok()?;
        let time = header.u32_at(20)?;
        Some(Self {
            source,
            directory,
            time,
            window: RefCell::default(),
            ranges: OnceCell::new(),
            missed: Cell::new(false),
        })
    }

    /// Whether anything that was asked for lay past the end of the file.
    pub fn is_cut_off(&self) -> bool {
        self.missed.get()
    }

    pub fn has_full_memory(&self) -> bool {
        self.locate(MEMORY64_LIST).is_some()
    }

    fn read(&self, offset: u64, length: u32) -> Option<Vec<u8>> {
        let (start, window) = &mut *self.window.borrow_mut();
        let held = offset
            .checked_sub(*start)
            .and_then(|skip| window.get(usize::try_from(skip).ok()?..)?.get(..length as usize));
        if let Some(bytes) = held {
            return Some(bytes.to_vec());
        }
        let wanted = WINDOW_BYTES.min(self.source.size().saturating_sub(offset)).max(length.into());
        (*start, *window) = (offset, self.source.read_vec(offset, wanted).inspect_err(|_| self.missed.set(true)).ok()?);
        Some(window[..length as usize].to_vec())
    }

    /// Reads what a location descriptor, a size and an offset, points at.
    fn located(&self, descriptor: &[u8], limit: u32) -> Option<Vec<u8>> {
        self.read(descriptor.u32_at(4)?.into(), descriptor.u32_at(0)?.min(limit))
    }

    fn locate(&self, kind: u32) -> Option<&[u8]> {
        self.directory.chunks_exact(12).find(|entry| entry.u32_at(0) == Some(kind)).map(|entry| &entry[4..])
    }

    fn stream(&self, kind: u32) -> Option<Vec<u8>> {
        self.located(self.locate(kind)?, MAX_STREAM_BYTES)
    }

    /// The entries of a stream that starts with their count.
    fn list<T>(&self, kind: u32, entry_size: usize, limit: usize, read: impl Fn(&[u8]) -> Option<T>) -> Vec<T> {
        let stream = self.stream(kind).unwrap_or_default();
        let count = stream.u32_at(0).unwrap_or(0) as usize;
        // Some writers pad the count to eight bytes.
        let start = if count.checked_mul(entry_size) == stream.len().checked_sub(8) { 8 } else { 4 };
        stream
            .get(start..)
            .unwrap_or_default()
            .chunks_exact(entry_size)
            .take(count.min(limit))
            .filter_map(read)
            .collect()
    }

    fn string(&self, offset: u64) -> Option<String> {
        let length = self.read(offset, 4)?.u32_at(0)?.min(MAX_STRING_BYTES);
        Some(text::utf16_le(&self.read(offset + 4, length)?)).filter(|text| !text.is_empty())
    }

    pub fn os(&self) -> Option<String> {
        let system = self.stream(SYSTEM_INFO)?;
        let [major, minor, build] = [system.u32_at(8)?, system.u32_at(12)?, system.u32_at(16)?];
        (system.u32_at(20)? == 2).then(|| format!("Windows {major}.{minor}.{build}"))
    }

    pub fn context(&self) -> Option<String> {
        let location = self.locate(UNREAL_CONTEXT)?;
        self.located(location, 4).filter(|start| start == b"<\0?\0")?;
        let text = text::utf16_le(&self.stream(UNREAL_CONTEXT)?);
        let closing = "</FGenericCrashContext>";
        Some(
            prefix(&text, text.find(closing).map(|at| at + closing.len()).or(text.find('\0')).unwrap_or(text.len()))
                .to_owned(),
        )
    }

    pub fn modules(&self) -> Vec<Module> {
        let entries = self.list(MODULE_LIST, 108, MAX_MODULES, |entry| Some(entry.to_vec()));
        // All names first and all debug records after, as that is how they lie in the file.
        let paths: Vec<_> = entries.iter().map(|entry| self.string(entry.u32_at(20)?.into())).collect();
        let module = |(entry, path): (&Vec<u8>, Option<String>)| {
            let version = [34, 32, 38, 36].map(|offset| entry.u16_at(offset).unwrap_or(0));
            let record = self.located(&entry[76..], MAX_STRING_BYTES).unwrap_or_default();
            Some(Module {
                base: entry.u64_at(0).map(Address),
                size: entry.u32_at(8),
                timestamp: entry.u32_at(16),
                version: (version != [0; 4]).then(|| version.map(|part| part.to_string()).join(".")),
                pdb: PdbId::from_codeview(&record).as_ref().map(Into::into),
                ..Module::at(&path?)
            })
        };
        entries.iter().zip(paths).filter_map(module).collect()
    }

    fn is_x64(&self) -> bool {
        self.stream(SYSTEM_INFO).is_none_or(|system| system.u16_at(0) == Some(AMD64))
    }

    fn registers(&self, location: &[u8]) -> Option<Registers> {
        const RAX_OFFSET: usize = 0x78;
        let context = self.located(location, 0x100).filter(|context| context.len() == 0x100)?;
        Some(std::array::from_fn(|index| context.u64_at(RAX_OFFSET + 8 * index).unwrap_or(0)))
    }

    pub fn fault(&self) -> Option<Fault> {
        let stream = self.stream(EXCEPTION)?;
        let parameters = (stream.u32_at(32)? >= 2).then(|| stream.u64_at(40).zip(stream.u64_at(48))).flatten();
        Some(Fault {
            thread: stream.u32_at(0)?,
            exception: Exception::from_code(stream.u32_at(8)?, parameters),
            instruction: stream.u64_at(24)?,
            registers: self.registers(stream.get(160..)?).filter(|_| self.is_x64()),
        })
    }

    pub fn threads(&self, fault: Option<&Fault>) -> Vec<ThreadState> {
        let names =
            self.list(THREAD_NAMES, 12, MAX_THREADS, |entry| Some((entry.u32_at(0)?, self.string(entry.u64_at(4)?)?)));
        let is_x64 = self.is_x64();
        let mut threads = self.list(THREAD_LIST, 48, MAX_THREADS, |entry| {
            let id = entry.u32_at(0)?;
            Some(ThreadState {
                id,
                name: names.iter().find(|(named, _)| *named == id).map(|(_, name)| name.clone()),
                registers: self.registers(&entry[40..]).filter(|_| is_x64),
                stack_end: entry.u64_at(24)?.saturating_add(entry.u32_at(32)?.into()),
            })
        });
        // The list has the crashed thread inside the crash handler; the exception has it at the fault.
        if let Some(&Fault { thread: id, registers, .. }) = fault {
            match threads.iter_mut().find(|thread| thread.id == id) {
                Some(thread) => thread.registers = registers.or(thread.registers),
                None => threads.push(ThreadState { id, name: None, registers, stack_end: 0 }),
            }
        }
        threads
    }

    fn list_ranges(&self) -> Vec<Range> {
        let range = |entry: &[u8]| {
            Some(Range { address: entry.u64_at(0)?, size: entry.u32_at(8)?.into(), offset: entry.u32_at(12)?.into() })
        };
        let mut ranges = Vec::new();
        if let Some(stream) = self.stream(MEMORY64_LIST) {
            let mut offset = stream.u64_at(8).unwrap_or(0);
            for entry in stream.chunks_exact(16).skip(1) {
                let [address, size] = [0, 8].map(|field| entry.u64_at(field).unwrap_or(0));
                ranges.push(Range { address, size, offset });
                offset = offset.saturating_add(size);
            }
        } else {
            ranges = self.list(MEMORY_LIST, 16, usize::MAX, range);
            ranges.extend(self.list(THREAD_LIST, 48, MAX_THREADS, |entry| range(&entry[24..])));
        }
        // Small ranges around registers lie within stacks, and would hide the rest of them from a search.
        ranges.sort_by_key(|range| (range.address, std::cmp::Reverse(range.size)));
        ranges.dedup_by(|inner, outer| inner.size <= outer.size.saturating_sub(inner.address - outer.address));
        ranges
    }

    /// The recorded memory from `address` on: `length` bytes, or fewer where the record ends.
    pub fn memory(&self, address: u64, length: u32) -> Vec<u8> {
        let ranges = self.ranges.get_or_init(|| self.list_ranges());
        let piece = |address: u64, length: u32| {
            let range = ranges[ranges.partition_point(|range| range.address <= address).checked_sub(1)?];
            let skip = address - range.address;
            let length = range.size.checked_sub(skip).filter(|&left| left > 0)?.min(length.into());
            self.read(range.offset.checked_add(skip)?, length as u32)
        };
        let mut bytes = Vec::new();
        while bytes.len() < length as usize {
            let Some(more) = piece(address.saturating_add(bytes.len() as u64), length - bytes.len() as u32) else {
                break;
            };
            bytes.extend(more);
        }
        bytes
    }
}
