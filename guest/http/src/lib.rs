//! Reads the heads, chunk lines and trailers of HTTP/1, as strictly as Node does.
//!
//! Nothing here has state: a caller that gets `Ok(None)` asks again with more bytes.

mod framing;
#[cfg(test)]
mod tests;

pub use framing::{Body, Framing};
pub use httparse::Header;
use httparse::{EMPTY_HEADER, Error, ParserConfig, Status};

pub const METHODS: [&str; 35] = [
    "ACL",
    "BIND",
    "CHECKOUT",
    "CONNECT",
    "COPY",
    "DELETE",
    "GET",
    "HEAD",
    "LINK",
    "LOCK",
    "M-SEARCH",
    "MERGE",
    "MKACTIVITY",
    "MKCALENDAR",
    "MKCOL",
    "MOVE",
    "NOTIFY",
    "OPTIONS",
    "PATCH",
    "POST",
    "PROPFIND",
    "PROPPATCH",
    "PURGE",
    "PUT",
    "QUERY",
    "REBIND",
    "REPORT",
    "SEARCH",
    "SOURCE",
    "SUBSCRIBE",
    "TRACE",
    "UNBIND",
    "UNLINK",
    "UNLOCK",
    "UNSUBSCRIBE",
];

const MAX_CHUNK_LINE: usize = 16 * 1024;

/// Why a message is refused, as Node's `code` and `reason`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Refusal(pub &'static str, pub &'static str);

const BAD_METHOD: Refusal = Refusal("HPE_INVALID_METHOD", "Invalid method encountered");
const BARE_LINE_FEED: Refusal = Refusal("HPE_CR_EXPECTED", "Missing expected CR after header value");
const OVERFLOW: Refusal = Refusal("HPE_HEADER_OVERFLOW", "Header overflow");

pub type Outcome<T> = Result<Option<T>, Refusal>;

#[derive(Clone, Copy)]
pub struct Rules {
    /// The most bytes of target, reason, names and values in one head.
    pub max_size: usize,
    /// Node's `insecureHTTPParser`.
    pub lenient: bool,
}

#[derive(Debug, PartialEq)]
pub enum StartLine<'a> {
    Request { method: &'a str, target: &'a str },
    Response { status: u16, reason: &'a [u8] },
}

#[derive(Debug, PartialEq)]
pub struct Head<'a> {
    /// How many bytes of the input it took.
    pub length: usize,
    pub start: StartLine<'a>,
    pub minor_version: u8,
    pub fields: Vec<Header<'a>>,
    pub framing: Framing,
}

