//! `wit/wasm.wit`. Words cross in a buffer that the shim owns. A failure is `[fault, message]`.

use std::alloc::{self, Layout};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ptr;

use rquickjs::convert::List;
use rquickjs::function::Func;
use rquickjs::{Ctx, IntoJs, Object, Result, Value, qjs};
use sys::wasm::{self, Action, Declaration, Failure, Fault};

use crate::convert::Bytes;

const PAGE: usize = 1 << 16;
const WORD: usize = size_of::<u64>();

const ACTIONS: [Action; 13] = {
    use Action::*;
    [Instantiate, Call, Answer, Throw, NewFunction, NewMemory, NewTable, NewGlobal, Describe, Size, Grow, Get, Set]
};

fn failed<'js>(ctx: &Ctx<'js>, failure: Failure) -> Result<Value<'js>> {
    List((failure.fault as u8, failure.message)).into_js(ctx)
}

fn validate<'js>(ctx: Ctx<'js>, bytes: Bytes<'js>) -> Result<Value<'js>> {
    wasm::validate(bytes.as_slice()).map_or_else(|failure| failed(&ctx, failure), |()| 0.into_js(&ctx))
}

fn compile<'js>(ctx: Ctx<'js>, bytes: Bytes<'js>) -> Result<Value<'js>> {
    let module = match wasm::compile(bytes.as_slice()) {
        Ok(module) => module,
        Err(failure) => return failed(&ctx, failure),
    };
    let rows = |all: Vec<Declaration>| -> Vec<_> {
        all.into_iter().map(|each| List((each.module, each.name, each.kind, each.signature))).collect()
    };
    let object = Object::new(ctx)?;
    object.set("id", module.id)?;
    object.set("imports", rows(module.imports))?;
    object.set("exports", rows(module.exports))?;
    Ok(object.into_value())
}

fn perform<'js>(
    ctx: Ctx<'js>,
    action: usize,
    mut buffer: Bytes<'js>,
    count: usize,
    signature: String,
) -> Result<Value<'js>> {
    let (slots, _) = buffer.as_mut_slice().as_chunks_mut::<WORD>();
    let words: Vec<u64> = slots.iter().take(count).map(|slot| u64::from_le_bytes(*slot)).collect();
    let outcome = match wasm::perform(ACTIONS[action], &words, &signature) {
        Ok(outcome) if matches!(ACTIONS[action], Action::Describe) => return outcome.signature.into_js(&ctx),
        Ok(outcome) => outcome,
        Err(failure) => return failed(&ctx, failure),
    };
    for (slot, word) in slots.iter_mut().zip(outcome.words) {
        *slot = word.to_le_bytes();
    }
    ((outcome.callback.map_or(0, |callback| callback + 1) << 1) | u32::from(outcome.grew)).into_js(&ctx)
}

/// Pages of this guest's memory that show a nested memory.
struct Window(*mut u8, Layout);

impl Window {
    fn bytes(&self) -> &[u8] {
        // SAFETY: the allocation is this window's, and any bytes in wasm's memory are initialized.
        unsafe { std::slice::from_raw_parts(self.0, self.1.size()) }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // Pages that are still shared must never be allocated again.
        if wasm::map(0, self.bytes()).is_ok() {
            // SAFETY: it was allocated with this layout, and the shim has detached its buffer.
            unsafe { alloc::dealloc(self.0, self.1) };
        }
    }
}

thread_local! {
    /// By the item of their memory.
    static WINDOWS: RefCell<BTreeMap<u32, Window>> = const { RefCell::new(BTreeMap::new()) };
}

fn open_window(memory: u32, size: usize) -> std::result::Result<Window, Failure> {
    // Room to grow, since each new window takes fresh address space and faults its pages in again.
    let layout = Layout::from_size_align(size.saturating_add(size / 2 / PAGE * PAGE).max(PAGE), PAGE).ok();
    // SAFETY: the size is not zero.
    let allocated =
        layout.map(|layout| (unsafe { alloc::alloc(layout) }, layout)).filter(|(start, _)| !start.is_null());
    let no_room =
        || Failure { fault: Fault::Range, message: "the sandbox's memory limit is reached (--memory)".into() };
    let window = allocated.map(|(start, layout)| Window(start, layout)).ok_or_else(no_room)?;
    wasm::map(memory, window.bytes()).map(|()| window)
}

/// An `ArrayBuffer` over the first `pages` of `memory`. The previous one must have been detached.
fn buffer(ctx: Ctx<'_>, memory: u32, pages: usize) -> Result<Value<'_>> {
    let size = pages.saturating_mul(PAGE);
    let roomy = WINDOWS.with_borrow_mut(|windows| windows.remove(&memory)).filter(|window| window.1.size() >= size);
    let window = match roomy.map_or_else(|| open_window(memory, size), Ok) {
        Ok(window) => window,
        Err(failure) => return failed(&ctx, failure),
    };
    // SAFETY: the window holds `size` bytes until the next call for this memory, and with no function
    // to free them the engine does not take them over.
    let buffer = unsafe {
        let raw = qjs::JS_NewArrayBuffer(ctx.as_raw().as_ptr(), window.0, size as _, 0, None, ptr::null_mut(), false);
        Value::from_raw(ctx.clone(), raw)
    };
    WINDOWS.with_borrow_mut(|windows| windows.insert(memory, window));
    if buffer.is_exception() { Err(rquickjs::Error::Exception) } else { Ok(buffer) }
}

fn detach<'js>(ctx: Ctx<'js>, buffer: Value<'js>) {
    // SAFETY: both are live, and the engine ignores what is not an `ArrayBuffer`.
    unsafe { qjs::JS_DetachArrayBuffer(ctx.as_raw().as_ptr(), buffer.as_raw()) };
}

pub fn register(binding: &Object<'_>) -> Result<()> {
    binding.set("validate", Func::from(validate))?;
    binding.set("compile", Func::from(compile))?;
    binding.set("perform", Func::from(perform))?;
    binding.set("buffer", Func::from(buffer))?;
    binding.set("detach", Func::from(detach))
}
