//! An x64 Windows program or library, in a file or in recorded memory, and its function table.

use super::Fields;
use crate::ByteSource;
use pe_unwind_info::x86_64::FunctionTableEntries;

const HEADER_BYTES: u32 = 0x400;
const MAX_SECTION_BYTES: u64 = 96 * 40;
const MAX_TABLE_BYTES: u32 = 128 << 20;
const PE32_PLUS: u16 = 0x20B;

type Read<'a> = Box<dyn Fn(u32, u32) -> Option<Vec<u8>> + 'a>;

pub struct Image<'a> {
    read: Read<'a>,
    table: Vec<u8>,
}

/// The PE header, from its signature on.
fn pe_header(start: &[u8]) -> Option<&[u8]> {
    let header = start.get(start.u32_at(0x3C)? as usize..)?;
    (header.starts_with(b"PE\0\0") && header.u16_at(24)? == PE32_PLUS).then_some(header)
}

/// A file's time stamp and loaded size, by which a dump identifies its modules.
pub fn identity(file: &dyn ByteSource) -> Option<(u32, u32)> {
    let start = file.head(HEADER_BYTES.into()).ok()?;
    let header = pe_header(&start)?;
    header.u32_at(8).zip(header.u32_at(80))
}

impl<'a> Image<'a> {
    /// An image as the loader laid it out. `read` takes an offset from its base and a length.
    pub fn loaded(read: impl Fn(u32, u32) -> Option<Vec<u8>> + 'a) -> Option<Self> {
        const EXCEPTION_DIRECTORY: usize = 24 + 112 + 3 * 8;
        let start = read(0, HEADER_BYTES)?;
        let header = pe_header(&start)?;
        let size = header.u32_at(EXCEPTION_DIRECTORY + 4).filter(|size| (12..=MAX_TABLE_BYTES).contains(size))?;
        let table = read(header.u32_at(EXCEPTION_DIRECTORY)?, size - size % 12)?;
        Some(Self { read: Box::new(read), table })
    }

    pub fn in_file(file: &'a dyn ByteSource) -> Option<Self> {
        let start = file.head(u64::from(HEADER_BYTES) + MAX_SECTION_BYTES).ok()?;
        let header = pe_header(&start)?;
        let table = header.get(24 + usize::from(header.u16_at(20)?)..)?.chunks_exact(40).take(header.u16_at(6)?.into());
        let section = |entry: &[u8]| Some([entry.u32_at(12)?, entry.u32_at(16)?, entry.u32_at(20)?]);
        let sections: Vec<_> = table.filter_map(section).chain([[0, HEADER_BYTES, 0]]).collect();
        Self::loaded(move |offset, length| {
            let [start, _, position] =
                sections.iter().find(|[start, size, _]| offset.checked_sub(*start).is_some_and(|skip| skip < *size))?;
            file.read_vec(u64::from(*position) + u64::from(offset - start), length.into()).ok()
        })
    }

    pub fn read(&self, offset: u32, length: u32) -> Option<Vec<u8>> {
        (self.read)(offset, length)
    }

    pub fn functions(&self) -> FunctionTableEntries<'_> {
        FunctionTableEntries::parse(&self.table)
    }
}
