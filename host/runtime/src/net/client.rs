//! The embedder as a client of a sandbox's servers. No port of the host is opened.

use http::header::{HOST, HeaderValue};
use http::{Request, Response};
use hyper::body::{Body, Incoming};
use hyper_util::rt::TokioIo;

use super::reactor;
use crate::error::to_io;
use crate::{Error, Sandbox, Stream};

impl Sandbox {
    /// Connects to whatever listens on the sandbox's TCP `port`.
    pub fn connect(&self, port: u16) -> Result<Stream, Error> {
        self.kernel.connect_port(port).map(Stream::new).map_err(|errno| Error::Connect { port, cause: to_io(errno) })
    }

    /// Sends one HTTP/1.1 request to `port`, and returns when the response's head has come. The body
    /// streams, and `hyper::upgrade` works on the response.
    ///
    /// The request's URI is a path, or a URL whose host then serves as the default `Host` header.
    pub async fn fetch<B>(&self, port: u16, mut request: Request<B>) -> Result<Response<Incoming>, Error>
    where
        B: Body<Data: Send, Error: Into<Box<dyn std::error::Error + Send + Sync>>> + Send + 'static,
    {
        let uri = std::mem::take(request.uri_mut());
        let host = uri.authority().map_or_else(|| format!("localhost:{port}"), ToString::to_string);
        if let Ok(host) = HeaderValue::try_from(host) {
            request.headers_mut().entry(HOST).or_insert(host);
        }
        *request.uri_mut() = uri.path_and_query().cloned().map(Into::into).unwrap_or_default();

        let failed = |cause| Error::Connect { port, cause: std::io::Error::other::<hyper::Error>(cause) };
        let stream = TokioIo::new(self.connect(port)?);
        let (mut sender, connection) = hyper::client::conn::http1::handshake::<_, B>(stream).await.map_err(failed)?;
        reactor()?.spawn(connection.with_upgrades());
        sender.send_request(request).await.map_err(failed)
    }
}
