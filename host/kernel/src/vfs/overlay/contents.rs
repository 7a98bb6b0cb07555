//! The bytes of a file in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

const CHUNK: u64 = 64 * 1024;

/// The memory that a chunk takes besides its bytes.
const CHUNK_OVERHEAD: u64 = 96;

/// Chunks, by index. One may be short or missing, and reads as zeros there, so a hole is free and
/// a copy shares whatever it does not change.
#[derive(Clone, Default)]
pub struct Contents {
    chunks: BTreeMap<u64, Arc<Vec<u8>>>,
    length: u64,
    footprint: u64,
}

/// Splits a range of the file into a chunk's index, the range within that chunk, for each chunk.
fn pieces(offset: u64, length: usize) -> impl Iterator<Item = (u64, std::ops::Range<usize>)> {
    let end = offset + length as u64;
    (offset / CHUNK..end.div_ceil(CHUNK)).map(move |index| {
        let start = index * CHUNK;
        (index, offset.saturating_sub(start) as usize..(end - start).min(CHUNK) as usize)
    })
}

impl Contents {
    pub fn length(&self) -> u64 {
        self.length
    }

    /// The memory in use.
    pub fn footprint(&self) -> u64 {
        self.footprint
    }

    /// How much [`write`](Self::write) would add to the footprint.
    pub fn growth(&self, offset: u64, length: usize) -> u64 {
        let growth = |(index, range): (u64, std::ops::Range<usize>)| match self.chunks.get(&index) {
            Some(chunk) => range.end.saturating_sub(chunk.len()) as u64,
            None => CHUNK_OVERHEAD + range.end as u64,
        };
        pieces(offset, length).map(growth).sum()
    }

    pub fn read(&self, offset: u64, limit: usize) -> Vec<u8> {
        let length = self.length.saturating_sub(offset).min(limit as u64) as usize;
        let mut bytes = Vec::with_capacity(length);
        for (index, range) in pieces(offset, length) {
            let end = bytes.len() + range.len();
            if let Some(chunk) = self.chunks.get(&index) {
                bytes.extend_from_slice(&chunk[range.start.min(chunk.len())..range.end.min(chunk.len())]);
            }
            bytes.resize(end, 0);
        }
        bytes
    }

    pub fn write(&mut self, offset: u64, mut bytes: &[u8]) {
        self.footprint += self.growth(offset, bytes.len());
        self.length = self.length.max(offset + bytes.len() as u64);
        for (index, range) in pieces(offset, bytes.len()) {
            let chunk = Arc::make_mut(self.chunks.entry(index).or_default());
            if chunk.len() < range.end {
                // Spare capacity would be memory that no budget knows of.
                chunk.reserve_exact(range.end - chunk.len());
                chunk.resize(range.end, 0);
            }
            let (piece, rest) = bytes.split_at(range.len());
            chunk[range].copy_from_slice(piece);
            bytes = rest;
        }
    }

    /// Never adds to the footprint.
    pub fn truncate(&mut self, length: u64) {
        self.length = length;
        let dropped = self.chunks.split_off(&length.div_ceil(CHUNK));
        self.footprint -= dropped.values().map(|chunk| CHUNK_OVERHEAD + chunk.len() as u64).sum::<u64>();
        let kept = (length % CHUNK) as usize;
        if let Some(chunk) = self.chunks.get_mut(&(length / CHUNK)).filter(|chunk| chunk.len() > kept) {
            self.footprint -= (chunk.len() - kept) as u64;
            *chunk = Arc::new(chunk[..kept].to_vec());
        }
    }
}
