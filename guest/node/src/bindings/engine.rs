//! The engine's own functions, most of which are written in C.

use rquickjs::function::Func;
use rquickjs::{Ctx, Object};

pub fn register(binding: &Object<'_>) -> rquickjs::Result<()> {
    binding.set("reseed", Func::from(|ctx: Ctx<'_>| ::engine::reseed(&ctx)))?;
    ::engine::register(binding)
}
