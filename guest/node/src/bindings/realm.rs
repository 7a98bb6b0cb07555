//! Scripts, modules and `vm` contexts, whose functions are in the engine, and the limits on a run.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;

use rquickjs::prelude::Func;
use rquickjs::{Ctx, Error, Function, IntoJs, Object, Result, Value, qjs};
use sys::Signal;

const SIGINT: Signal = 2;

unsafe extern "C" {
    fn JS_NewRealmFunctions(ctx: *mut qjs::JSContext) -> qjs::JSValue;
}

struct Limit {
    deadline: Option<u64>,
    heeds_sigint: bool,
}

thread_local! {
    /// Those of the runs in progress, outermost first.
    static LIMITS: RefCell<Vec<Limit>> = const { RefCell::new(Vec::new()) };
    /// The run that is being stopped, and why.
    static STOPPING: Cell<Option<(usize, &'static str)>> = const { Cell::new(None) };
    /// Signals that were taken from the queue in search of SIGINT.
    static PASSED_OVER: RefCell<Vec<Signal>> = const { RefCell::new(Vec::new()) };
}

fn took_sigint() -> bool {
    let (interrupts, others): (Vec<_>, Vec<_>) =
        sys::kernel::take_signals().into_iter().partition(|&signal| signal == SIGINT);
    PASSED_OVER.with_borrow_mut(|signals| signals.extend(others));
    !interrupts.is_empty()
}

fn exceeded(limits: &[Limit]) -> Option<(usize, &'static str)> {
    let now = sys::clock::monotonic();
    let late = limits.iter().position(|limit| limit.deadline.is_some_and(|deadline| deadline <= now));
    let interrupted = || limits.iter().rposition(|limit| limit.heeds_sigint).filter(|_| took_sigint());
    late.map(|run| (run, "timeout")).or_else(|| interrupted().map(|run| (run, "interrupt")))
}

unsafe extern "C" fn should_stop(_: *mut qjs::JSContext, _: *mut c_void) -> i32 {
    STOPPING.set(STOPPING.get().or_else(|| LIMITS.with_borrow(|limits| exceeded(limits))));
    STOPPING.get().is_some().into()
}

/// Returns why `run` was stopped, if it was.
fn run_limited<'js>(ctx: Ctx<'js>, run: Function<'js>, deadline: f64, heeds_sigint: bool) -> Result<Value<'js>> {
    let depth = LIMITS.with_borrow_mut(|limits| {
        limits.push(Limit { deadline: crate::convert::deadline(deadline), heeds_sigint });
        limits.len() - 1
    });
    let raw = ctx.as_raw().as_ptr();
    // SAFETY: the context is live, and the handler needs no state of its own.
    unsafe { qjs::JS_SetInterruptHandler(qjs::JS_GetRuntime(raw), Some(should_stop), std::ptr::null_mut()) };
    let outcome = run.call::<_, ()>(());
    LIMITS.with_borrow_mut(Vec::pop);
    if depth == 0 {
        // SAFETY: as above.
        unsafe { qjs::JS_SetInterruptHandler(qjs::JS_GetRuntime(raw), None, std::ptr::null_mut()) };
        for signal in PASSED_OVER.take() {
            let _ = sys::kernel::kill(sys::kernel::whoami().pid as i32, signal);
        }
    }
    match STOPPING.get() {
        Some((stopped, reason)) if stopped == depth => {
            STOPPING.set(None);
            ctx.catch();
            reason.into_js(&ctx)
        }
        _ => outcome.into_js(&ctx),
    }
}

pub fn register(binding: &Object<'_>) -> Result<()> {
    let ctx = binding.ctx();
    // SAFETY: the context is live, and the result is an owned value.
    let functions = unsafe { Value::from_raw(ctx.clone(), JS_NewRealmFunctions(ctx.as_raw().as_ptr())) };
    binding.set("mainRealm", functions.into_object().ok_or(Error::Exception)?)?;
    binding.set("runLimited", Func::from(run_limited))
}
