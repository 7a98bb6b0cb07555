//! C's `%` conversions, for `printf`, `seq`, `stat`, `find` and `awk`.

/// Wider fields are refused, rather than allocated.
const MOST_WIDTH: usize = 1 << 24;
/// What Rust's formatting takes, and far more digits than a float has.
const MOST_DIGITS: usize = 4096;

#[derive(Default, Clone)]
pub struct Spec {
    left: bool,
    zero: bool,
    alternate: bool,
    sign: &'static str,
    width: usize,
    pub precision: Option<usize>,
    pub conversion: u8,
}

impl Spec {
    pub fn new(conversion: u8, precision: usize) -> Spec {
        Spec { conversion, precision: Some(precision), ..Spec::default() }
    }

    /// Reads what follows a `%`, and moves `text` past it. `star` supplies the value of a `*`.
    pub fn parse(text: &mut &[u8], star: &mut dyn FnMut() -> i64) -> Result<Spec, String> {
        let mut spec = Spec::default();
        while let Some((flag @ (b'-' | b'0' | b'#' | b'+' | b' ' | b'\''), rest)) = text.split_first() {
            match flag {
                b'-' => spec.left = true,
                b'0' => spec.zero = true,
                b'#' => spec.alternate = true,
                b'+' => spec.sign = "+",
                b' ' if spec.sign.is_empty() => spec.sign = " ",
                _ => {}
            }
            *text = rest;
        }
        let mut number = |text: &mut &[u8]| {
            let length =
                if text.starts_with(b"*") { 1 } else { text.iter().take_while(|b| b.is_ascii_digit()).count() };
            let digits = text.split_off(..length).unwrap_or_default();
            let push = |value: i64, digit: &u8| value.saturating_mul(10).saturating_add(i64::from(digit - b'0'));
            let value = if digits == b"*" { star() } else { digits.iter().fold(0, push) };
            if value.unsigned_abs() > MOST_WIDTH as u64 {
                Err("field width or precision is too large")
            } else {
                Ok(value)
            }
        };
        let width = number(text)?;
        (spec.left, spec.width) = (spec.left || width < 0, width.unsigned_abs() as usize);
        if let Some(rest) = text.strip_prefix(b".") {
            *text = rest;
            spec.precision = number(text)?.try_into().ok();
        }
        while let [b'l' | b'L', b'l' | b'd' | b'i' | b'u' | b'x' | b'f', ..] = text {
            *text = &text[1..];
        }
        spec.conversion = *text.split_off_first().ok_or("missing format character")?;
        Ok(spec)
    }

    pub fn is_integer(&self) -> bool {
        b"diuoxX".contains(&self.conversion)
    }

    pub fn is_float(&self) -> bool {
        b"fFeEgG".contains(&self.conversion)
    }

    fn pad(&self, prefix: &str, body: &[u8], zeros: bool, out: &mut Vec<u8>) {
        let missing = self.width.saturating_sub(prefix.len() + body.len());
        let mut fill = |wanted: bool, byte, then: &[u8]| {
            out.resize(out.len() + if wanted { missing } else { 0 }, byte);
            out.extend_from_slice(then);
        };
        fill(!self.left && !zeros, b' ', prefix.as_bytes());
        fill(!self.left && zeros, b'0', body);
        fill(self.left, b' ', b"");
    }

    pub fn text(&self, text: &[u8], out: &mut Vec<u8>) {
        self.pad("", &text[..text.len().min(self.precision.unwrap_or(usize::MAX))], false, out);
    }

