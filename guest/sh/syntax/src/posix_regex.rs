//! Rewrites POSIX regular expressions, with GNU's additions, in the syntax of Rust's engines.

#[derive(Clone, Copy, PartialEq)]
pub enum Flavor {
    Fixed,
    Basic,
    Extended,
    /// Extended, with backslash escapes inside brackets too, as `awk` has them.
    Escaped,
    Perl,
}

fn push_literal(c: char, out: &mut String) {
    if "\\.+*?()|[]{}^$#&-~".contains(c) {
        out.push('\\');
    }
    out.push(c);
}

fn control(c: char) -> Option<char> {
    "n\nt\tr\rf\x0cv\x0ba\x07".as_bytes().chunks(2).find(|pair| char::from(pair[0]) == c).map(|pair| pair[1].into())
}

/// Copies the bracket expression that follows a `[`, and returns what is after it.
fn bracket<'a>(text: &'a str, flavor: Flavor, out: &mut String) -> Result<&'a str, &'static str> {
    let body = text.strip_prefix('^').unwrap_or(text);
    out.push_str(if body.len() < text.len() { "[^" } else { "[" });
    let mut chars = body.chars();
    let mut in_range = true;
    loop {
        let rest = chars.as_str();
        if let Some((name, after)) = rest.strip_prefix("[:").and_then(|inside| inside.split_once(":]")) {
            crate::pattern::class(name).ok_or("Invalid character class name")?;
            match name {
                "alpha" => out.push_str(r"\p{Alphabetic}"),
                "alnum" => out.push_str(r"\p{Alphabetic}0-9"),
                "upper" => out.push_str(r"\p{Uppercase}"),
                "lower" => out.push_str(r"\p{Lowercase}"),
                "print" => out.push_str(r"\P{Cc}"),
                _ => out.extend(["[:", name, ":]"]),
            }
            (chars, in_range) = (after.chars(), true);
            continue;
        }
        match chars.next().ok_or("Unmatched [, [^, [:, [., or [=")? {
            ']' if rest.len() < body.len() => {
                out.push(']');
                return Ok(chars.as_str());
            }
            '-' if !in_range && !rest.starts_with("-]") => {
                out.push('-');
                in_range = true;
                continue;
            }
            '\\' if flavor == Flavor::Escaped => {
                let c = chars.next().unwrap_or('\\');
                push_literal(control(c).unwrap_or(c), out);
            }
            c => push_literal(c, out),
        }
        in_range = false;
    }
}

/// The bounds that follow a `{`, and the text after `closer`.
fn interval<'a>(text: &'a str, closer: &str) -> Option<(String, &'a str)> {
    let length = text.bytes().take_while(|b| b.is_ascii_digit() || *b == b',').count();
    let (bounds, rest) = (&text[..length], text[length..].strip_prefix(closer)?);
    let zero = if bounds.starts_with(',') { "0" } else { "" };
    (length > 0 && bounds.matches(',').count() < 2).then(|| (format!("{{{zero}{bounds}}}"), rest))
}

pub fn translate(pattern: &str, flavor: Flavor) -> Result<String, &'static str> {
    let mut out = String::new();
    match flavor {
        Flavor::Perl => return Ok(pattern.to_owned()),
        Flavor::Fixed => {
            pattern.chars().for_each(|c| push_literal(c, &mut out));
            return Ok(out);
        }
        _ => {}
    }
    let basic = flavor == Flavor::Basic;
    let mut groups = Vec::new();
    // Where the thing that a `*` would repeat starts, and whether it is repeated already.
    let mut atom: Option<(usize, bool)> = None;
    let mut chars = pattern.chars();
    while let Some(first) = chars.next() {
        let escaped = first == '\\';
        let c = if escaped { chars.next().ok_or("Trailing backslash")? } else { first };
        let (start, rest) = (out.len(), chars.as_str());
        // A backslash gives these their meaning in a basic expression, and takes it in an extended one.
        let special = if "(){|+?".contains(c) { escaped == basic } else { !escaped };
        let repeat = match c {
            '*' | '+' | '?' if special => Some((c.to_string(), rest)),
            '{' if special => match interval(rest, if basic { "\\}" } else { "}" }) {
                None if basic => return Err("Unmatched \\{"),
                found => found,
            },
            _ => None,
        };
        if let (Some((repeat, after)), Some((from, repeated))) = (repeat, atom) {
            if repeated {
                out.insert_str(from, "(?:");
                out.push(')');
            }
            out.push_str(&repeat);
            (chars, atom) = (after.chars(), Some((from, true)));
            continue;
        }
        let at_start = atom.take().is_none();
        match c {
            '(' | '|' if special => {
                groups.extend((c == '(').then_some(start));
                out.push(c);
                continue;
            }
            ')' if special && (basic || !groups.is_empty()) => {
                atom = Some((groups.pop().ok_or("Unmatched ) or \\)")?, false));
                out.push(c);
                continue;
            }
            '^' if special && (at_start || !basic) => {
                out.push(c);
                continue;
            }
            '$' if special && (!basic || rest.is_empty() || rest.starts_with("\\)") || rest.starts_with("\\|")) => {
                out.push(c);
                continue;
            }
            '<' | '>' | 'b' | 'B' | '`' | '\'' if escaped => {
                out.push('\\');
                out.push(if c == '`' {
                    'A'
                } else if c == '\'' {
                    'z'
                } else {
                    c
                });
                continue;
            }
            '.' if special => out.push(c),
            '[' if special => chars = bracket(rest, flavor, &mut out)?.chars(),
            'w' | 'W' | 's' | 'S' if escaped => out.extend(['\\', c]),
            '1'..='9' if escaped => out.push_str(&format!("(?:\\{c})")),
            'x' if escaped && rest.get(..2).is_some_and(|hex| hex.bytes().all(|b| b.is_ascii_hexdigit())) => {
                out.extend(["\\x", &rest[..2]]);
                chars = rest[2..].chars();
            }
            _ => push_literal(control(c).filter(|_| escaped).unwrap_or(c), &mut out),
        }
        atom = Some((start, false));
    }
    if groups.is_empty() { Ok(out) } else { Err("Unmatched ( or \\(") }
}
