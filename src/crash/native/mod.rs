//! Machine code and memory: minidumps, unwinding, symbols, and what a snapshot can add.

mod image;
pub(super) mod minidump;
#[cfg(feature = "symbols")]
mod pdb;
pub(super) mod reflection;
pub(super) mod symbols;
pub(super) mod unwind;

#[cfg(feature = "symbols")]
pub use pdb::PdbFile;
pub use symbols::{Lookup, Place, SymbolSource, Symbols};

use byteorder::{ByteOrder, LE};

/// Little-endian numbers at offsets that may lie outside the slice.
trait Fields {
    fn u16_at(&self, offset: usize) -> Option<u16>;
    fn u32_at(&self, offset: usize) -> Option<u32>;
    fn u64_at(&self, offset: usize) -> Option<u64>;
}

impl Fields for [u8] {
    fn u16_at(&self, offset: usize) -> Option<u16> {
        self.get(offset..)?.get(..2).map(LE::read_u16)
    }

    fn u32_at(&self, offset: usize) -> Option<u32> {
        self.get(offset..)?.get(..4).map(LE::read_u32)
    }

    fn u64_at(&self, offset: usize) -> Option<u64> {
        self.get(offset..)?.get(..8).map(LE::read_u64)
    }
}
