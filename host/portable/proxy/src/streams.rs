//! The bodies of `wasi:http`.

use wasip2::http::types::{IncomingBody, OutgoingBody};
use wasip2::io::streams::{InputStream, OutputStream, StreamError};

use crate::tasks::ready;

pub const PIECE: usize = 64 * 1024;

/// One side of an exchange has gone, or has broken the protocol.
pub struct Broken;

/// In both of these the stream comes first, since WASI wants it dropped before its body.
pub struct BodyReader {
    stream: InputStream,
    _body: IncomingBody,
}

pub struct BodyWriter {
    stream: OutputStream,
    body: OutgoingBody,
}

impl BodyReader {
    pub fn new(body: Result<IncomingBody, ()>) -> Result<Self, Broken> {
        body.and_then(|body| Ok(Self { stream: body.stream()?, _body: body })).map_err(|()| Broken)
    }

    /// Some bytes, or `None` at the end.
    pub async fn read(&self) -> Result<Option<Vec<u8>>, Broken> {
        loop {
            match self.stream.read(PIECE as u64) {
                Ok(bytes) if bytes.is_empty() => ready(self.stream.subscribe()).await,
                Ok(bytes) => return Ok(Some(bytes)),
                Err(StreamError::Closed) => return Ok(None),
                Err(StreamError::LastOperationFailed(_)) => return Err(Broken),
            }
        }
    }
}

impl BodyWriter {
    pub fn new(body: Result<OutgoingBody, ()>) -> Result<Self, Broken> {
        body.and_then(|body| Ok(Self { stream: body.write()?, body })).map_err(|()| Broken)
    }

    pub async fn write(&self, mut bytes: &[u8]) -> Result<(), Broken> {
        while !bytes.is_empty() {
            match self.stream.check_write().map_err(|_| Broken)?.min(bytes.len() as u64) as usize {
                0 => ready(self.stream.subscribe()).await,
                count => {
                    self.stream.write(&bytes[..count]).and_then(|()| self.stream.flush()).map_err(|_| Broken)?;
                    bytes = &bytes[count..];
                }
            }
        }
        Ok(())
    }

    /// A body that is dropped without this shows its reader that it was cut short.
    pub async fn finish(self) -> Result<(), Broken> {
        ready(self.stream.subscribe()).await;
        drop(self.stream);
        OutgoingBody::finish(self.body, None).map_err(|_| Broken)
    }
}
