//! `sort`

use std::borrow::Cow;
use std::cmp::Ordering;

use syntax::text::encode;

use super::format::leading_number;
use super::input::{chomp, lines};
use super::tool::Explain;
use super::{Failure, Outcome, Tool};

const SPEC: &str = "b|ignore-leading-blanks c|check C d|dictionary-order f|ignore-case g|general-numeric-sort \
    h|human-numeric-sort k|key: m|merge n|numeric-sort o|output: r|reverse R|random-sort s|stable S|buffer-size: \
    t|field-separator: T|temporary-directory: u|unique V|version-sort z|zero-terminated";
const MODIFIERS: &str = "bdfghnrRV";

/// A field and a character in it, both counted from 1. Character 0 is the end of the field.
type Position = (usize, usize);

struct Key {
    start: Position,
    end: Option<Position>,
    modifiers: String,
    reverse: bool,
}

/// What is compared, worked out once for each line.
#[derive(PartialEq, PartialOrd)]
enum Rank<'a> {
    Text(Cow<'a, [u8]>),
    /// With the digits before the point, which tell apart what a float cannot.
    Number(f64, i64),
    /// Runs of text and of digits in turn.
    Version(Vec<(Vec<i16>, u128)>),
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn after_blanks(line: &[u8], from: usize) -> usize {
    from + line[from..].iter().take_while(|byte| is_blank(byte)).count()
}

/// Where the first `count` fields end. Without a separator, a field starts with its blanks.
pub fn skip_fields(line: &[u8], count: usize, separator: Option<u8>) -> usize {
    let mut at = 0;
    for field in 0..count.min(line.len() + 1) {
        at = if separator.is_some() { (at + usize::from(field > 0)).min(line.len()) } else { after_blanks(line, at) };
        at += line[at..].iter().take_while(|byte| separator.map_or(!is_blank(byte), |end| **byte != end)).count();
    }
    at
}

pub fn version(mut text: &[u8]) -> Vec<(Vec<i16>, u128)> {
    // `~` sorts before the end of the text, and letters before all else.
    let weight = |byte: &u8| {
        if *byte == b'~' { -1 } else { i16::from(*byte) + if byte.is_ascii_alphabetic() { 0 } else { 256 } }
    };
    let mut runs = Vec::new();
    loop {
        let (letters, rest) = text.split_at(text.iter().take_while(|byte| !byte.is_ascii_digit()).count());
        let (digits, rest) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let number =
            digits.iter().fold(0u128, |value, digit| value.saturating_mul(10).saturating_add((digit - b'0').into()));
        runs.push((letters.iter().map(weight).chain([0]).collect(), number));
        if std::mem::replace(&mut text, rest).is_empty() {
            return runs;
        }
    }
}

impl Key {
    fn new(start: Position, end: Option<Position>, modifiers: String) -> Key {
        Key { start, end, reverse: modifiers.contains('r'), modifiers }
    }

    fn parse(text: &str, global: &str) -> Option<Key> {
        let own: String = text.chars().filter(|c| MODIFIERS.contains(*c)).collect();
        let position = |text: &str, character| {
            let text = text.trim_end_matches(|c| MODIFIERS.contains(c));
            let (field, character) = text.split_once('.').unwrap_or((text, character));
            field.parse().ok().filter(|field| *field > 0).zip(character.parse().ok())
        };
        let (start, end) = match text.split_once(',') {
            Some((start, end)) => (start, Some(position(end, "0")?)),
            None => (text, None),
        };
        Some(Key::new(position(start, "1")?, end, if own.is_empty() { global.to_owned() } else { own }))
    }

    fn rank<'a>(&self, line: &'a [u8], separator: Option<u8>, salt: u64) -> Rank<'a> {
        let has = |modifier| self.modifiers.as_bytes().contains(&modifier);
        let field_start = |field: usize| {
            let at = (skip_fields(line, field - 1, separator) + usize::from(separator.is_some() && field > 1))
                .min(line.len());
            if has(b'b') { after_blanks(line, at) } else { at }
        };
        let start = field_start(self.start.0).saturating_add(self.start.1.saturating_sub(1)).min(line.len());
        let end = match self.end {
            None => line.len(),
            Some((field, 0)) => skip_fields(line, field, separator),
            Some((field, character)) => field_start(field).saturating_add(character),
        };
        let mut text = Cow::Borrowed(&line[start..end.clamp(start, line.len())]);
        if has(b'n') || has(b'g') || has(b'h') {
            let (value, length) = leading_number(&text, has(b'g'));
            let unit = text
                .get(length)
                .and_then(|unit| b"KMGTPE".iter().position(|known| *known == unit.to_ascii_uppercase()));
            let exact = || str::from_utf8(text[..length].trim_ascii()).ok()?.parse().ok();
            return match unit.filter(|_| has(b'h')) {
                Some(power) => Rank::Number(value * 1024f64.powi(power as i32 + 1), 0),
                None => Rank::Number(value, if value.abs() > 1e15 { exact().unwrap_or(0) } else { 0 }),
            };
        }
        if has(b'd') {
            text.to_mut().retain(|byte| byte.is_ascii_alphanumeric() || is_blank(byte));
        }
        if has(b'f') {
            text.to_mut().make_ascii_uppercase();
        }
        match () {
            () if has(b'R') => {
                use std::hash::BuildHasher;
                Rank::Number(
                    0.0,
                    std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new().hash_one((salt, text)) as i64,
                )
            }
            () if has(b'V') => Rank::Version(version(&text)),
            () => Rank::Text(text),
        }
    }
}