/// Gives `parse` ever more room for fields, until they fit.
fn with_fields<'a, T>(
    mut parse: impl FnMut(&mut [Header<'a>]) -> Result<Option<(T, usize)>, Error>,
) -> Result<Option<(T, Vec<Header<'a>>)>, Error> {
    let mut fields = vec![EMPTY_HEADER; 24];
    loop {
        match parse(&mut fields) {
            Err(Error::TooManyHeaders) => fields.resize(fields.len() * 4, EMPTY_HEADER),
            parsed => {
                return Ok(parsed?.map(|(value, count)| {
                    fields.truncate(count);
                    (value, fields)
                }));
            }
        }
    }
}

fn complete<T>(status: Status<T>) -> Option<T> {
    status.is_complete().then(|| status.unwrap())
}

fn refusal(error: Error) -> Refusal {
    match error {
        Error::HeaderValue => Refusal("HPE_INVALID_HEADER_TOKEN", "Invalid header value char"),
        Error::NewLine => Refusal("HPE_LF_EXPECTED", "Missing expected LF after header value"),
        Error::Status => Refusal("HPE_INVALID_STATUS", "Invalid status code"),
        Error::Token => Refusal("HPE_INVALID_URL", "Invalid characters in url"),
        Error::Version => Refusal("HPE_INVALID_CONSTANT", "Expected HTTP/, RTSP/ or ICE/"),
        Error::HeaderName | Error::TooManyHeaders => Refusal("HPE_INVALID_HEADER_TOKEN", "Invalid header token"),
    }
}

/// Separators do not count towards the limit: ": " and CRLF on each line, and the start line's fixed words.
fn await_more<T>(input: &[u8], rules: Rules) -> Outcome<T> {
    let lines = input.iter().filter(|byte| **byte == b'\n').count();
    let separators = (4 * lines + "GET HTTP/1.1".len()).min(rules.max_size);
    if input.len() > rules.max_size.saturating_add(separators) { Err(OVERFLOW) } else { Ok(None) }
}

fn check_block(block: &[u8], start_size: usize, fields: &[Header<'_>], rules: Rules) -> Result<(), Refusal> {
    if start_size + fields.iter().map(|field| field.name.len() + field.value.len()).sum::<usize>() >= rules.max_size {
        return Err(OVERFLOW);
    }
    // Proxies disagree on whether a bare LF ends a line, which lets one request hide in another.
    let block = &block[block.len() - block.trim_ascii_start().len()..];
    let has_bare_line_feed = block.windows(2).any(|pair| pair[1] == b'\n' && pair[0] != b'\r');
    if has_bare_line_feed && !rules.lenient { Err(BARE_LINE_FEED) } else { Ok(()) }
}

/// Refuses an unknown method at its first wrong byte.
fn check_method(input: &[u8]) -> Result<(), Refusal> {
    let line = &input[input.iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count()..];
    let fits = |method: &&str| line.iter().zip(method.bytes().chain([b' '])).all(|(found, wanted)| *found == wanted);
    if METHODS.iter().any(fits) { Ok(()) } else { Err(BAD_METHOD) }
}

fn config(rules: Rules) -> ParserConfig {
    let mut config = ParserConfig::default();
    config
        .allow_multiple_spaces_in_request_line_delimiters(true)
        .allow_obsolete_multiline_headers_in_responses(rules.lenient)
        .allow_spaces_after_header_name_in_responses(rules.lenient)
        .ignore_invalid_headers_in_requests(rules.lenient)
        .ignore_invalid_headers_in_responses(rules.lenient);
    config
}

pub fn request_head(input: &[u8], rules: Rules) -> Outcome<Head<'_>> {
    check_method(input)?;
    let parsed = with_fields(|room| {
        let mut request = httparse::Request::new(room);
        let length = complete(config(rules).parse_request(&mut request, input)?);
        let line = request.method.zip(request.path).zip(request.version);
        Ok(length.zip(line).map(|found| (found, request.headers.len())))
    });
    let Some(((length, ((method, target), minor_version)), fields)) = parsed.map_err(refusal)? else {
        return await_more(input, rules);
    };
    check_block(&input[..length], target.len(), &fields, rules)?;
    let framing = Framing::of(&fields, minor_version, true, rules.lenient)?;
    Ok(Some(Head { length, start: StartLine::Request { method, target }, minor_version, fields, framing }))
}

pub fn response_head(input: &[u8], rules: Rules) -> Outcome<Head<'_>> {
    let parsed = with_fields(|room| {
        let mut response = httparse::Response::new(room);
        let length = complete(config(rules).parse_response(&mut response, input)?);
        Ok(length.zip(response.code.zip(response.version)).map(|found| (found, response.headers.len())))
    });
    let Some(((length, (status, minor_version)), fields)) = parsed.map_err(refusal)? else {
        return await_more(input, rules);
    };
    // httparse drops a reason that is not ASCII, where Node reads it as Latin-1.
    let line = input.trim_ascii_start().split(|byte| matches!(byte, b'\r' | b'\n')).next().unwrap_or_default();
    let reason = line.get("HTTP/1.1 200 ".len()..).unwrap_or_default();
    check_block(&input[..length], reason.len(), &fields, rules)?;
    let framing = Framing::of(&fields, minor_version, false, rules.lenient)?;
    Ok(Some(Head { length, start: StartLine::Response { status, reason }, minor_version, fields, framing }))
}

/// The length of a chunk's first line, and the size that it gives.
pub fn chunk_line(input: &[u8]) -> Outcome<(usize, u64)> {
    const BAD_SIZE: Refusal = Refusal("HPE_INVALID_CHUNK_SIZE", "Invalid character in chunk size");
    let parsed = complete(httparse::parse_chunk_size(input).map_err(|_| BAD_SIZE)?);
    let line = &input[..parsed.map_or(input.len(), |(length, _)| length - 2)];
    if line.first().is_some_and(|byte| !byte.is_ascii_hexdigit()) || (parsed.is_some() && line.is_empty()) {
        return Err(BAD_SIZE);
    }
    if line.contains(&b'\n') {
        return Err(Refusal("HPE_CR_EXPECTED", "Missing expected CR after chunk extension name"));
    }
    if line.len() > MAX_CHUNK_LINE {
        return Err(Refusal("HPE_CHUNK_EXTENSIONS_OVERFLOW", "Chunk extensions overflow"));
    }
    Ok(parsed)
}

/// The length of the block that follows the last chunk, and its fields.
pub fn trailers(input: &[u8], rules: Rules) -> Outcome<(usize, Vec<Header<'_>>)> {
    let parsed = with_fields(|room| {
        Ok(complete(httparse::parse_headers(input, room)?).map(|(length, fields)| (length, fields.len())))
    });
    let Some((length, fields)) = parsed.map_err(refusal)? else { return await_more(input, rules) };
    if input.starts_with(b"\n") && !rules.lenient {
        return Err(BARE_LINE_FEED);
    }
    check_block(&input[..length], 0, &fields, rules)?;
    Ok(Some((length, fields)))
}
