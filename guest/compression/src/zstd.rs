//! Zstandard.

use zstd_safe::zstd_sys::ZSTD_EndDirective;
use zstd_safe::{CCtx, CParameter, DCtx, DParameter, InBuffer, OutBuffer, Strategy};

use crate::{Codec, Failure, Progress, TRUNCATED};

const FLUSH: i32 = 1;
const END: i32 = 2;
const WINDOW_LOG_MAX: u32 = 100;

fn failure(code: usize) -> Failure {
    Failure { errno: code.wrapping_neg() as i32, message: zstd_safe::get_error_name(code) }
}

fn parameter(key: u32, signed: i32) -> Option<CParameter> {
    use Strategy::*;
    let strategies = [
        ZSTD_fast,
        ZSTD_dfast,
        ZSTD_greedy,
        ZSTD_lazy,
        ZSTD_lazy2,
        ZSTD_btlazy2,
        ZSTD_btopt,
        ZSTD_btultra,
        ZSTD_btultra2,
    ];
    let value = signed as u32;
    Some(match key {
        100 => CParameter::CompressionLevel(signed),
        101 => CParameter::WindowLog(value),
        102 => CParameter::HashLog(value),
        103 => CParameter::ChainLog(value),
        104 => CParameter::SearchLog(value),
        105 => CParameter::MinMatch(value),
        106 => CParameter::TargetLength(value),
        107 => CParameter::Strategy(*strategies.get(value.wrapping_sub(1) as usize)?),
        160 => CParameter::EnableLongDistanceMatching(value == 1),
        161 => CParameter::LdmHashLog(value),
        162 => CParameter::LdmMinMatch(value),
        163 => CParameter::LdmBucketSizeLog(value),
        164 => CParameter::LdmHashRateLog(value),
        200 => CParameter::ContentSizeFlag(value != 0),
        201 => CParameter::ChecksumFlag(value != 0),
        202 => CParameter::DictIdFlag(value != 0),
        // Workers, and how their jobs are cut: there is one thread.
        400..=402 => CParameter::NbWorkers(0),
        _ => return None,
    })
}

struct Compressor {
    context: CCtx<'static>,
    ended: bool,
}

/// `None` if a parameter or the dictionary is refused.
pub fn compressor(parameters: &[(u32, i32)], dictionary: &[u8], size: Option<u64>) -> Option<Box<dyn Codec>> {
    let mut context = CCtx::try_create()?;
    for &(key, value) in parameters {
        context.set_parameter(parameter(key, value)?).ok()?;
    }
    context.load_dictionary(dictionary).ok()?;
    context.set_pledged_src_size(size).ok()?;
    Some(Box::new(Compressor { context, ended: false }))
}

impl Codec for Compressor {
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Result<Progress, Failure> {
        // Ending once more would add an empty frame.
        if self.ended && input.is_empty() {
            return Ok(Progress { consumed: 0, produced: 0, ended: true });
        }
        let directive = match flush {
            FLUSH => ZSTD_EndDirective::ZSTD_e_flush,
            END => ZSTD_EndDirective::ZSTD_e_end,
            _ => ZSTD_EndDirective::ZSTD_e_continue,
        };
        let (mut from, mut to) = (InBuffer::around(input), OutBuffer::around(output));
        let unflushed = self.context.compress_stream2(&mut to, &mut from, directive).map_err(failure)?;
        self.ended = flush == END && unflushed == 0;
        Ok(Progress { consumed: from.pos(), produced: to.pos(), ended: self.ended })
    }
}

struct Decompressor {
    context: DCtx<'static>,
    /// `None` before the first frame.
    frame_ended: Option<bool>,
}

pub fn decompressor(parameters: &[(u32, i32)], dictionary: &[u8]) -> Option<Box<dyn Codec>> {
    let mut context = DCtx::try_create()?;
    for &(key, value) in parameters {
        context.set_parameter((key == WINDOW_LOG_MAX).then_some(DParameter::WindowLogMax(value as u32))?).ok()?;
    }
    context.load_dictionary(dictionary).ok()?;
    Some(Box::new(Decompressor { context, frame_ended: None }))
}

impl Codec for Decompressor {
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Result<Progress, Failure> {
        let room = output.len();
        let (mut from, mut to) = (InBuffer::around(input), OutBuffer::around(output));
        while to.pos() < room {
            let goes_on = match self.frame_ended {
                None => !input.is_empty(),
                Some(false) => true,
                // The first byte of a frame's magic number, or of a skippable frame's.
                Some(true) => matches!(input.get(from.pos()), Some(0x28 | 0x50..=0x5f)),
            };
            if !goes_on {
                break;
            }
            let wanted = self.context.decompress_stream(&mut to, &mut from).map_err(failure)?;
            self.frame_ended = Some(wanted == 0);
            if wanted > 0 && from.pos() == input.len() {
                if flush == END && to.pos() < room {
                    return Err(TRUNCATED);
                }
                break;
            }
        }
        Ok(Progress { consumed: from.pos(), produced: to.pos(), ended: self.frame_ended == Some(true) })
    }
}
