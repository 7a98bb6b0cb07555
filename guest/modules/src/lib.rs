//! Node's module resolution, and what can be read off a module without parsing it.
//!
//! Nothing here knows the engine or the host, so it is tested natively.

pub mod paths;
pub mod resolve;
pub mod scan;
pub mod source_map;
