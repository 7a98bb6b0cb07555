//! Backslash escapes, as `echo`, `printf`, `$'...'`, `tr` and `awk` read them.

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// `\NNN` is octal, and quotes can be escaped.
    C,
    /// `\0NNN` is octal too, and `\c` ends the output.
    Echo,
}

fn digits(text: &[u8], radix: u32, most: usize) -> (u32, usize) {
    let found = text.iter().take(most).map_while(|b| char::from(*b).to_digit(radix));
    found.fold((0, 0), |(value, length), digit| (value * radix + digit, length + 1))
}

/// Appends what the escape at the start of `text`, which follows a backslash, stands for. Returns
/// how much of `text` it took.
pub fn one(text: &[u8], dialect: Dialect, out: &mut Vec<u8>) -> usize {
    let (byte, length) = match text.first() {
        Some(b'a') => (7, 1),
        Some(b'b') => (8, 1),
        Some(b'e' | b'E') => (27, 1),
        Some(b'f') => (12, 1),
        Some(b'n') => (b'\n', 1),
        Some(b'r') => (b'\r', 1),
        Some(b't') => (b'\t', 1),
        Some(b'v') => (11, 1),
        Some(b'\\') => (b'\\', 1),
        Some(quote @ (b'\'' | b'"')) if dialect == Dialect::C => (*quote, 1),
        Some(first @ b'0'..=b'7') => {
            let (value, length) = digits(text, 8, if *first == b'0' && dialect == Dialect::Echo { 4 } else { 3 });
            (value as u8, length)
        }
        Some(b'x') if text.get(1).is_some_and(u8::is_ascii_hexdigit) => {
            let (value, length) = digits(&text[1..], 16, 2);
            (value as u8, length + 1)
        }
        Some(letter @ (b'u' | b'U')) if text.get(1).is_some_and(u8::is_ascii_hexdigit) => {
            let (value, length) = digits(&text[1..], 16, if *letter == b'u' { 4 } else { 8 });
            let c = char::from_u32(value).unwrap_or(char::REPLACEMENT_CHARACTER);
            out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
            return length + 1;
        }
        _ => (b'\\', 0),
    };
    out.push(byte);
    length
}

/// Appends `text` with its escapes replaced. Returns false if a `\c` cut it short.
pub fn all(mut text: &[u8], dialect: Dialect, out: &mut Vec<u8>) -> bool {
    while let Some(at) = text.iter().position(|b| *b == b'\\') {
        out.extend_from_slice(&text[..at]);
        text = &text[at + 1..];
        if dialect == Dialect::Echo && text.first() == Some(&b'c') {
            return false;
        }
        text = &text[one(text, dialect, out)..];
    }
    out.extend_from_slice(text);
    true
}

/// `text` with C's escapes replaced.
pub fn unescape(text: &str) -> String {
    let mut bytes = Vec::new();
    all(&crate::text::encode(text), Dialect::C, &mut bytes);
    crate::text::decode(&bytes).into_owned()
}
