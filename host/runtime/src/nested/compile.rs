//! The engine of nested modules, and the cache of their machine code.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use nodecell_kernel::budget::Budget;
use sha2::{Digest, Sha256};
use wasmtime::{Config, Engine, Module, OptLevel};

use super::{Answer, Fault, failure, over_budget, segment};
use crate::guests::cache;

const SIZE_LIMIT: usize = 128 << 20;
/// A smaller module is compiled about as quickly as it would be written to disk.
const CACHED_FROM: usize = 16 << 10;
/// Cranelift's optimizer takes half of the time on a module this large, and finds little
/// that the module's own compiler has left.
const UNOPTIMIZED_FROM: usize = 8 << 20;
/// Roughly what Cranelift holds for each byte of a module.
const WORKSPACE_FACTOR: u64 = 16;
const WASM_STACK_BYTES: usize = 1 << 20;
pub(super) const FIBER_BYTES: usize = WASM_STACK_BYTES + (1 << 20);

static ENGINE: OnceLock<Result<Engine, String>> = OnceLock::new();

fn config() -> Config {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        .max_wasm_stack(WASM_STACK_BYTES)
        .async_stack_size(FIBER_BYTES)
        .native_unwind_info(false)
        .generate_address_map(false)
        .wasm_backtrace_max_frames(None)
        .wasm_exceptions(true)
        .wasm_memory64(false)
        .memory_init_cow(false)
        .with_host_memory(Arc::new(segment::Creator));
    config
}

/// Apart from the guests' engine, because only a whole engine can be given a memory creator.
pub(super) fn engine() -> Answer<&'static Engine> {
    let engine = ENGINE.get_or_init(|| Engine::new(&config()).map_err(|error| format!("{error:#}")));
    engine.as_ref().map_err(|message| failure(Fault::Unsupported, message))
}

pub(crate) fn advance_epoch() {
    if let Some(Ok(engine)) = ENGINE.get() {
        engine.increment_epoch();
    }
}

fn invalid(error: wasmtime::Error) -> super::Failure {
    failure(Fault::Compile, error.root_cause())
}

pub(crate) fn validate(bytes: &[u8]) -> Answer<()> {
    Module::validate(engine()?, bytes).map_err(invalid)
}

pub(super) fn compile(bytes: &[u8], memory: &Budget) -> Answer<Module> {
    if bytes.len() > SIZE_LIMIT {
        return Err(failure(Fault::Range, "the module is larger than 128 MiB"));
    }
    let engine = engine()?;
    // The key is the host's own hash of the input, so sandboxes can share the result.
    let place = cache::cache_directory().filter(|_| bytes.len() >= CACHED_FROM).map(|folder| {
        let mut settings = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut settings);
        (folder, format!("module-{:x}-{:x}", Sha256::digest(bytes), settings.finish()))
    });
    let cached = place.as_ref().and_then(|(folder, key)| cache::find(folder, key));
    // SAFETY: `find` has checked that this user's file is unchanged since it was stored below.
    if let Some(module) = cached.and_then(|(path, _)| unsafe { Module::deserialize_file(engine, path) }.ok()) {
        return Ok(module);
    }
    let _workspace = memory.charge(bytes.len() as u64 * WORKSPACE_FACTOR).map_err(over_budget)?;
    let module = translate(engine, bytes).map_err(invalid)?;
    if let Some((folder, key)) = place
        && let Ok(code) = module.serialize()
    {
        // Without the cache, the next run only compiles again.
        let _ = cache::store(&folder, &key, &code);
    }
    Ok(module)
}

fn translate(engine: &Engine, bytes: &[u8]) -> wasmtime::Result<Module> {
    if bytes.len() < UNOPTIMIZED_FROM {
        return Module::from_binary(engine, bytes);
    }
    let code = Engine::new(config().cranelift_opt_level(OptLevel::None))?.precompile_module(bytes)?;
    // SAFETY: wasmtime has just made `code`, under settings that differ only in how hard it tries.
    unsafe { Module::deserialize(engine, code) }
}
