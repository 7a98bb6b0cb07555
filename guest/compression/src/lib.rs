//! Deflate, Brotli and Zstandard behind one streaming interface. Flush modes, parameters and error
//! numbers are those of each format's C library, as `zlib.constants` lists them.

pub mod brotli;
pub mod deflate;
pub mod zstd;

pub use zlib_rs::crc32::crc32;

pub struct Progress {
    pub consumed: usize,
    pub produced: usize,
    /// The compressed stream is complete.
    pub ended: bool,
}

pub struct Failure {
    pub errno: i32,
    pub message: &'static str,
}

/// zlib's `Z_BUF_ERROR`, which Node uses for every format.
const TRUNCATED: Failure = Failure { errno: -5, message: "unexpected end of file" };

pub trait Codec {
    /// Works until `output` is full, `input` is used up and flushed as asked, or the stream ends.
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Result<Progress, Failure>;

    /// Only deflate can change its level on the way, just after a flush.
    fn set_level(&mut self, _level: i32) {}
}
