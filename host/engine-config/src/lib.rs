//! The wasmtime settings that the build compiles guests for and the runtime runs them under.
//! wasmtime refuses precompiled code whose settings differ from the engine's.

use wasmtime::Config;

/// The native stack that one call into a guest may use.
pub const GUEST_STACK_BYTES: usize = 16 << 20;

pub fn config() -> Config {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        .max_wasm_stack(GUEST_STACK_BYTES)
        .async_stack_size(GUEST_STACK_BYTES + (1 << 20))
        // Registering unwind tables and reading address maps would only slow the start.
        .native_unwind_info(false)
        .generate_address_map(false);
    config
}
