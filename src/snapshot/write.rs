//! Writes a snapshot.

use super::{FORMAT_VERSION, IndexEntry, MAGIC, Metadata, block};
use crate::memory::{PAGE, RangeSet, Reader, page_start};
use crate::parallel;
use std::io;
use std::ops::Range;

/// Small enough that looking at one object inflates little else.
const BLOCK_CONTENT: u64 = 128 << 10;
const BLOCKS_PER_BATCH: usize = 64;

#[derive(Default)]
pub(crate) struct EncodedLayer {
    blocks: Vec<(IndexEntry, Vec<u8>)>,
}

impl EncodedLayer {
    /// Encodes whatever can be read of `ranges`. `progress` goes from 0 to 1.
    pub fn encode(reader: &Reader, ranges: RangeSet, progress: &dyn Fn(f64)) -> io::Result<Self> {
        let groups = group_into_blocks(ranges.into_sorted());
        let mut blocks = Vec::new();
        for (number, batch) in groups.chunks(BLOCKS_PER_BATCH).enumerate() {
            progress((number * BLOCKS_PER_BATCH) as f64 / groups.len() as f64);
            reader.prefetch(batch.iter().flatten().cloned());
            for block in parallel::map(batch, |ranges| encode_block(reader, ranges)) {
                blocks.extend(block?);
            }
        }
        Ok(Self { blocks })
    }
}

fn group_into_blocks(ranges: Vec<Range<u64>>) -> Vec<Vec<Range<u64>>> {
    let mut groups: Vec<Vec<Range<u64>>> = Vec::new();
    let (mut room, mut group_start) = (0, 0);
    for Range { mut start, end } in ranges {
        while start < end {
            // Distances within a block are stored in 32 bits.
            if room == 0 || start - group_start > u64::from(u32::MAX) {
                groups.push(Vec::new());
                (room, group_start) = (BLOCK_CONTENT, start);
            }
            let length = room.min(end - start);
            if let Some(group) = groups.last_mut() {
                group.push(start..start + length);
            }
            room -= length;
            start += length;
        }
    }
    groups
}

fn encode_block(reader: &Reader, wanted: &[Range<u64>]) -> io::Result<Option<(IndexEntry, Vec<u8>)>> {
    let mut content = vec![0; BLOCK_CONTENT as usize];
    let (mut ranges, mut used) = (Vec::new(), 0);
    for &Range { mut start, end } in wanted {
        while start < end {
            let count = reader.read_some(start, &mut content[used..used + (end - start) as usize]);
            let read_to = start + count as u64;
            ranges.extend((count > 0).then_some(start..read_to));
            used += count;
            start = page_start(read_to) + PAGE as u64;
        }
    }
    (used > 0).then(|| block::encode(&ranges, &content[..used])).transpose()
}

/// The whole file. The structure layer comes first, so that a cut-off copy still has the types.
pub(crate) fn assemble(metadata: &Metadata, structure: &EncodedLayer, pages: &EncodedLayer) -> io::Result<Vec<u8>> {
    let json = serde_json::to_vec(metadata)?;
    let mut catalogue = Vec::new();
    for count in [json.len(), structure.blocks.len(), pages.blocks.len()] {
        catalogue.extend((count as u32).to_le_bytes());
    }
    catalogue.extend(json);
    let blocks = || structure.blocks.iter().chain(&pages.blocks);
    for (entry, _) in blocks() {
        catalogue.extend([entry.start, entry.end].map(u64::to_le_bytes).as_flattened());
        catalogue.extend([entry.stored_size, entry.inflated_size, entry.checksum].map(u32::to_le_bytes).as_flattened());
    }
    let catalogue = block::deflate(&catalogue)?;
    let header = [FORMAT_VERSION, catalogue.len() as u32, block::checksum(&catalogue)].map(u32::to_le_bytes);
    let parts = [MAGIC, header.as_flattened(), &catalogue].into_iter().chain(blocks().map(|(_, stored)| &stored[..]));
    Ok(parts.collect::<Vec<_>>().concat())
}
