//! `echo`, `printf`, `seq` and `yes`.

use std::io::Write;

use syntax::escapes::{self, Dialect};
use syntax::text::{encode, quote};

use super::format::{Spec, leading_number};
use super::{Failure, Outcome, Tool, date};
use crate::os::File;

fn put_words(tool: &mut Tool, words: &[String], escapes: bool, newline: bool) -> Outcome {
    for (at, word) in words.iter().enumerate() {
        tool.put(if at > 0 { b" " } else { b"" });
        if !escapes {
            tool.print(word);
        } else if !escapes::all(&encode(word), Dialect::Echo, &mut tool.out) {
            return Ok(());
        }
    }
    tool.put(if newline { b"\n" } else { b"" });
    Ok(())
}

pub fn echo(tool: &mut Tool) -> Outcome {
    let is_option =
        |word: &&String| word.len() > 1 && word.strip_prefix('-').is_some_and(|l| l.chars().all(|c| "neE".contains(c)));
    let (options, words) = tool.args.split_at(tool.args.iter().take_while(is_option).count());
    let letters = options.concat();
    put_words(tool, words, letters.rfind('e') > letters.rfind('E'), !letters.contains('n'))
}

/// As dash has it: escapes always count, and `-n` is the only option.
pub fn posix_echo(tool: &mut Tool) -> Outcome {
    match tool.args {
        [first, words @ ..] if first == "-n" => put_words(tool, words, true, false),
        words => put_words(tool, words, true, true),
    }
}

/// The values that a format has yet to take.
struct Values<'a> {
    rest: std::slice::Iter<'a, String>,
    invalid: Vec<&'a str>,
}

impl<'a> Values<'a> {
    fn text(&mut self) -> &'a str {
        self.rest.next().map_or("", String::as_str)
    }

    fn integer(&mut self) -> i64 {
        let whole = self.text();
        if let Some(quoted) = whole.strip_prefix(['\'', '"']) {
            return quoted.chars().next().map_or(0, |c| u32::from(c).into());
        }
        let text = whole.trim_start();
        let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
        let hexadecimal = digits.strip_prefix("0x").or(digits.strip_prefix("0X"));
        let (radix, digits) =
            hexadecimal.map_or((if digits.starts_with('0') { 8 } else { 10 }, digits), |digits| (16, digits));
        let length = digits.find(|c: char| !c.is_digit(radix)).unwrap_or(digits.len());
        let size = u64::from_str_radix(&digits[..length], radix);
        if !whole.is_empty() && (length < digits.len() || size.is_err()) {
            self.invalid.push(whole);
        }
        let value = size.unwrap_or(if length == 0 { 0 } else { i64::MAX as u64 }) as i64;
        if text.starts_with('-') { value.wrapping_neg() } else { value }
    }

    fn float(&mut self) -> f64 {
        let text = self.text();
        text.trim_start().parse().unwrap_or_else(|_| {
            self.invalid.extend(Some(text).filter(|text| !text.is_empty()));
            leading_number(text.as_bytes(), true).0
        })
    }
}

fn backslashed(text: &str) -> String {
    match text {
        "" => quote(text),
        _ if text.contains(char::is_control) => {
            let escape = |c: char| match c {
                '\n' | '\t' | '\r' | '\\' | '\'' => c.escape_default().to_string(),
                _ if c.is_ascii_control() => format!("\\{:03o}", u32::from(c)),
                _ => c.to_string(),
            };
            format!("$'{}'", text.chars().map(escape).collect::<String>())
        }
        _ => text
            .chars()
            .flat_map(|c| " !\"#$&'()*,;<>?[\\]^`{|}~".contains(c).then_some('\\').into_iter().chain([c]))
            .collect(),
    }
}

/// Prints `format` once. Returns false if a `\c` ended all output.
fn print_once(tool: &mut Tool, mut format: &[u8], values: &mut Values) -> Result<bool, String> {
    while let Some(&byte) = format.split_off_first() {
        if byte == b'\\' {
            format = &format[escapes::one(format, Dialect::C, &mut tool.out)..];
            continue;
        } else if byte != b'%' {
            tool.out.push(byte);
            continue;
        }
        let spec = Spec::parse(&mut format, &mut || values.integer())?;
        if spec.conversion == b'('
            && let Some(end) = memchr::memmem::find(format, b")T")
        {
            let seconds = Some(values.rest.len())
                .filter(|left| *left > 0)
                .map(|_| values.integer())
                .filter(|seconds| *seconds >= 0);
            let time = seconds
                .map_or_else(|| date::nanoseconds(&date::now(tool)), |seconds| seconds.saturating_mul(1_000_000_000));
            let text = date::show(time, &date::zone(tool), &String::from_utf8_lossy(&format[..end]));
            spec.text(text.as_bytes(), &mut tool.out);
            format = &format[end + 2..];
            continue;
        }
        let out = &mut tool.out;
        match spec.conversion {
            b'%' => out.push(b'%'),
            b's' => spec.text(&encode(values.text()), out),
            b'q' => spec.text(&encode(&backslashed(values.text())), out),
            b'c' => spec.text(encode(values.text()).get(..1).unwrap_or(b"\0"), out),
            b'b' => {
                let mut text = Vec::new();
                let goes_on = escapes::all(&encode(values.text()), Dialect::Echo, &mut text);
                spec.text(&text, out);
                if !goes_on {
                    return Ok(false);
                }
            }
            _ if spec.is_integer() => spec.integer(values.integer(), out),
            _ if spec.is_float() => spec.float(values.float(), out),
            other => return Err(format!("%{}: invalid directive", char::from(other))),
        }
    }
    Ok(true)
}

