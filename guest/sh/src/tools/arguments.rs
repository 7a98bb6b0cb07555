//! Command lines, as `getopt_long` reads them.
//!
//! A spec lists options between spaces, each as its names joined by `|`, and is asked about by the
//! first name. A final `:` means that it takes a value, and `?` that one may be attached. `#` stands
//! for a number given as an option, as in `head -5`.

use std::str::FromStr;

use super::{Failure, Outcome};

pub struct Arguments<'a> {
    /// In the order given. An option without a value has an empty one.
    pub options: Vec<(&'static str, &'a str)>,
    pub operands: Vec<&'a str>,
}

/// The first name of the option called `name`, and its `:` or `?`.
fn look_up(spec: &'static str, name: &str) -> Option<(&'static str, &'static str)> {
    spec.split_ascii_whitespace().find_map(|entry| {
        let names = entry.trim_end_matches([':', '?']);
        names.split('|').find(|known| *known == name)?;
        Some((names.split('|').next()?, &entry[names.len()..]))
    })
}

pub fn help(utility: &str, spec: &str) -> String {
    let mut text =
        format!("Usage: {utility} [OPTION]... [OPERAND]...\nThese options work as they do in GNU {utility}:\n");
    for entry in spec.split_ascii_whitespace() {
        let dashed = |name: &str| format!("{}{}", if name.len() > 1 { "--" } else { "-" }, name.replace('#', "NUMBER"));
        let names: Vec<_> = entry.split('|').map(dashed).collect();
        text += &format!("  {}\n", names.join(", ").replace(':', " VALUE").replace('?', "[=VALUE]"));
    }
    text
}

impl<'a> Arguments<'a> {
    /// With `leading`, the first operand ends the options.
    pub fn parse(args: &'a [String], spec: &'static str, leading: bool) -> Result<Arguments<'a>, String> {
        let mut parsed = Arguments { options: Vec::new(), operands: Vec::new() };
        let mut args = args.iter().map(String::as_str);
        while let Some(argument) = args.next() {
            if argument == "--" {
                break;
            } else if let Some(long) = argument.strip_prefix("--") {
                parsed.options.push(long_option(long, spec, &mut args)?);
            } else if argument.len() > 1 && argument.starts_with('-') {
                parsed.short_options(&argument[1..], spec, &mut args)?;
            } else {
                parsed.operands.push(argument);
                if leading {
                    break;
                }
            }
        }
        parsed.operands.extend(args);
        Ok(parsed)
    }

    fn short_options(
        &mut self,
        mut rest: &'a str,
        spec: &'static str,
        args: &mut dyn Iterator<Item = &'a str>,
    ) -> Result<(), String> {
        while !rest.is_empty() {
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            if digits > 0 && spec.contains('#') {
                self.options.push((look_up(spec, "#").map_or("#", |(key, _)| key), &rest[..digits]));
                rest = &rest[digits..];
                continue;
            }
            let letter;
            (letter, rest) = rest.split_at(rest.ceil_char_boundary(1));
            let (key, takes) = look_up(spec, letter).ok_or_else(|| format!("invalid option -- '{letter}'"))?;
            let value = match takes {
                "" => "",
                ":" if rest.is_empty() => {
                    args.next().ok_or_else(|| format!("option requires an argument -- '{letter}'"))?
                }
                _ => std::mem::take(&mut rest),
            };
            self.options.push((key, value));
        }
        Ok(())
    }

    pub fn has(&self, key: &str) -> bool {
        self.value(key).is_some()
    }

    pub fn values(&self, key: &str) -> impl DoubleEndedIterator<Item = &'a str> {
        self.options.iter().filter(move |(known, _)| *known == key).map(|(_, value)| *value)
    }

    pub fn value(&self, key: &str) -> Option<&'a str> {
        self.values(key).next_back()
    }

    /// Which of several options that override each other counts.
    pub fn last_of(&self, keys: &[&str]) -> Option<&'static str> {
        self.options.iter().map(|(key, _)| *key).rfind(|key| keys.contains(key))
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Result<Option<T>, String> {
        self.value(key).map(|text| text.trim().parse().map_err(|_| format!("invalid number: '{text}'"))).transpose()
    }

    /// The operands, of which there must be one.
    pub fn required(&self) -> Outcome<&[&'a str]> {
        if self.operands.is_empty() { Err(Failure::Usage("missing operand".into())) } else { Ok(&self.operands) }
    }

    pub fn at_most(&self, count: usize) -> Outcome {
        self.operands.get(count).map_or(Ok(()), |extra| Err(Failure::Usage(format!("extra operand '{extra}'"))))
    }

    /// The two operands of a utility that compares.
    pub fn pair(&self) -> Outcome<[&'a str; 2]> {
        self.at_most(2)?;
        let given = self.required()?;
        given.try_into().map_err(|_| Failure::Usage(format!("missing operand after '{}'", given[0])))
    }

    /// The files to read: standard input if none is named.
    pub fn inputs(&self) -> &[&'a str] {
        if self.operands.is_empty() { &["-"] } else { &self.operands }
    }

    /// What ends a line, given `-z`.
    pub fn terminator(&self) -> u8 {
        if self.has("z") { 0 } else { b'\n' }
    }
}

fn long_option<'a>(
    text: &'a str,
    spec: &'static str,
    args: &mut dyn Iterator<Item = &'a str>,
) -> Result<(&'static str, &'a str), String> {
    let (name, attached) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
    let (key, takes) =
        look_up(spec, name).filter(|_| name.len() > 1).ok_or_else(|| format!("unrecognized option '--{text}'"))?;
    match (takes, attached) {
        ("", Some(_)) => Err(format!("option '--{name}' doesn't allow an argument")),
        (":", None) => Ok((key, args.next().ok_or_else(|| format!("option '--{name}' requires an argument"))?)),
        _ => Ok((key, attached.unwrap_or_default())),
    }
}

/// A count such as `512`, `4K` or `1MB`.
pub fn size(text: &str) -> Option<u64> {
    let (digits, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let factor = match unit.as_bytes() {
        [] => 1,
        [b'b'] => 512,
        [prefix, suffix @ ..] => {
            let power = b"KMGT".iter().position(|known| *known == prefix.to_ascii_uppercase())? as u32 + 1;
            match suffix {
                b"" | b"iB" => 1024u64.pow(power),
                b"B" => 1000u64.pow(power),
                _ => return None,
            }
        }
    };
    digits.parse::<u64>().ok()?.checked_mul(factor)
}
