//! The engine's queue of microtasks, and the rejections that nobody has handled.

use std::cell::RefCell;

use rquickjs::prelude::Func;
use rquickjs::{Ctx, Function, Object, Persistent, Result, Value, qjs};

thread_local! {
    static TRACKER: RefCell<Option<Persistent<Function<'static>>>> = const { RefCell::new(None) };
}

/// Throws what a job throws, and leaves the later jobs queued.
fn run_microtasks(ctx: Ctx<'_>) -> Result<()> {
    let mut job_context = std::ptr::null_mut();
    loop {
        // SAFETY: the context is live, and so is its runtime.
        match unsafe { qjs::JS_ExecutePendingJob(qjs::JS_GetRuntime(ctx.as_raw().as_ptr()), &mut job_context) } {
            0 => return Ok(()),
            1 => {}
            _ => return Err(rquickjs::Error::Exception),
        }
    }
}

unsafe extern "C" fn call_job(ctx: *mut qjs::JSContext, _: i32, arguments: *mut qjs::JSValue) -> qjs::JSValue {
    // SAFETY: `enqueue_microtask` queued exactly one argument.
    unsafe { qjs::JS_Call(ctx, *arguments, qjs::JS_UNDEFINED, 0, std::ptr::null_mut()) }
}

fn enqueue_microtask(job: Function<'_>) {
    // SAFETY: the engine takes its own reference to the one argument.
    unsafe { qjs::JS_EnqueueJob(job.ctx().as_raw().as_ptr(), Some(call_job), 1, &mut job.as_raw()) };
}

unsafe extern "C" fn on_rejection(
    ctx: *mut qjs::JSContext,
    promise: qjs::JSValue,
    reason: qjs::JSValue,
    is_handled: bool,
    _: *mut std::ffi::c_void,
) {
    let (Some(raw), Some(tracker)) = (std::ptr::NonNull::new(ctx), TRACKER.with_borrow(Clone::clone)) else { return };
    // SAFETY: the engine passes its live context and lends both values, which are duplicated here.
    let (ctx, [promise, reason]) = unsafe {
        let owner = Ctx::from_raw(raw);
        let values = [promise, reason].map(|value| Value::from_raw(owner.clone(), qjs::JS_DupValue(ctx, value)));
        (owner, values)
    };
    if tracker.restore(&ctx).and_then(|tracker| tracker.call::<_, ()>((promise, reason, is_handled))).is_err() {
        // Only a full stack makes the tracker throw, and the engine expects no exception here.
        ctx.catch();
    }
}

fn track_rejections<'js>(ctx: Ctx<'js>, tracker: Function<'js>) {
    TRACKER.set(Some(Persistent::save(&ctx, tracker)));
    // SAFETY: the context is live, and the callback needs no state of its own.
    unsafe {
        let runtime = qjs::JS_GetRuntime(ctx.as_raw().as_ptr());
        qjs::JS_SetHostPromiseRejectionTracker(runtime, Some(on_rejection), std::ptr::null_mut());
    }
}

pub fn register(binding: &Object<'_>) -> Result<()> {
    binding.set("runMicrotasks", Func::from(run_microtasks))?;
    binding.set("enqueueMicrotask", Func::from(enqueue_microtask))?;
    binding.set("trackRejections", Func::from(track_rejections))
}