pub fn printf(tool: &mut Tool) -> Outcome {
    let args = &tool.args[usize::from(tool.args.first().is_some_and(|first| first == "--"))..];
    let (format, rest) = args.split_first().ok_or("usage: printf format [arguments]")?;
    let mut values = Values { rest: rest.iter(), invalid: Vec::new() };
    let format = encode(format);
    loop {
        let before = values.rest.len();
        if !print_once(tool, &format, &mut values)? || values.rest.len() == 0 || values.rest.len() == before {
            break;
        }
    }
    values.invalid.iter().for_each(|text| tool.note(format!("{text}: invalid number")));
    tool.status = u8::from(!values.invalid.is_empty());
    Ok(())
}

pub async fn yes(tool: &mut Tool<'_>) -> Outcome {
    let line = if tool.args.is_empty() { "y\n".to_owned() } else { tool.args.join(" ") + "\n" };
    let block = encode(&line).repeat((File::CHUNK / line.len()).max(1));
    loop {
        tool.write(&block).await?;
    }
}

pub async fn seq(tool: &mut Tool<'_>) -> Outcome {
    let is_negative = |word: &String| matches!(word.as_bytes(), [b'-', b'0'..=b'9' | b'.', ..]);
    let (before, negative) = tool.args.split_at(tool.args.iter().position(is_negative).unwrap_or(tool.args.len()));
    let mut arguments = tool.parse(before, "f|format: s|separator: w|equal-width", true)?;
    arguments.operands.extend(negative.iter().map(String::as_str));
    arguments.at_most(3)?;
    let texts = match *arguments.required()? {
        [last] => ["1", "1", last],
        [first, last] => [first, "1", last],
        ref all => [all[0], all[1], all[2]],
    };
    // Counting in units of the last decimal place keeps every step exact.
    let decimals = |text: &str| text.split_once('.').map_or(0, |(_, fraction)| fraction.len().min(15));
    let (places, exact_places) =
        (decimals(texts[0]).max(decimals(texts[1])), texts.map(decimals).into_iter().max().unwrap_or(0));
    let unit = 10i128.pow(exact_places as u32);
    let scaled = |text: &str| {
        let value = text.parse::<i64>().map(|whole| i128::from(whole) * unit);
        let value = value.or_else(|_| text.parse::<f64>().map(|value| (value * unit as f64).round() as i128));
        value.map_err(|_| Failure::Usage(format!("invalid floating point argument: '{text}'")))
    };
    let (mut value, step, last) = (scaled(texts[0])?, scaled(texts[1])?, scaled(texts[2])?);
    if step == 0 {
        return Err(Failure::Usage(format!("invalid Zero increment value: '{}'", texts[1])));
    }
    let shown_width = |value: i128| format!("{:.places$}", value as f64 / unit as f64).len();
    let width = if arguments.has("w") { shown_width(value).max(shown_width(last)).max(texts[0].len()) } else { 0 };
    let format = arguments.value("f").map_or(format!("%0{width}.{places}f"), String::from);
    let plain = unit == 1 && width == 0 && !arguments.has("f");
    let (separator, first) = (arguments.value("s").unwrap_or("\n"), value);
    while if step > 0 { value <= last } else { value >= last } {
        if value != first {
            tool.print(separator);
        }
        if let Some(whole) = i64::try_from(value).ok().filter(|_| plain) {
            let _ = write!(tool.out, "{whole}");
        } else {
            let number = [(value as f64 / unit as f64).to_string()];
            print_once(tool, &encode(&format), &mut Values { rest: number.iter(), invalid: Vec::new() })?;
        }
        value = value.saturating_add(step);
        if tool.out.len() >= File::CHUNK {
            tool.flush().await?;
        }
    }
    tool.print(if value == first { "" } else { "\n" });
    Ok(())
}
