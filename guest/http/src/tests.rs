use super::*;

const STRICT: Rules = Rules { max_size: 16 * 1024, lenient: false };
const REQUEST: &[u8] = b"POST /a?b HTTP/1.1\r\nHost: x\r\nConnection: close\r\nContent-Length: 12\r\n\r\n";

fn code_of(request: &str) -> &'static str {
    request_head(request.as_bytes(), STRICT).unwrap_err().0
}

#[test]
fn a_head_is_partial_until_its_last_byte() {
    for end in 0..REQUEST.len() {
        assert_eq!(request_head(&REQUEST[..end], STRICT), Ok(None), "after {end} bytes");
    }
    let head = request_head(REQUEST, STRICT).unwrap().unwrap();
    assert_eq!((head.length, head.fields.len()), (REQUEST.len(), 3));
    assert_eq!((head.framing.body, head.framing.keep_alive), (Body::Sized(12), false));
}

#[test]
fn ambiguous_lengths_are_refused() {
    let with = |fields: &str| code_of(&format!("POST / HTTP/1.1\r\n{fields}\r\n\r\n"));
    assert_eq!(with("Content-Length: 1\r\nContent-Length: 1"), "HPE_UNEXPECTED_CONTENT_LENGTH");
    assert_eq!(with("Content-Length: +1"), "HPE_INVALID_CONTENT_LENGTH");
    assert_eq!(with("Content-Length: 1\r\nTransfer-Encoding: chunked"), "HPE_INVALID_TRANSFER_ENCODING");
    assert_eq!(with("Transfer-Encoding: chunked, gzip"), "HPE_INVALID_TRANSFER_ENCODING");
    assert_eq!(with("A: b\nContent-Length: 1"), "HPE_CR_EXPECTED");
}

#[test]
fn an_endless_head_or_chunk_line_is_refused() {
    assert_eq!(code_of(&format!("GET /{}", "a".repeat(20_000))), "HPE_HEADER_OVERFLOW");
    assert_eq!(
        chunk_line(format!("1;{}", "a".repeat(20_000)).as_bytes()).unwrap_err().0,
        "HPE_CHUNK_EXTENSIONS_OVERFLOW"
    );
    assert_eq!(chunk_line(b"1f;a=b\r\nrest"), Ok(Some((8, 31))));
    assert!(chunk_line(b"\r\n").is_err());
}

#[test]
fn mutated_input_is_read_within_its_bounds() {
    let mut seed = 0x2545_f491_4f6c_dd1d_u64;
    let mut next = |below: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % below
    };
    for _ in 0..20_000 {
        let mut input = [REQUEST, b"HTTP/1.1 200 OK\r\nA: b\r\n\r\n", b"a;b\r\nC: d\r\n\r\n"][next(3)].to_vec();
        for _ in 0..next(4) {
            let at = next(input.len());
            input[at] = b"\r\n :,0aZ\0\xff"[next(10)];
        }
        let rules = Rules { lenient: next(2) == 0, ..STRICT };
        for head in [request_head(&input, rules), response_head(&input, rules)].into_iter().flatten().flatten() {
            assert_eq!(input[head.length - 1], b'\n');
            assert!(head.fields.iter().all(|field| !field.name.is_empty() && !field.value.contains(&0)));
        }
        let lengths =
            [chunk_line(&input).map(|line| line.map(|l| l.0)), trailers(&input, rules).map(|b| b.map(|t| t.0))];
        assert!(lengths.into_iter().flatten().flatten().all(|length| input[length - 1] == b'\n'));
    }
}