pub async fn sort(tool: &mut Tool<'_>) -> Outcome {
    let arguments = tool.arguments(SPEC)?;
    let global: String = arguments.options.iter().map(|(key, _)| *key).filter(|key| MODIFIERS.contains(key)).collect();
    let keys = arguments
        .values("k")
        .map(|text| Key::parse(text, &global).ok_or(format!("invalid field specification '{text}'")));
    let mut keys = keys.collect::<Result<Vec<_>, _>>()?;
    if keys.is_empty() && global.contains(|modifier| modifier != 'r') {
        keys.push(Key::new((1, 1), None, global));
    }
    let separator = match arguments.value("t").map(encode).as_deref() {
        None => None,
        Some([byte]) => Some(*byte),
        Some(br"\0") => Some(0),
        Some(_) => return Err("the separator must be a single character".into()),
    };
    let end = arguments.terminator();
    let mut contents = Vec::new();
    for name in arguments.inputs() {
        contents.push(tool.read_all(name).await?);
    }
    let mut all: Vec<(&[u8], usize)> =
        contents.iter().flat_map(|bytes| lines(bytes, end)).map(|line| chomp(line, end)).zip(0..).collect();
    let salt = if keys.iter().any(|key| key.modifiers.contains('R')) { sys::random::u64() } else { 0 };
    let ranks: Vec<Rank> =
        all.iter().flat_map(|(line, _)| keys.iter().map(|key| key.rank(line, separator, salt))).collect();
    let (unique, reverse) = (arguments.has("u"), arguments.has("r"));
    let by_whole_line = keys.is_empty() || !(unique || arguments.has("s"));
    let directed = |ordering: Ordering, reverse| if reverse { ordering.reverse() } else { ordering };
    let compare = |a: &(&[u8], usize), b: &(&[u8], usize)| {
        for (at, key) in keys.iter().enumerate() {
            let (left, right) = (&ranks[a.1 * keys.len() + at], &ranks[b.1 * keys.len() + at]);
            if let Some(ordering @ (Ordering::Less | Ordering::Greater)) = left.partial_cmp(right) {
                return directed(ordering, key.reverse);
            }
        }
        if by_whole_line { directed(a.0.cmp(b.0), reverse) } else { Ordering::Equal }
    };
    if arguments.has("c") || arguments.has("C") {
        let most = if unique { Ordering::Less } else { Ordering::Equal };
        let Some([_, (line, at)]) = all.windows(2).find(|pair| compare(&pair[0], &pair[1]) > most) else {
            return Ok(());
        };
        if arguments.has("c") {
            tool.note(format!("{}:{}: disorder: {}", arguments.inputs()[0], at + 1, syntax::text::decode(line)));
        }
        return Err(Failure::Status(1));
    }
    all.sort_by(compare);
    all.dedup_by(|a, b| unique && compare(a, b).is_eq());
    let mut sorted = Vec::with_capacity(contents.iter().map(|bytes| bytes.len() + 1).sum());
    for (line, _) in all {
        sorted.extend_from_slice(line);
        sorted.push(end);
    }
    match arguments.value("o") {
        Some(name) => Ok(tool.create(name, false).about(name)?.write(&sorted).await.about(name)?),
        None => tool.write(&sorted).await,
    }
}
