//! What only the engine can see of a value.

pub use engine::access::add_functions as register;
