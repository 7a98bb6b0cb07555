//! `$((...))`: C's integer expressions on 64 bits that wrap, evaluated as they are read.

use std::borrow::Cow;

use crate::MAX_NESTING;
use crate::text::name_length;

pub type Evaluated<T = i64> = Result<T, String>;

/// Where variables live. An `index` is the text between an element's brackets.
pub trait Scope {
    fn get(&mut self, name: &str, index: Option<&str>) -> Evaluated<Cow<'_, str>>;
    fn set(&mut self, name: &str, index: Option<&str>, value: i64) -> Evaluated<()>;
    /// Whether the elements of `name` are found by text rather than by number.
    fn is_associative(&self, name: &str) -> bool;
}

pub fn evaluate(text: &str, scope: &mut dyn Scope) -> Evaluated {
    Evaluator { rest: text, scope, depth: 0, live: true }.whole()
}

struct Evaluator<'a> {
    rest: &'a str,
    scope: &'a mut dyn Scope,
    depth: u32,
    /// False in the operand that `&&`, `||` or `?:` skips, which is read but has no effect.
    live: bool,
}

struct Place<'a> {
    name: &'a str,
    index: Option<String>,
}

/// The binary operator that `text` starts with, and how tightly it binds.
fn operator(text: &str) -> Option<(&str, u8)> {
    let (length, power) = match text.as_bytes() {
        [b'|', b'|', ..] => (2, 1),
        [b'&', b'&', ..] => (2, 2),
        [b'|', ..] => (1, 3),
        [b'^', ..] => (1, 4),
        [b'&', ..] => (1, 5),
        [b'=' | b'!', b'=', ..] => (2, 6),
        [b'<', b'<', ..] | [b'>', b'>', ..] => (2, 8),
        [b'<' | b'>', b'=', ..] => (2, 7),
        [b'<' | b'>', ..] => (1, 7),
        [b'+' | b'-', ..] => (1, 9),
        [b'*', b'*', ..] => (2, 11),
        [b'*' | b'/' | b'%', ..] => (1, 10),
        _ => return None,
    };
    Some((&text[..length], power))
}

fn number(token: &str) -> Option<i64> {
    let (radix, digits) = match token.split_once('#') {
        Some((radix, digits)) => (radix.parse().ok().filter(|radix| (2..=36).contains(radix))?, digits),
        None if token.starts_with("0x") || token.starts_with("0X") => (16, &token[2..]),
        None => (if token.starts_with('0') { 8 } else { 10 }, token),
    };
    let push = |value: i64, c: char| Some(value.wrapping_mul(radix.into()).wrapping_add(c.to_digit(radix)?.into()));
    digits.chars().try_fold(0, push).filter(|_| !digits.is_empty())
}

