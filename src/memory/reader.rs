//! Cached and batched reads. A call into a process or a `Blob` costs as much as copying many
//! pages, so callers gather a whole level's addresses and read them in one wave.

use super::{ADDRESS_LIMIT, Memory, PAGE, RangeSet, is_pointer, page_start};
use crate::parallel;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The cache holds at most two generations of this many pages.
const GENERATION: usize = (64 << 20) / PAGE;
const LONGEST_READ: u64 = 1 << 20;
/// What a slow source is asked for at least, since later waves tend to land close to earlier ones.
const SLOW_SOURCE_GRANULE: u64 = 64 << 10;
const PAGE_BYTES: u64 = PAGE as u64;

/// `None` for a page that is known to be unreadable.
type Page = Option<Arc<[u8]>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Retention {
    /// Old pages make room for new ones.
    Recent,
    /// A page stays as it was first read, so that a capture writes the very bytes that it checked.
    Everything,
}

#[derive(Default)]
struct Cache {
    recent: FxHashMap<u64, Page>,
    older: FxHashMap<u64, Page>,
    probes: Option<RangeSet>,
}

impl Cache {
    /// The page that holds an address.
    #[inline]
    fn get(&mut self, address: u64) -> Option<&Page> {
        let number = address / PAGE_BYTES;
        match self.recent.entry(number) {
            Entry::Occupied(recent) => Some(recent.into_mut()),
            Entry::Vacant(vacant) => Some(vacant.insert(self.older.remove(&number)?)),
        }
    }
}

pub(crate) struct Reader {
    memory: Arc<dyn Memory>,
    retention: Retention,
    granule: u64,
    cache: Mutex<Cache>,
}

impl Reader {
    pub fn new(memory: Arc<dyn Memory>, retention: Retention) -> Self {
        let is_slow = memory.cheap_gap() as u64 >= SLOW_SOURCE_GRANULE;
        let granule = if is_slow { SLOW_SOURCE_GRANULE } else { PAGE_BYTES };
        Self { memory, retention, granule, cache: Mutex::default() }
    }

    pub fn memory(&self) -> &Arc<dyn Memory> {
        &self.memory
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_mapped(&self, address: u64) -> bool {
        let regions = self.memory.regions();
        let next = || regions.partition_point(|region| region.end <= address);
        is_pointer(address) && regions.get(next()).is_some_and(|region| region.start <= address)
    }

    /// Starts noting every byte that is read, other than by `gather` and `scan`.
    pub fn record_probes(&self) {
        self.cache().probes = Some(RangeSet::default());
    }

    pub fn take_probes(&self) -> RangeSet {
        self.cache().probes.take().unwrap_or_default()
    }

    /// Makes the next read of a range see what a running program has written since.
    pub fn forget(&self, range: Range<u64>) {
        if self.retention == Retention::Everything {
            let pages = range.start / PAGE_BYTES..range.end.div_ceil(PAGE_BYTES);
            self.cache().recent.retain(|page, _| !pages.contains(page));
        }
    }

    /// Reads up to the first unreadable page, and returns the number of bytes.
    pub fn read_some(&self, address: u64, buffer: &mut [u8]) -> usize {
        if address >= ADDRESS_LIMIT {
            return 0;
        }
        let mut cache = self.cache();
        if let Some(probes) = &mut cache.probes {
            probes.add(address, buffer.len() as u64);
        }
        self.copy(cache, address, buffer)
    }

    fn copy<'a>(&'a self, mut cache: MutexGuard<'a, Cache>, address: u64, buffer: &mut [u8]) -> usize {
        // `prefetch` loads nothing for a range that ends past the limit, so asking for one would never end.
        let possible = (buffer.len() as u64).min(ADDRESS_LIMIT.saturating_sub(address));
        let (buffer, mut done) = (&mut buffer[..possible as usize], 0);
        while done < buffer.len() {
            let at = address + done as u64;
            match cache.get(at) {
                Some(Some(page)) => {
                    let available = &page[(at % PAGE_BYTES) as usize..];
                    let length = available.len().min(buffer.len() - done);
                    buffer[done..done + length].copy_from_slice(&available[..length]);
                    done += length;
                }
                Some(None) => break,
                None => {
                    drop(cache);
                    let rest = ((buffer.len() - done) as u64).min(LONGEST_READ);
                    self.prefetch(std::iter::once(at..at + rest));
                    cache = self.cache();
                }
            }
        }
        done
    }

