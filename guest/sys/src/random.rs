//! The host's randomness. Nothing is buffered, so a snapshot can freeze none of it.

use crate::bindings::wasi::random::random;

const MOST_PER_CALL: usize = 65_536;

pub fn fill(bytes: &mut [u8]) {
    for chunk in bytes.chunks_mut(MOST_PER_CALL) {
        chunk.copy_from_slice(&random::get_random_bytes(chunk.len() as u64));
    }
}

pub fn u64() -> u64 {
    random::get_random_u64()
}
