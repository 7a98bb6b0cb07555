//! `od`

use super::arguments::size;
use super::{Failure, Outcome, Tool};

const SPEC: &str = "A|address-radix: b c d j|skip-bytes: N|read-bytes: o t|format: v|output-duplicates w|width? x";

/// A letter of `-t`, and how many bytes make one value.
#[derive(Clone, Copy)]
struct Format {
    kind: u8,
    size: usize,
    /// The row's printable characters follow.
    with_text: bool,
}

impl Format {
    fn parse(text: &str) -> Option<Format> {
        let (kind, size) = match text.trim_end_matches('z').as_bytes() {
            [b'c'] => (b'c', 1),
            [kind @ (b'd' | b'o' | b'u' | b'x'), size @ ..] => match size {
                b"" => (*kind, 4),
                b"C" => (*kind, 1),
                [digit @ (b'1' | b'2' | b'4' | b'8')] => (*kind, usize::from(digit - b'0')),
                _ => return None,
            },
            _ => return None,
        };
        Some(Format { kind, size, with_text: text.ends_with('z') })
    }

    fn width(self) -> usize {
        let largest = u64::MAX >> (64 - 8 * self.size);
        match self.kind {
            b'c' => 3,
            b'x' => 2 * self.size,
            b'o' => format!("{largest:o}").len(),
            b'u' => largest.to_string().len(),
            _ => (largest / 2).to_string().len() + 1,
        }
    }

    fn show(self, bytes: &[u8]) -> String {
        let value = bytes.iter().rev().fold(0u64, |value, byte| value << 8 | u64::from(*byte));
        let (width, unused) = (self.width(), 64 - 8 * self.size);
        match (self.kind, bytes[0]) {
            (b'c', 0) => r"\0".into(),
            (b'c', control @ 7..=13) => format!("\\{}", char::from(b"abtnvfr"[usize::from(control - 7)])),
            (b'c', printable @ b' '..=b'~') => char::from(printable).into(),
            (b'c' | b'o', _) => format!("{value:0width$o}"),
            (b'x', _) => format!("{value:0width$x}"),
            (b'u', _) => value.to_string(),
            _ => ((value << unused) as i64 >> unused).to_string(),
        }
    }
}

struct Dump<'a> {
    formats: Vec<Format>,
    radix: &'a str,
    row_length: usize,
    offset: u64,
    /// Unless `-v`: the row before, and whether it was a repeat.
    previous: Option<(Vec<u8>, bool)>,
}

impl Dump<'_> {
    fn address(&self) -> String {
        match self.radix {
            "n" => String::new(),
            "d" => format!("{:07}", self.offset),
            "x" => format!("{:06x}", self.offset),
            _ => format!("{:07o}", self.offset),
        }
    }

    fn row(&mut self, tool: &mut Tool, bytes: &[u8]) {
        let mut address = self.address();
        self.offset += bytes.len() as u64;
        if let Some(previous) = &mut self.previous {
            let (_, was_repeat) = std::mem::replace(previous, (bytes.to_vec(), previous.0 == bytes));
            if previous.1 {
                return tool.print(if was_repeat { "" } else { "*\n" });
            }
        }
        // Eight bytes take the same room in every format, so that their values line up.
        let room = self.formats.iter().map(|format| (format.width() + 1) * 8 / format.size).max().unwrap_or(0);
        for format in &self.formats {
            let width = room * format.size / 8;
            let mut cells = String::new();
            bytes.chunks(format.size).for_each(|value| cells += &format!("{:>width$}", format.show(value)));
            if format.with_text {
                let text: String =
                    bytes.iter().map(|b| if matches!(b, b' '..=b'~') { char::from(*b) } else { '.' }).collect();
                cells = format!("{cells:0$}  >{text}<", width * self.row_length / format.size);
            }
            tool.println(&format!("{address}{cells}"));
            address = " ".repeat(address.len());
        }
    }
}

pub async fn od(tool: &mut Tool<'_>) -> Outcome {
    let arguments = tool.arguments(SPEC)?;
    let mut formats = Vec::new();
    for (key, value) in &arguments.options {
        let shorthands = [("b", "o1"), ("c", "c"), ("d", "u2"), ("o", "o2"), ("x", "x2"), ("t", *value)];
        if let Some((_, text)) = shorthands.iter().find(|(known, _)| known == key) {
            formats.push(Format::parse(text).ok_or(format!("invalid type string '{text}'"))?);
        }
    }
    formats.extend(Format::parse("o2").filter(|_| formats.is_empty()));
    let amount = |key| {
        arguments.value(key).map(|text| size(text).ok_or(format!("invalid -{key} argument '{text}'"))).transpose()
    };
    let (mut skipped, mut left) = (amount("j")?.unwrap_or(0), amount("N")?.unwrap_or(u64::MAX));
    let row_length = usize::from(arguments.number::<u8>("w")?.unwrap_or(16).max(1));
    let (radix, previous) = (arguments.value("A").unwrap_or("o"), (!arguments.has("v")).then(Default::default));
    let mut dump = Dump { formats, radix, row_length, offset: skipped, previous };
    let mut held = Vec::new();
    let mut take = |tool: &mut Tool, chunk: &[u8]| {
        let start = skipped.min(chunk.len() as u64);
        let length = left.min(chunk.len() as u64 - start);
        (skipped, left) = (skipped - start, left - length);
        held.extend_from_slice(&chunk[start as usize..][..length as usize]);
        held.chunks_exact(row_length).for_each(|row| dump.row(tool, row));
        held.drain(..held.len() - held.len() % row_length);
        if left == 0 { Err(Failure::Status(0)) } else { Ok(()) }
    };
    match tool.each_chunk(arguments.inputs(), &mut take).await {
        Ok(()) | Err(Failure::Status(0)) => {}
        failure => return failure,
    }
    held.chunks(row_length).for_each(|row| dump.row(tool, row));
    if radix != "n" {
        tool.println(&dump.address());
    }
    Ok(())
}
