//! Deflate, bare or in its zlib or gzip wrapping.

use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Inflate, InflateError, InflateFlush, Status, Strategy};

use crate::{Codec, Failure, Progress, TRUNCATED};

#[derive(Clone, Copy, PartialEq)]
pub enum Wrapping {
    Raw,
    Zlib,
    Gzip,
    /// Zlib or gzip, whichever the input is.
    Either,
}

const GZIP_MAGIC: u8 = 0x1f;

struct Compressor(Deflate);

/// Numbers outside zlib's ranges are clamped to them.
pub fn compressor(
    wrapping: Wrapping,
    window_bits: u8,
    [level, memory, strategy]: [i32; 3],
    dictionary: &[u8],
) -> Box<dyn Codec> {
    let bits = i32::from(window_bits.clamp(9, 15));
    let mut deflate = Deflate::new_with_config(DeflateConfig {
        level: level.clamp(-1, 9),
        window_bits: match wrapping {
            Wrapping::Raw => -bits,
            Wrapping::Zlib => bits,
            Wrapping::Gzip | Wrapping::Either => bits + 16,
        },
        mem_level: memory.clamp(1, 9),
        strategy: Strategy::try_from(strategy).unwrap_or_default(),
        ..DeflateConfig::default()
    });
    if !dictionary.is_empty() {
        // Gzip has no way to name a dictionary and refuses it, which Node ignores.
        let _ = deflate.set_dictionary(dictionary);
    }
    Box::new(Compressor(deflate))
}

impl Codec for Compressor {
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Result<Progress, Failure> {
        let Self(deflate) = self;
        let (read, written) = (deflate.total_in(), deflate.total_out());
        let status = deflate
            .compress(input, output, DeflateFlush::try_from(flush).unwrap_or_default())
            .map_err(|error| Failure { errno: error as i32, message: error.as_str() })?;
        Ok(Progress {
            consumed: (deflate.total_in() - read) as usize,
            produced: (deflate.total_out() - written) as usize,
            ended: status == Status::StreamEnd,
        })
    }

    fn set_level(&mut self, level: i32) {
        // It fails only once the stream has ended, when the level no longer matters.
        let _ = self.0.set_level(level.clamp(-1, 9));
    }
}

struct Decompressor {
    inflate: Inflate,
    wrapping: Wrapping,
    window_bits: u8,
    dictionary: Vec<u8>,
    /// Whether to go on with the next member of a gzip file.
    many_members: bool,
    ended: bool,
}

fn inflater(wrapping: Wrapping, window_bits: u8) -> Inflate {
    // With a header, 0 stands for the size that it names.
    let bits = if window_bits == 0 && wrapping != Wrapping::Raw { 0 } else { window_bits.clamp(8, 15) };
    match wrapping {
        Wrapping::Raw => Inflate::new(false, bits),
        Wrapping::Zlib => Inflate::new(true, bits),
        Wrapping::Gzip => Inflate::new(true, bits + 16),
        Wrapping::Either => Inflate::new(true, bits + 32),
    }
}

pub fn decompressor(wrapping: Wrapping, window_bits: u8, many_members: bool, dictionary: &[u8]) -> Box<dyn Codec> {
    let mut inflate = inflater(wrapping, window_bits);
    if wrapping == Wrapping::Raw && !dictionary.is_empty() {
        // A raw stream takes any dictionary, since it has no checksum of one.
        let _ = inflate.set_dictionary(dictionary);
    }
    Box::new(Decompressor {
        inflate,
        wrapping,
        window_bits,
        dictionary: dictionary.to_vec(),
        many_members,
        ended: false,
    })
}

impl Decompressor {
    fn recover(&mut self, error: InflateError) -> Result<(), Failure> {
        let (errno, message) = match error {
            InflateError::NeedDict { .. } if self.dictionary.is_empty() => (2, "Missing dictionary"),
            InflateError::NeedDict { .. } if self.inflate.set_dictionary(&self.dictionary).is_ok() => return Ok(()),
            InflateError::NeedDict { .. } => (2, "Bad dictionary"),
            InflateError::StreamError => (-2, error.as_str()),
            InflateError::DataError => (-3, self.inflate.error_message().unwrap_or(error.as_str())),
            InflateError::MemError => (-4, error.as_str()),
        };
        Err(Failure { errno, message })
    }
}

impl Codec for Decompressor {
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Result<Progress, Failure> {
        if self.wrapping == Wrapping::Either && !input.is_empty() {
            self.wrapping = if input[0] == GZIP_MAGIC { Wrapping::Gzip } else { Wrapping::Zlib };
        }
        let (mut consumed, mut produced) = (0, 0);
        loop {
            if self.ended {
                // Zeros after a member are padding.
                let is_more = input.get(consumed).is_some_and(|&byte| byte != 0);
                if !(is_more && self.many_members && self.wrapping == Wrapping::Gzip) {
                    break;
                }
                self.inflate = inflater(self.wrapping, self.window_bits);
            }
            let (read, written) = (self.inflate.total_in(), self.inflate.total_out());
            let result = self.inflate.decompress(&input[consumed..], &mut output[produced..], InflateFlush::NoFlush);
            consumed += (self.inflate.total_in() - read) as usize;
            produced += (self.inflate.total_out() - written) as usize;
            self.ended = result == Ok(Status::StreamEnd);
            match result {
                Ok(Status::StreamEnd) => {}
                Ok(_) if flush == InflateFlush::Finish as i32 && produced < output.len() => return Err(TRUNCATED),
                Ok(_) => break,
                Err(error) => self.recover(error)?,
            }
        }
        Ok(Progress { consumed, produced, ended: self.ended })
    }
}