impl<'a> Evaluator<'a> {
    fn whole(&mut self) -> Evaluated {
        if self.rest.trim_ascii().is_empty() {
            return Ok(0);
        }
        let value = self.sequence()?;
        if self.rest.trim_ascii().is_empty() { Ok(value) } else { Err("expecting an operator".into()) }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Evaluated<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("expecting '{token}'")) }
    }

    fn nested(&mut self, live: bool, rule: impl FnOnce(&mut Self) -> Evaluated) -> Evaluated {
        if self.depth >= MAX_NESTING {
            return Err("nested too deeply".into());
        }
        let outer = self.live;
        (self.depth, self.live) = (self.depth + 1, outer && live);
        let value = rule(self);
        (self.depth, self.live) = (self.depth - 1, outer);
        value
    }

    fn inner(&mut self, text: &str) -> Evaluated {
        self.nested(true, |this| {
            Evaluator { rest: text, scope: this.scope, depth: this.depth, live: this.live }.whole()
        })
    }

    fn sequence(&mut self) -> Evaluated {
        loop {
            let value = self.choice()?;
            if !self.eat(",") {
                return Ok(value);
            }
        }
    }

    fn choice(&mut self) -> Evaluated {
        let condition = self.binary(1)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let yes = self.nested(condition != 0, Self::sequence)?;
        self.expect(":")?;
        let no = self.nested(condition == 0, Self::choice)?;
        Ok(if condition != 0 { yes } else { no })
    }

    fn binary(&mut self, weakest: u8) -> Evaluated {
        let mut left = self.unary()?;
        loop {
            self.rest = self.rest.trim_ascii_start();
            let Some((symbol, power)) = operator(self.rest).filter(|(_, power)| *power >= weakest) else {
                return Ok(left);
            };
            self.rest = &self.rest[symbol.len()..];
            let decided = symbol == "&&" && left == 0 || symbol == "||" && left != 0;
            let right = self.nested(!decided, |this| this.binary(power + u8::from(symbol != "**")))?;
            left = self.apply(symbol, left, right)?;
        }
    }

    fn apply(&self, symbol: &str, left: i64, right: i64) -> Evaluated {
        Ok(match symbol.as_bytes() {
            _ if !self.live => 0,
            b"+" => left.wrapping_add(right),
            b"-" => left.wrapping_sub(right),
            b"*" => left.wrapping_mul(right),
            b"/" | b"%" if right == 0 => return Err("division by zero".into()),
            b"/" => left.wrapping_div(right),
            b"%" => left.wrapping_rem(right),
            b"**" => left.wrapping_pow(right.try_into().map_err(|_| "exponent out of range")?),
            b"<<" => left.wrapping_shl(right as u32),
            b">>" => left.wrapping_shr(right as u32),
            b"&" => left & right,
            b"|" => left | right,
            b"^" => left ^ right,
            b"&&" => (left != 0 && right != 0).into(),
            b"||" => (left != 0 || right != 0).into(),
            b"==" => (left == right).into(),
            b"!=" => (left != right).into(),
            b"<" => (left < right).into(),
            b"<=" => (left <= right).into(),
            b">" => (left > right).into(),
            _ => (left >= right).into(),
        })
    }

    fn unary(&mut self) -> Evaluated {
        self.rest = self.rest.trim_ascii_start();
        if let Some(place) = self.place()? {
            return self.variable(&place);
        }
        let text = self.rest;
        match text.as_bytes() {
            [b'0'..=b'9', ..] => {
                let length = text.bytes().take_while(|b| b.is_ascii_alphanumeric() || *b == b'#').count();
                self.rest = &text[length..];
                number(&text[..length]).ok_or_else(|| format!("invalid number {}", &text[..length]))
            }
            [b'(', ..] => {
                self.rest = &text[1..];
                let value = self.nested(true, Self::sequence)?;
                self.expect(")").map(|()| value)
            }
            [sign @ (b'+' | b'-' | b'!' | b'~'), ..] => {
                if let Some(step) = self.step()
                    && let Some(place) = self.place()?
                {
                    let value = self.read(&place)?.wrapping_add(step);
                    return self.write(&place, value);
                }
                self.rest = &text[1..];
                let value = self.nested(true, Self::unary)?;
                Ok(match sign {
                    b'+' => value,
                    b'-' => value.wrapping_neg(),
                    b'!' => (value == 0).into(),
                    _ => !value,
                })
            }
            _ => Err("expecting a number or a name".into()),
        }
    }

    fn step(&mut self) -> Option<i64> {
        if self.eat("++") { Some(1) } else { self.eat("--").then_some(-1) }
    }

    fn place(&mut self) -> Evaluated<Option<Place<'a>>> {
        let (name, rest) = self.rest.split_at(name_length(self.rest));
        if name.is_empty() {
            return Ok(None);
        }
        self.rest = rest;
        let Some(inside) = rest.strip_prefix('[') else { return Ok(Some(Place { name, index: None })) };
        self.rest = inside;
        let index = if self.scope.is_associative(name) {
            let (key, rest) = inside.split_at(inside.find(']').unwrap_or(0));
            self.rest = rest;
            key.to_owned()
        } else {
            self.nested(true, Self::sequence)?.to_string()
        };
        self.expect("]").map(|()| Some(Place { name, index: Some(index) }))
    }

    /// What a variable yields with the assignment or increment that may follow it.
    fn variable(&mut self, place: &Place) -> Evaluated {
        if let Some(step) = self.step() {
            let value = self.read(place)?;
            return self.write(place, value.wrapping_add(step)).map(|_| value);
        }
        let symbol = match operator(self.rest) {
            Some((symbol, 3..=5 | 8..=10)) if self.rest[symbol.len()..].starts_with('=') => symbol,
            None if self.rest.starts_with('=') => "",
            _ => return self.read(place),
        };
        self.rest = &self.rest[symbol.len() + 1..];
        let old = if symbol.is_empty() { None } else { Some(self.read(place)?) };
        let right = self.nested(true, Self::choice)?;
        let value = old.map_or(Ok(right), |old| self.apply(symbol, old, right))?;
        self.write(place, value)
    }

    fn read(&mut self, place: &Place) -> Evaluated {
        if !self.live {
            return Ok(0);
        }
        let text = self.scope.get(place.name, place.index.as_deref())?;
        if text.starts_with(|c: char| c.is_ascii_digit())
            && let Some(value) = number(&text)
        {
            return Ok(value);
        }
        let text = text.into_owned();
        self.inner(&text)
    }

    fn write(&mut self, place: &Place, value: i64) -> Evaluated {
        if self.live {
            self.scope.set(place.name, place.index.as_deref(), value)?;
        }
        Ok(value)
    }
}
