//! Rust state that a JavaScript object owns.

use rquickjs::class::{JsClass, Trace, Tracer, Writable};
use rquickjs::function::Constructor;
use rquickjs::{Class, Ctx, JsLifetime, Result};

/// Dropped when its object is collected. It must hold no JavaScript value.
pub struct Native<T: 'static>(pub T);

/// As an argument, it accepts only an object that `wrap` made from a `T`.
pub type Handle<'js, T> = Class<'js, Native<T>>;

pub fn wrap<'js, T: 'static>(ctx: &Ctx<'js>, state: T) -> Result<Handle<'js, T>> {
    Class::instance(ctx.clone(), Native(state))
}

// SAFETY: `T` is `'static`, so there is no JavaScript lifetime to change.
unsafe impl<'js, T: 'static> JsLifetime<'js> for Native<T> {
    type Changed<'to> = Native<T>;
}

impl<'js, T: 'static> Trace<'js> for Native<T> {
    fn trace<'a>(&self, _: Tracer<'a, 'js>) {}
}

impl<'js, T: 'static> JsClass<'js> for Native<T> {
    const NAME: &'static str = "Native";
    type Mutable = Writable;

    fn constructor(_: &Ctx<'js>) -> Result<Option<Constructor<'js>>> {
        Ok(None)
    }
}
