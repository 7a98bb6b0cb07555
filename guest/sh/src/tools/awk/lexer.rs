//! Cuts a program into tokens.

use syntax::escapes::unescape;
use syntax::text::name_length;

use crate::tools::format::leading_number;

/// Longer ones come first.
const SYMBOLS: &str =
    "+= -= *= /= %= ^= == != <= >= ++ -- && || >> !~ ** { } ( ) [ ] ; , + - * / % ^ ! < > | ? : ~ $ =";
const KEYWORDS: &str =
    "BEGIN END break continue delete do else exit for function getline if in next nextfile print printf return while";
const BUILTINS: &str = "atan2 close cos exp fflush gsub index int length log match rand sin split sprintf sqrt srand sub \
    substr system tolower toupper";

#[derive(Clone, PartialEq)]
pub enum Token<'a> {
    /// An operator, a keyword or a line break.
    Fixed(&'static str),
    Builtin(&'static str),
    Name(&'a str),
    /// A name directly before `(`.
    Call(&'a str),
    Number(f64),
    Text(String),
    Regex(&'a str),
    End,
}

/// How far it is to the `closer` that no backslash, nor a regular expression's brackets, hides.
fn length_until(text: &str, closer: u8) -> Option<usize> {
    let (mut escaped, mut bracket) = (false, None);
    text.bytes().take_while(|byte| *byte != b'\n').enumerate().position(|(at, byte)| {
        let hidden = std::mem::take(&mut escaped);
        match (byte, bracket) {
            _ if hidden => {}
            (b'\\', _) => escaped = true,
            (b'[', None) if closer == b'/' => bracket = Some(at + 1 + usize::from(text[at..].starts_with("[^"))),
            (b']', Some(first)) if at > first => bracket = None,
            (_, None) => return byte == closer,
            _ => {}
        }
        false
    })
}

/// Each token with its line.
pub fn tokens(mut rest: &str) -> Result<Vec<(Token<'_>, u32)>, String> {
    let (mut all, mut line) = (Vec::<(Token, u32)>::new(), 1);
    while let Some(first) = rest.bytes().next() {
        let previous = all.last().map(|(token, _)| token);
        let after_operand = !matches!(previous, None | Some(Token::Fixed(_)))
            || matches!(previous, Some(Token::Fixed(")" | "]" | "++" | "--")));
        let continues = matches!(previous, Some(Token::Fixed("{" | "&&" | "||" | "," | "do" | "else" | "?" | ":")));
        let (token, length) = match first {
            b' ' | b'\t' | b'\r' => (None, 1),
            b'\\' if rest.starts_with("\\\n") => (None, 2),
            b'#' => (None, rest.find('\n').unwrap_or(rest.len())),
            b'\n' => ((!continues).then_some(Token::Fixed("\n")), 1),
            b'"' | b'/' if first == b'"' || !after_operand => {
                let length = length_until(&rest[1..], first)
                    .ok_or(format!("line {line}: runaway string or regular expression"))?;
                let text = &rest[1..=length];
                (Some(if first == b'"' { Token::Text(unescape(text)) } else { Token::Regex(text) }), length + 2)
            }
            b'0'..=b'9' | b'.' => match leading_number(rest.as_bytes(), true) {
                (_, 0) => return Err(format!("line {line}: unexpected character '.'")),
                (number, length) => (Some(Token::Number(number)), length),
            },
            _ if name_length(rest) > 0 => {
                let (name, after) = rest.split_at(name_length(rest));
                let among = |list: &'static str| list.split(' ').find(|known| *known == name);
                let own = if after.starts_with('(') { Token::Call(name) } else { Token::Name(name) };
                (
                    Some(among(KEYWORDS).map(Token::Fixed).or(among(BUILTINS).map(Token::Builtin)).unwrap_or(own)),
                    name.len(),
                )
            }
            _ => {
                let symbol = SYMBOLS.split(' ').find(|symbol| rest.starts_with(symbol));
                let symbol = symbol
                    .ok_or(format!("line {line}: unexpected character '{}'", &rest[..rest.ceil_char_boundary(1)]))?;
                (Some(Token::Fixed(if symbol == "**" { "^" } else { symbol })), symbol.len())
            }
        };
        all.extend(token.map(|token| (token, line)));
        line += u32::from(rest[..length].ends_with('\n'));
        rest = &rest[length..];
    }
    all.push((Token::End, line));
    Ok(all)
}
