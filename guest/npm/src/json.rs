//! JSON files that keep their layout, and the order in which npm sorts keys.

use std::cmp::Ordering;

use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use crate::error::{Error, Result};
use crate::files;

pub type Object = serde_json::Map<String, Value>;

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// `None` if everything is on one line.
    pub indent: Option<String>,
    crlf: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Self { indent: Some("  ".into()), crlf: false }
    }
}

impl Layout {
    fn of(text: &str) -> Self {
        let inside = text.trim_start().strip_prefix('{').unwrap_or_default();
        let (gap, rest) = inside.split_at(inside.len() - inside.trim_start().len());
        let indent = if rest.starts_with('}') { Some("  ") } else { gap.rsplit_once('\n').map(|(_, indent)| indent) };
        Self { indent: indent.map(Into::into), crlf: gap.contains('\r') || text.ends_with("\r\n") }
    }

    pub fn print(&self, value: &impl Serialize) -> String {
        let mut bytes = Vec::new();
        match &self.indent {
            Some(indent) => {
                let formatter = PrettyFormatter::with_indent(indent.as_bytes());
                value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter))
            }
            None => serde_json::to_writer(&mut bytes, value),
        }
        .expect("JSON values have string keys");
        bytes.push(b'\n');
        let text = String::from_utf8(bytes).expect("JSON is UTF-8");
        if self.crlf { text.replace('\n', "\r\n") } else { text }
    }
}

pub fn pretty(value: &impl Serialize) -> String {
    Layout::default().print(value)
}

/// A file that holds one object.
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub fields: Object,
    pub layout: Layout,
}

impl Document {
    pub fn parse(text: &str, path: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let fields = serde_json::from_str(text)
            .map_err(|cause| Error::new("EJSONPARSE", format!("{path} is not a valid JSON object: {cause}")))?;
        Ok(Self { fields, layout: Layout::of(text) })
    }

    pub fn read(path: &str) -> Result<Option<Self>> {
        files::read_text(path)?.map(|text| Self::parse(&text, path)).transpose()
    }

    /// The `package.json` of a folder.
    pub fn manifest(folder: &str) -> Result<Option<Self>> {
        Self::read(&format!("{folder}/package.json"))
    }

    pub fn required_manifest(folder: &str) -> Result<Self> {
        Self::manifest(folder)?.ok_or_else(|| {
            Error::system(sys::Errno::Enoent, "open", &format!("{folder}/package.json"))
                .with_line("Run this in a project's folder, or start one with `npm init -y`.")
        })
    }

    pub fn write(&self, path: &str) -> Result<()> {
        files::write_whole(path, self.layout.print(&self.fields).as_bytes())
    }
}

pub fn text<'a>(object: &'a Object, key: &str) -> Option<&'a str> {
    object.get(key)?.as_str()
}

/// The entries of an object whose values are strings.
pub fn pairs(value: Option<&Value>) -> impl Iterator<Item = (&str, &str)> {
    let entries = value.and_then(Value::as_object).into_iter().flatten();
    entries.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
}

/// The strings of a list. A lone string counts as a list of one.
pub fn strings(value: Option<&Value>) -> impl Iterator<Item = &str> {
    let items = value.map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    items.into_iter().flatten().filter_map(Value::as_str)
}

/// English dictionary order, as `localeCompare` has it for ASCII: punctuation, digits, then letters
/// of either case. The order of a lockfile and the shape of a tree both depend on it.
pub fn collate(a: &str, b: &str) -> Ordering {
    const PUNCTUATION: &[u8] = b" _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    let rank = |byte: u8| match byte.is_ascii_alphanumeric() {
        true => 64 + byte.to_ascii_lowercase() as usize,
        false => PUNCTUATION.iter().position(|&mark| mark == byte).unwrap_or(64 + byte as usize),
    };
    let difference = a.bytes().zip(b.bytes()).find(|(a, b)| !a.eq_ignore_ascii_case(b));
    difference.map_or(a.len().cmp(&b.len()), |(a, b)| rank(a).cmp(&rank(b))).then_with(|| b.cmp(a))
}

pub fn sort_keys(object: &mut Object, order: impl Fn(&(String, Value), &(String, Value)) -> Ordering) {
    let mut entries: Vec<_> = std::mem::take(object).into_iter().collect();
    entries.sort_by(order);
    object.extend(entries);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_document_keeps_its_layout() {
        for text in ["{\n\t\"b\": 1,\n\t\"a\": {\n\t\t\"c\": []\n\t}\n}\n", "{\r\n    \"a\": 1\r\n}\r\n", "{\"a\":1}\n"]
        {
            let document = Document::parse(&format!("\u{feff}{text}"), "x").unwrap();
            assert_eq!(document.layout.print(&document.fields), text);
        }
    }

    #[test]
    fn keys_sort_as_in_english() {
        let sorted = ["@a/b", "a", "a_b", "a-b", "a.b", "a/b", "a1", "ab", "aB", "JSONStream", "z"];
        let mut keys = sorted;
        keys.reverse();
        keys.sort_by(|a, b| collate(a, b));
        assert_eq!(keys, sorted);
    }
}
