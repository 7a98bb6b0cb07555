//! What a head's fields say of its body and its connection.

use crate::{Header, Refusal};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Body {
    Sized(u64),
    Chunked,
    /// Only a response can run until the connection closes.
    UntilClose,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Framing {
    pub body: Body,
    pub keep_alive: bool,
    /// It has `Upgrade`, and names it in `Connection`.
    pub upgrade: bool,
    pub has_host: bool,
    pub has_expect: bool,
}

fn tokens(value: &[u8]) -> impl Iterator<Item = &[u8]> {
    value.split(|byte| *byte == b',').map(<[u8]>::trim_ascii)
}

fn content_length(value: &[u8]) -> Result<u64, Refusal> {
    let refuse = |reason| Refusal("HPE_INVALID_CONTENT_LENGTH", reason);
    if value.is_empty() {
        return Err(refuse("Empty Content-Length"));
    }
    value.iter().try_fold(0u64, |length, byte| {
        let digit = char::from(*byte).to_digit(10).ok_or(refuse("Invalid character in Content-Length"))?;
        length.checked_mul(10).and_then(|tens| tens.checked_add(digit.into())).ok_or(refuse("Content-Length overflow"))
    })
}

impl Framing {
    pub(crate) fn of(fields: &[Header<'_>], minor: u8, is_request: bool, lenient: bool) -> Result<Framing, Refusal> {
        const BAD_CODING: Refusal = Refusal("HPE_INVALID_TRANSFER_ENCODING", "Request has invalid `Transfer-Encoding`");
        let mut length = None;
        // Whether the last coding so far is `chunked`, once there is one.
        let mut chunked = None;
        let [mut close, mut keep, mut names_upgrade, mut has_upgrade, mut has_host, mut has_expect] = [false; 6];
        for Header { name, value } in fields {
            let is = |wanted: &str| name.eq_ignore_ascii_case(wanted);
            if is("content-length") {
                if chunked.is_some() && !lenient {
                    let reason = "Content-Length can't be present with Transfer-Encoding";
                    return Err(Refusal("HPE_INVALID_CONTENT_LENGTH", reason));
                }
                if length.replace(content_length(value)?).is_some() {
                    return Err(Refusal("HPE_UNEXPECTED_CONTENT_LENGTH", "Duplicate Content-Length"));
                }
            } else if is("transfer-encoding") && !value.is_empty() {
                if length.is_some() && !lenient {
                    let reason = "Transfer-Encoding can't be present with Content-Length";
                    return Err(Refusal("HPE_INVALID_TRANSFER_ENCODING", reason));
                }
                for coding in tokens(value) {
                    if chunked.replace(coding.eq_ignore_ascii_case(b"chunked")) == Some(true) && is_request && !lenient
                    {
                        return Err(BAD_CODING);
                    }
                }
            } else if is("connection") || is("proxy-connection") {
                for option in tokens(value) {
                    close |= option.eq_ignore_ascii_case(b"close");
                    keep |= option.eq_ignore_ascii_case(b"keep-alive");
                    names_upgrade |= option.eq_ignore_ascii_case(b"upgrade");
                }
            } else {
                has_upgrade |= is("upgrade");
                has_host |= is("host");
                has_expect |= is("expect");
            }
        }
        let body = match (chunked, length) {
            (Some(true), _) => Body::Chunked,
            (Some(false), _) if is_request && !lenient => return Err(BAD_CODING),
            (None, Some(length)) => Body::Sized(length),
            (None, None) if is_request => Body::Sized(0),
            _ => Body::UntilClose,
        };
        let keep_alive = if minor > 0 { !close } else { keep };
        Ok(Framing { body, keep_alive, upgrade: has_upgrade && names_upgrade, has_host, has_expect })
    }
}
