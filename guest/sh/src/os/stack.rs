//! Turns recursion that would trap into an error.

use std::cell::Cell;

/// What one level of a running command takes of the host's stack, at most.
const NATIVE_PER_LEVEL: u32 = 2048;
/// Kept free on both stacks for the parser and the utilities.
const RESERVE: u32 = 192 * 1024;
/// The stack in this module's own memory, as the build script sizes it.
const SHADOW_STACK: u32 = match u32::from_str_radix(env!("SHADOW_STACK_BYTES"), 10) {
    Ok(bytes) => bytes,
    Err(_) => panic!("not a number"),
};

thread_local! {
    static MOST_LEVELS: Cell<u32> = const { Cell::new(0) };
    static SHADOW_TOP: Cell<usize> = const { Cell::new(0) };
}

fn shadow_position() -> usize {
    let marker = 0u8;
    std::hint::black_box(&raw const marker).addr()
}

pub fn set_budget(native_bytes: u32) {
    MOST_LEVELS.set((native_bytes.saturating_sub(RESERVE) / NATIVE_PER_LEVEL).max(32));
    SHADOW_TOP.set(shadow_position());
}

pub fn is_exhausted(levels: u32) -> bool {
    levels >= MOST_LEVELS.get()
        || SHADOW_TOP.get().saturating_sub(shadow_position()) > (SHADOW_STACK - RESERVE) as usize
}
