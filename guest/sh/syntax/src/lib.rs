//! The parts of the shell that only read text, so that they can be tested without a host.

pub mod arithmetic;
pub mod ast;
pub mod braces;
pub mod escapes;
mod parser;
pub mod pattern;
pub mod posix_regex;
#[cfg(test)]
mod properties;
pub mod text;

pub use parser::{Aliases, Parser, SyntaxError};

/// How deeply commands, expansions and expressions may nest in their source text.
pub const MAX_NESTING: u32 = 100;
