//! One GET, with its redirects and retries.

use url::Position;
use wasip2::clocks::monotonic_clock;
use wasip2::http::outgoing_handler;
use wasip2::http::types::{
    ErrorCode, Fields, FutureIncomingResponse, IncomingResponse, OutgoingRequest, RequestOptions, Scheme,
};
use wasip2::io::streams::StreamError;

use crate::route::Route;
use crate::{Failure, Patience};

const MOST_REDIRECTS: u32 = 20;
const NANOSECONDS_PER_MILLISECOND: u64 = 1_000_000;

pub struct Download {
    route: Route,
    patience: Patience,
    response: Result<FutureIncomingResponse, ErrorCode>,
}

impl Download {
    pub fn start(route: Route, patience: Patience) -> Self {
        Self { response: send(&route, patience), route, patience }
    }

    /// Blocks until it has the whole body.
    pub fn finish(self) -> Result<Vec<u8>, Failure> {
        let Self { mut route, mut patience, mut response } = self;
        let (mut redirects, mut delay) = (0, patience.first_delay);
        loop {
            let shown = format!("{}{}", route.url.origin().ascii_serialization(), route.url.path());
            let lost = |code: ErrorCode| match code {
                ErrorCode::HttpRequestDenied => {
                    Failure::new("EACCES", format!("the host does not allow a request to {shown}"))
                }
                ErrorCode::ConnectionRefused => Failure::new("ECONNREFUSED", format!("{shown} refused the connection")),
                ErrorCode::DnsError(_) => Failure::new("ENOTFOUND", format!("the host of {shown} was not found")),
                ErrorCode::TlsProtocolError | ErrorCode::TlsCertificateError => Failure::new(
                    "EPROTO",
                    format!("TLS with {shown} failed; the host's own roots may lack its certificate"),
                ),
                other => Failure::new("ECONNRESET", format!("the request to {shown} failed: {other}")),
            };
            let (failure, may_pass) = match response.and_then(|response| receive(&response)) {
                Ok(answer) => match answer.status() {
                    200..300 => match read_body(&answer) {
                        Ok(body) => return Ok(body),
                        Err(code) => (lost(code), true),
                    },
                    300..400 if redirects < MOST_REDIRECTS && follow(&answer, &mut route).is_some() => {
                        (redirects, response) = (redirects + 1, send(&route, patience));
                        continue;
                    }
                    status => (
                        Failure::new(&format!("E{status}"), format!("{shown} answered with status {status}")),
                        matches!(status, 408 | 420 | 429 | 500..),
                    ),
                },
                Err(code @ (ErrorCode::HttpRequestDenied | ErrorCode::HttpRequestUriInvalid)) => (lost(code), false),
                Err(code @ (ErrorCode::TlsProtocolError | ErrorCode::TlsCertificateError)) => (lost(code), false),
                Err(code) => (lost(code), true),
            };
            if !may_pass || patience.retries == 0 {
                return Err(failure);
            }
            monotonic_clock::subscribe_duration(
                u64::from(delay.min(patience.longest_delay)) * NANOSECONDS_PER_MILLISECOND,
            )
            .block();
            (patience.retries, delay) = (patience.retries - 1, delay.saturating_mul(patience.factor));
            response = send(&route, patience);
        }
    }
}

fn send(Route { url, accept }: &Route, patience: Patience) -> Result<FutureIncomingResponse, ErrorCode> {
    let headers = Fields::from_list(&[("accept".into(), accept.as_bytes().into())]);
    let request = OutgoingRequest::new(headers.map_err(|_| ErrorCode::HttpRequestDenied)?);
    let scheme = match url.scheme() {
        "http" => Scheme::Http,
        "https" => Scheme::Https,
        _ => return Err(ErrorCode::HttpRequestUriInvalid),
    };
    request
        .set_scheme(Some(&scheme))
        .and(request.set_authority(Some(&url[Position::BeforeHost..Position::AfterPort])))
        .and(request.set_path_with_query(Some(&url[Position::BeforePath..Position::AfterQuery])))
        .map_err(|()| ErrorCode::HttpRequestUriInvalid)?;
    let options = RequestOptions::new();
    let timeout = Some(u64::from(patience.timeout) * NANOSECONDS_PER_MILLISECOND).filter(|timeout| *timeout > 0);
    // A host that has no such settings keeps its own.
    _ = options.set_first_byte_timeout(timeout).and(options.set_between_bytes_timeout(timeout));
    outgoing_handler::handle(request, Some(options))
}

fn receive(response: &FutureIncomingResponse) -> Result<IncomingResponse, ErrorCode> {
    response.subscribe().block();
    response.get().and_then(Result::ok).unwrap_or(Err(ErrorCode::HttpResponseIncomplete))
}

fn follow(answer: &IncomingResponse, route: &mut Route) -> Option<()> {
    let location = String::from_utf8(answer.headers().get("location").pop()?).ok()?;
    route.url = route.url.join(&location).ok()?;
    Some(())
}

fn read_body(answer: &IncomingResponse) -> Result<Vec<u8>, ErrorCode> {
    let body = answer.consume().map_err(|()| ErrorCode::HttpResponseIncomplete)?;
    let stream = body.stream().map_err(|()| ErrorCode::HttpResponseIncomplete)?;
    let mut bytes = Vec::new();
    loop {
        match stream.blocking_read(1 << 20) {
            Ok(more) => bytes.extend(more),
            Err(StreamError::Closed) => return Ok(bytes),
            Err(StreamError::LastOperationFailed(_)) => return Err(ErrorCode::HttpResponseIncomplete),
        }
    }
}