    pub fn integer(&self, value: i64, out: &mut Vec<u8>) {
        let marked = |mark| if self.alternate && value != 0 { mark } else { "" };
        let (prefix, digits) = match self.conversion {
            b'u' => ("", (value as u64).to_string()),
            b'o' => (marked("0"), format!("{value:o}")),
            b'x' => (marked("0x"), format!("{value:x}")),
            b'X' => (marked("0X"), format!("{value:X}")),
            _ => (if value < 0 { "-" } else { self.sign }, value.unsigned_abs().to_string()),
        };
        let digits = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len())) + &digits;
        self.pad(prefix, digits.as_bytes(), self.zero && self.precision.is_none(), out);
    }

    pub fn float(&self, value: f64, out: &mut Vec<u8>) {
        let (size, precision) = (value.abs(), self.precision.unwrap_or(6).min(MOST_DIGITS));
        let scientific = |precision: usize| {
            let text = format!("{size:.precision$e}");
            let (digits, exponent) = text.split_once('e').unwrap_or_default();
            (digits.to_owned(), exponent.parse::<i32>().unwrap_or(0))
        };
        let (mut digits, exponent) = match self.conversion.to_ascii_lowercase() {
            _ if !value.is_finite() => (size.to_string().to_lowercase(), None),
            b'f' => (format!("{size:.precision$}"), None),
            b'e' => (scientific(precision).0, Some(scientific(precision).1)),
            _ => match scientific(precision.max(1) - 1) {
                (digits, exponent) if exponent < -4 || exponent >= precision.max(1) as i32 => (digits, Some(exponent)),
                (_, exponent) => (format!("{size:.*}", (precision.max(1) as i32 - 1 - exponent) as usize), None),
            },
        };
        if self.conversion.eq_ignore_ascii_case(&b'g') && !self.alternate && digits.contains('.') {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        digits.extend(exponent.map(|exponent| format!("e{exponent:+03}")));
        if self.conversion.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }
        let sign = if value.is_sign_negative() && !value.is_nan() { "-" } else { self.sign };
        self.pad(sign, digits.as_bytes(), self.zero && value.is_finite(), out);
    }
}

/// Prints `template`, where `field` gives the text for each conversion and may take more of the
/// template for it.
pub fn fill(
    template: &str,
    out: &mut Vec<u8>,
    field: &mut dyn FnMut(u8, &mut &[u8]) -> Option<String>,
) -> Result<(), String> {
    let mut rest = &*syntax::text::encode(template);
    while let Some(&byte) = rest.split_off_first() {
        if byte != b'%' {
            out.push(byte);
            continue;
        }
        let spec = Spec::parse(&mut rest, &mut || 0)?;
        let text = if spec.conversion == b'%' { Some("%".into()) } else { field(spec.conversion, &mut rest) };
        spec.text(text.ok_or(format!("%{}: invalid directive", char::from(spec.conversion)))?.as_bytes(), out);
    }
    Ok(())
}

/// The number that `text` starts with, as `strtod` reads decimals, and its length.
pub fn leading_number(text: &[u8], with_exponent: bool) -> (f64, usize) {
    let digits = |from: usize| from + text.iter().skip(from).take_while(|b| b.is_ascii_digit()).count();
    let signed = |at: usize| at + usize::from(matches!(text.get(at), Some(b'-' | b'+')));
    let start = text.len() - text.trim_ascii_start().len();
    let mut end = digits(signed(start));
    if text.get(end) == Some(&b'.') {
        end = digits(end + 1);
    }
    if with_exponent && matches!(text.get(end), Some(b'e' | b'E')) && digits(signed(end + 1)) > signed(end + 1) {
        end = digits(signed(end + 1));
    }
    str::from_utf8(&text[start..end]).ok().and_then(|number| number.parse().ok()).map_or((0.0, 0), |value| (value, end))
}

/// A size as `-h` shows it, rounded up.
pub fn human_size(bytes: u64) -> String {
    let (mut size, mut units) = (bytes as f64, "KMGTPE".chars());
    let mut unit = None;
    while size.ceil() >= 1024.0 {
        (size, unit) = (size / 1024.0, units.next());
    }
    match (unit, (size * 10.0).ceil() / 10.0) {
        (None, _) => bytes.to_string(),
        (Some(unit), tenths) if tenths < 10.0 => format!("{tenths:.1}{unit}"),
        (Some(unit), _) => format!("{}{unit}", size.ceil()),
    }
}
