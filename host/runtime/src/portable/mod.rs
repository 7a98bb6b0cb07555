//! Components for other hosts, made of a guest and the parts in `host/portable`.

mod compose;
mod export;
mod pack;

pub use self::export::export;
pub use self::pack::{Pack, Packed, Start};