    pub fn read(&self, address: u64, buffer: &mut [u8]) -> bool {
        self.read_some(address, buffer) == buffer.len()
    }

    /// The caller bounds `length`.
    pub fn bytes(&self, address: u64, length: usize) -> Option<Vec<u8>> {
        // The last byte is tried first, so that a wild length costs no allocation.
        if length > PAGE {
            self.u8(address.checked_add(length as u64 - 1)?)?;
        }
        let mut bytes = vec![0; length];
        self.read(address, &mut bytes).then_some(bytes)
    }

    pub fn array<const N: usize>(&self, address: u64) -> Option<[u8; N]> {
        // Inference makes millions of these reads, nearly all within one cached page.
        let cache = self.cache();
        if cache.probes.is_none()
            && let Some(page) = cache.recent.get(&(address / PAGE_BYTES))
            && let Some(&bytes) = page.as_ref()?[(address % PAGE_BYTES) as usize..].first_chunk()
        {
            return Some(bytes);
        }
        drop(cache);
        let mut bytes = [0; N];
        self.read(address, &mut bytes).then_some(bytes)
    }

    pub fn u8(&self, address: u64) -> Option<u8> {
        self.array(address).map(u8::from_le_bytes)
    }

    pub fn u16(&self, address: u64) -> Option<u16> {
        self.array(address).map(u16::from_le_bytes)
    }

    pub fn u32(&self, address: u64) -> Option<u32> {
        self.array(address).map(u32::from_le_bytes)
    }

    pub fn u64(&self, address: u64) -> Option<u64> {
        self.array(address).map(u64::from_le_bytes)
    }

    /// The word at `address`, if it could be a non-null pointer.
    pub fn pointer(&self, address: u64) -> Option<u64> {
        self.u64(address).filter(|&word| is_pointer(word))
    }

    /// Brings ranges into the cache with as few reads as their spacing allows.
    pub fn prefetch(&self, ranges: impl IntoIterator<Item = Range<u64>>) {
        let ranges: RangeSet = ranges
            .into_iter()
            .filter(|range| !range.is_empty() && range.end <= ADDRESS_LIMIT)
            .map(|range| range.start / self.granule * self.granule..range.end.next_multiple_of(self.granule))
            .collect();
        let pages = ranges.into_sorted().into_iter().flat_map(|range| range.step_by(PAGE));
        let most = if self.retention == Retention::Recent { GENERATION } else { usize::MAX };
        let missing: Vec<u64> = {
            let mut cache = self.cache();
            pages.take(most).filter(|&page| cache.get(page).is_none()).collect()
        };
        let parts: Vec<_> = missing.chunks(1024).collect();
        let loaded = parallel::map(&parts, |pages| {
            let mut loaded: Vec<Page> = Vec::with_capacity(pages.len());
            self.stream(pages, PAGE, |bytes| loaded.push((bytes.len() == PAGE).then(|| bytes.into())));
            loaded
        });
        let mut cache = self.cache();
        if self.retention == Retention::Recent && cache.recent.len() + missing.len() > GENERATION {
            cache.older = std::mem::take(&mut cache.recent);
        }
        for (address, page) in missing.iter().zip(loaded.into_iter().flatten()) {
            // If another thread has read it meanwhile, its bytes may already have been used.
            cache.recent.entry(address / PAGE_BYTES).or_insert(page);
        }
    }

