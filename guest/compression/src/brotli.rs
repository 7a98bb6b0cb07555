//! Brotli.

use ::brotli::enc::StandardAlloc;
use ::brotli::enc::encode::{BrotliEncoderOperation, BrotliEncoderParameter, BrotliEncoderStateStruct};
use ::brotli::{BrotliDecompressStream, BrotliResult, BrotliState};

use crate::{Codec, Failure, Progress, TRUNCATED};

const FLUSH: i32 = 1;
const FINISH: i32 = 2;
const DECODER_LARGE_WINDOW: u32 = 1;

struct Compressor(BrotliEncoderStateStruct<StandardAlloc>);

/// `None` if a parameter is refused.
pub fn compressor(parameters: &[(u32, i32)]) -> Option<Box<dyn Codec>> {
    use BrotliEncoderParameter::*;
    let known = [
        BROTLI_PARAM_MODE,
        BROTLI_PARAM_QUALITY,
        BROTLI_PARAM_LGWIN,
        BROTLI_PARAM_LGBLOCK,
        BROTLI_PARAM_DISABLE_LITERAL_CONTEXT_MODELING,
        BROTLI_PARAM_SIZE_HINT,
        BROTLI_PARAM_LARGE_WINDOW,
    ];
    let mut state = BrotliEncoderStateStruct::new(StandardAlloc::default());
    for &(key, value) in parameters {
        // The two that remain tune the coding of distances, which this encoder chooses itself.
        if known.get(key as usize).is_some_and(|&parameter| !state.set_parameter(parameter, value as u32)) {
            return None;
        }
    }
    Some(Box::new(Compressor(state)))
}

impl Codec for Compressor {
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Result<Progress, Failure> {
        let operation = match flush {
            FLUSH => BrotliEncoderOperation::BROTLI_OPERATION_FLUSH,
            FINISH => BrotliEncoderOperation::BROTLI_OPERATION_FINISH,
            3 => BrotliEncoderOperation::BROTLI_OPERATION_EMIT_METADATA,
            _ => BrotliEncoderOperation::BROTLI_OPERATION_PROCESS,
        };
        let (mut unread, mut room, mut consumed, mut produced) = (input.len(), output.len(), 0, 0);
        let Self(state) = self;
        if !state.compress_stream(
            operation,
            &mut unread,
            input,
            &mut consumed,
            &mut room,
            output,
            &mut produced,
            &mut None,
            &mut |_, _, _, _| (),
        ) {
            return Err(Failure { errno: -1, message: "Compression failed" });
        }
        Ok(Progress { consumed, produced, ended: state.is_finished() })
    }
}

struct Decompressor {
    state: BrotliState<StandardAlloc, StandardAlloc, StandardAlloc>,
    ended: bool,
}

pub fn decompressor(parameters: &[(u32, i32)]) -> Option<Box<dyn Codec>> {
    let mut state =
        BrotliState::new_strict(StandardAlloc::default(), StandardAlloc::default(), StandardAlloc::default());
    state.large_window = parameters.iter().any(|&(key, value)| key == DECODER_LARGE_WINDOW && value != 0);
    let is_valid = parameters.iter().all(|&(key, _)| key <= DECODER_LARGE_WINDOW);
    is_valid.then(|| Box::new(Decompressor { state, ended: false }) as Box<dyn Codec>)
}

impl Codec for Decompressor {
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Result<Progress, Failure> {
        let (mut unread, mut room, mut consumed, mut produced) = (input.len(), output.len(), 0, 0);
        if !self.ended {
            match BrotliDecompressStream(
                &mut unread,
                &mut consumed,
                input,
                &mut room,
                &mut produced,
                output,
                &mut 0,
                &mut self.state,
            ) {
                BrotliResult::ResultSuccess => self.ended = true,
                BrotliResult::ResultFailure => {
                    return Err(Failure { errno: self.state.error_code as i32, message: "Decompression failed" });
                }
                BrotliResult::NeedsMoreInput if flush == FINISH && room > 0 => return Err(TRUNCATED),
                BrotliResult::NeedsMoreInput | BrotliResult::NeedsMoreOutput => {}
            }
        }
        Ok(Progress { consumed, produced, ended: self.ended })
    }
}
