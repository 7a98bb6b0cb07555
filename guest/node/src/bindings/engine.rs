//! The engine's own functions, which are written in C.

pub use ::engine::register;