    /// Calls `visit` with up to `length` bytes at each of the sorted `addresses`; with fewer where
    /// memory ends. Unless everything is retained, this passes the cache by.
    pub fn gather(&self, addresses: &[u64], length: usize, mut visit: impl FnMut(&[u8])) {
        if self.retention == Retention::Recent {
            return self.stream(addresses, length, visit);
        }
        self.prefetch(addresses.iter().map(|&address| address..(address + length as u64).min(ADDRESS_LIMIT)));
        let mut buffer = vec![0; length];
        // One look-up for each page keeps threads from queueing at the cache.
        for neighbours in addresses.chunk_by(|&address, &next| page_start(address) == page_start(next)) {
            let page = self.cache().get(neighbours[0]).cloned().flatten();
            for &address in neighbours {
                match page.as_ref().and_then(|page| page[(address % PAGE_BYTES) as usize..].get(..length)) {
                    Some(bytes) => visit(bytes),
                    None => {
                        let count = self.copy(self.cache(), address, &mut buffer);
                        visit(&buffer[..count]);
                    }
                }
            }
        }
    }

    fn stream(&self, addresses: &[u64], length: usize, mut visit: impl FnMut(&[u8])) {
        let gap = self.memory.cheap_gap() as u64;
        let end_of = |address: u64| (address + length as u64).next_multiple_of(PAGE_BYTES);
        let (mut buffer, mut rest) = (Vec::new(), addresses);
        while let Some(&first) = rest.first() {
            let start = page_start(first);
            let joins = |pair: &&[u64]| page_start(pair[1]) <= end_of(pair[0]) + gap && pair[1] - start < LONGEST_READ;
            let run = &rest[..1 + rest.windows(2).take_while(joins).count()];
            let wanted = (end_of(run[run.len() - 1]) - start) as usize;
            buffer.resize(buffer.len().max(wanted), 0);
            let got = self.memory.read(start, &mut buffer[..wanted]).min(wanted);
            // Whatever starts in or before the first unreadable page is settled.
            let settled = run.partition_point(|&address| address - start < (got + PAGE) as u64);
            for &address in &run[..settled] {
                let from = ((address - start) as usize).min(got);
                visit(&buffer[from..got.min(from + length)]);
            }
            rest = &rest[settled..];
        }
    }

    /// Calls `visit` with each readable stretch of a range and its address, passing the cache by.
    /// A long stretch comes in pieces that overlap by a page, so anything shorter is seen whole.
    pub fn scan(&self, range: Range<u64>, mut visit: impl FnMut(u64, &[u8])) {
        let end = range.end.next_multiple_of(PAGE_BYTES);
        let mut at = page_start(range.start);
        let mut buffer = vec![0; (end - at).min(LONGEST_READ) as usize];
        while at < end {
            let wanted = (end - at).min(LONGEST_READ) as usize;
            let got = self.memory.read(at, &mut buffer[..wanted]).min(wanted);
            if got > 0 {
                visit(at, &buffer[..got]);
            }
            at += if got == wanted && at + (got as u64) < end { got - PAGE } else { got + PAGE } as u64;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::{Module, Region};

    struct AllReadable;

    impl Memory for AllReadable {
        fn modules(&self) -> &[Module] {
            &[]
        }

        fn regions(&self) -> &[Region] {
            &[]
        }

        fn read(&self, _: u64, buffer: &mut [u8]) -> usize {
            buffer.len()
        }
    }

    #[test]
    fn a_read_stops_at_the_address_limit() {
        for retention in [Retention::Recent, Retention::Everything] {
            let reader = Reader::new(Arc::new(AllReadable), retention);
            assert_eq!(reader.read_some(ADDRESS_LIMIT - 3, &mut [0; 8]), 3);
            assert_eq!(reader.u64(ADDRESS_LIMIT - 1), None);
        }
    }
}
