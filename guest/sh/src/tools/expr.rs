//! `expr`

use syntax::MAX_NESTING;
use syntax::posix_regex::Flavor;
use syntax::text::{decode, encode};

use super::regex::Regex;
use super::{Outcome, Tool};

/// From the loosest to the tightest.
const LEVELS: [&[&str]; 6] =
    [&["|"], &["&"], &["=", "==", "!=", "<", "<=", ">", ">="], &["+", "-"], &["*", "/", "%"], &[":"]];

type Evaluated = Result<String, String>;

fn is_true(value: &str) -> bool {
    !value.is_empty() && value.parse() != Ok(0i128)
}

fn integer(text: &str) -> Result<i128, &'static str> {
    text.parse().map_err(|_| "non-integer argument")
}

fn matched(text: &str, pattern: &str) -> Evaluated {
    let regex = Regex::cached(&format!("^{}", pattern.strip_prefix('^').unwrap_or(pattern)), Flavor::Basic, false)?;
    let text = encode(text);
    let groups = regex.groups(&text, 0)?.unwrap_or_default();
    let group = |at: usize| decode(&text[groups.get(at).cloned().flatten().unwrap_or_default()]);
    Ok(if regex.group_count() > 0 { group(1).into_owned() } else { group(0).chars().count().to_string() })
}

fn apply(left: String, operator: &str, right: String) -> Evaluated {
    let ordering = integer(&left).and_then(|left| Ok(left.cmp(&integer(&right)?))).unwrap_or(left.cmp(&right));
    let arithmetic = |apply: fn(i128, i128) -> Option<i128>| match (integer(&left)?, integer(&right)?) {
        (_, 0) if matches!(operator, "/" | "%") => Err("division by zero"),
        (left, right) => apply(left, right).ok_or("result is too large"),
    };
    let number = match operator {
        "|" => return Ok([left, right].into_iter().find(|value| is_true(value)).unwrap_or("0".into())),
        "&" => return Ok(if is_true(&left) && is_true(&right) { left } else { "0".into() }),
        ":" => return matched(&left, &right),
        "+" => arithmetic(i128::checked_add)?,
        "-" => arithmetic(i128::checked_sub)?,
        "*" => arithmetic(i128::checked_mul)?,
        "/" => arithmetic(i128::checked_div)?,
        "%" => arithmetic(i128::checked_rem)?,
        "=" | "==" => ordering.is_eq().into(),
        "!=" => ordering.is_ne().into(),
        "<" => ordering.is_lt().into(),
        "<=" => ordering.is_le().into(),
        ">" => ordering.is_gt().into(),
        _ => ordering.is_ge().into(),
    };
    Ok(number.to_string())
}

fn binary(words: &mut &[String], level: usize, depth: u32) -> Evaluated {
    let Some(operators) = LEVELS.get(level) else { return primary(words, depth) };
    let mut left = binary(words, level + 1, depth)?;
    while let Some(operator) = words.first().filter(|word| operators.contains(&word.as_str())) {
        *words = &words[1..];
        left = apply(left, operator, binary(words, level + 1, depth)?)?;
    }
    Ok(left)
}

fn primary(words: &mut &[String], depth: u32) -> Evaluated {
    let word = words.split_off_first().ok_or("syntax error: missing argument")?;
    if depth > MAX_NESTING {
        return Err("nested too deeply".into());
    }
    let mut operand = || primary(words, depth + 1);
    match word.as_str() {
        "length" => Ok(operand()?.chars().count().to_string()),
        "match" => matched(&operand()?, &operand()?),
        "index" => {
            let (text, wanted) = (operand()?, operand()?);
            Ok(text.chars().position(|c| wanted.contains(c)).map_or(0, |at| at + 1).to_string())
        }
        "substr" => {
            let (text, start, length) = (operand()?, operand()?.parse::<usize>(), operand()?.parse());
            Ok(text.chars().skip(start.unwrap_or(0).wrapping_sub(1)).take(length.unwrap_or(0)).collect())
        }
        "(" => {
            let value = binary(words, 0, depth + 1)?;
            words
                .split_off_first()
                .filter(|word| *word == ")")
                .map(|_| value)
                .ok_or("syntax error: expecting ')'".into())
        }
        _ => Ok(word.clone()),
    }
}

pub fn expr(tool: &mut Tool) -> Outcome {
    let mut words = &tool.args[usize::from(tool.args.first().is_some_and(|first| first == "--"))..];
    let value = binary(&mut words, 0, 0)?;
    if let Some(extra) = words.first() {
        return Err(format!("syntax error: unexpected argument '{extra}'").into());
    }
    tool.println(&value);
    tool.status = u8::from(!is_true(&value));
    Ok(())
}
