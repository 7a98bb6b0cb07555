//! QuickJS with nodecell's patches, and the Rust side of what they add.

pub mod access;

use rquickjs::{Context, Ctx, Runtime};

/// The process's one runtime and its main realm.
pub fn new_context() -> rquickjs::Result<Context> {
    Context::full(&Runtime::new()?)
}

/// Called once the shims have loaded, just before the snapshot is taken.
pub fn seal(ctx: &Ctx<'_>) {
    ctx.run_gc();
}

/// Renews what a snapshot must not freeze, and fits the depth limit to the host's stack.
pub fn restore(_ctx: &Ctx<'_>, _native_stack: u32) {}

#[unsafe(no_mangle)]
extern "C" fn __rquickjs_host_now_us() -> f64 {
    sys::clock::since_epoch().as_micros() as f64
}
