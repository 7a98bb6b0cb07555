//! Packages and what is asked of them, as plain values. Nothing here does input or output.

pub mod git;
pub mod package;
pub mod packument;
pub mod platform;
pub mod spec;
