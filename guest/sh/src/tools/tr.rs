//! `tr`, on bytes.

use syntax::escapes::{self, Dialect};
use syntax::pattern::class;
use syntax::text::encode;

use super::{Failure, Outcome, Tool};

fn next_byte(text: &mut &[u8]) -> Option<u8> {
    let byte = *text.split_off_first()?;
    if byte != b'\\' {
        return Some(byte);
    }
    let mut meant = Vec::new();
    match escapes::one(text, Dialect::C, &mut meant) {
        0 => Some(text.split_off_first().copied().unwrap_or(byte)),
        length => text.split_off(..length).and(meant.first().copied()),
    }
}

/// The bytes that `set` lists. `[c*]` stands for as many as bring it to `length`.
fn expand(set: &str, length: usize) -> Result<Vec<u8>, String> {
    let mut rest = &*encode(set);
    let mut bytes = Vec::new();
    loop {
        let bracketed = rest.strip_prefix(b"[").and_then(|inside| Some(&inside[..memchr::memchr(b']', inside)?]));
        let listed: Option<Vec<u8>> = match bracketed {
            Some([b':', name @ .., b':']) => {
                let name = String::from_utf8_lossy(name);
                let holds = class(&name).ok_or(format!("invalid character class '{name}'"))?;
                Some((0..128).filter(|byte| holds(char::from(*byte))).collect())
            }
            Some([b'=', byte, b'=']) => Some(vec![*byte]),
            Some(mut repeat) => next_byte(&mut repeat).and_then(|byte| {
                let count = str::from_utf8(repeat.strip_prefix(b"*")?).ok()?;
                let count = if count.is_empty() {
                    length.saturating_sub(bytes.len())
                } else {
                    count.parse::<u16>().ok()?.into()
                };
                Some(vec![byte; count])
            }),
            None => None,
        };
        if let Some((listed, inside)) = listed.zip(bracketed) {
            bytes.extend(listed);
            rest = &rest[inside.len() + 2..];
            continue;
        }
        let Some(low) = next_byte(&mut rest) else { return Ok(bytes) };
        let high = match rest {
            [b'-', _, ..] => rest.split_off_first().and_then(|_| next_byte(&mut rest)).unwrap_or(low),
            _ => low,
        };
        if high < low {
            return Err(format!(
                "range-endpoints of '{}-{}' are in reverse collating sequence order",
                low as char, high as char
            ));
        }
        bytes.extend(low..=high);
    }
}

pub async fn tr(tool: &mut Tool<'_>) -> Outcome {
    let arguments = tool.leading_arguments("c|C|complement d|delete s|squeeze-repeats t|truncate-set1")?;
    let (deletes, squeezes) = (arguments.has("d"), arguments.has("s"));
    arguments.at_most(if deletes && !squeezes { 1 } else { 2 })?;
    let sets = arguments.required()?;
    if sets.len() == 1 && deletes == squeezes {
        return Err(Failure::Usage(format!("missing operand after '{}'", sets[0])));
    }
    let mut first = expand(sets[0], 0)?;
    if arguments.has("c") {
        first = (0..=255).filter(|byte| !first.contains(byte)).collect();
    }
    let second = sets.get(1).map(|set| expand(set, first.len())).transpose()?;
    let mut table: [Option<u8>; 256] = std::array::from_fn(|byte| Some(byte as u8));
    for (at, byte) in first.iter().enumerate() {
        table[usize::from(*byte)] = match &second {
            _ if deletes => None,
            Some(second) if arguments.has("t") => Some(*second.get(at).unwrap_or(byte)),
            Some(second) => {
                Some(*second.get(at).or(second.last()).ok_or("when not truncating set1, string2 must be non-empty")?)
            }
            None => Some(*byte),
        };
    }
    let squeezed: [bool; 256] =
        std::array::from_fn(|byte| squeezes && second.as_ref().unwrap_or(&first).contains(&(byte as u8)));
    let mut previous = None;
    let mut translate = |tool: &mut Tool, chunk: &[u8]| {
        let mapped = chunk.iter().filter_map(|byte| table[usize::from(*byte)]);
        tool.out.extend(mapped.filter(|byte| previous.replace(*byte) != Some(*byte) || !squeezed[usize::from(*byte)]));
        Ok(())
    };
    tool.each_chunk(&["-"], &mut translate).await
}
