//! The built-in functions.

use std::rc::Rc;

use syntax::text::{decode, encode};

use super::interpreter::{Interpreter, Run};
use super::record::Separator;
use super::tree::*;
use super::value::Value;
use crate::tools::format::Spec;

impl Interpreter<'_, '_> {
    pub fn builtin(&mut self, name: &str, arguments: &[Expr]) -> Run<Value> {
        match (name, arguments) {
            ("length", []) => return Ok(self.record.text.chars().count().into()),
            ("length", [Expr::Variable(slot)]) if self.is_array(*slot) => {
                return Ok(self.array(*slot)?.borrow().len().into());
            }
            ("split", [text, Expr::Variable(array), rest @ ..]) => return self.split(text, *array, rest.first()),
            ("sub" | "gsub", [regex, replacement, rest @ ..]) => {
                return self.substitute(
                    regex,
                    replacement,
                    rest.first().unwrap_or(&Expr::whole_record()),
                    name == "gsub",
                );
            }
            ("match", [text, regex]) => {
                let text = self.evaluate_text(text)?;
                let found = self.regex(regex)?.find(text.as_bytes(), 0)?;
                let start = Value::from(found.as_ref().map_or(0, |found| text[..found.start].chars().count() + 1));
                self.set_global(RSTART, start.clone());
                self.set_global(RLENGTH, found.map_or(Value::Number(-1.0), |found| text[found].chars().count().into()));
                return Ok(start);
            }
            _ => {}
        }
        let values = arguments.iter().map(|argument| self.evaluate(argument)).collect::<Run<Vec<_>>>()?;
        Ok(Value::Number(match (name, &values[..]) {
            ("length", [text]) => self.text(text).chars().count() as f64,
            ("index", [text, part]) => {
                let text = self.text(text);
                text.find(&*self.text(part)).map_or(0, |at| text[..at].chars().count() + 1) as f64
            }
            ("substr", [text, start, length @ ..]) => {
                let start = start.number().round();
                let end = length.first().map_or(f64::INFINITY, |length| start + length.number().round());
                let text = self.text(text);
                return Ok(text
                    .chars()
                    .take((end - 1.0) as usize)
                    .skip((start - 1.0) as usize)
                    .collect::<String>()
                    .as_str()
                    .into());
            }
            ("sprintf", [_, ..]) => return Ok(Value::Text(decode(&self.format(&values)?).into())),
            ("tolower", [text]) => return Ok(self.text(text).to_lowercase().as_str().into()),
            ("toupper", [text]) => return Ok(self.text(text).to_uppercase().as_str().into()),
            ("int", [x]) => x.number().trunc(),
            ("sqrt", [x]) => x.number().sqrt(),
            ("exp", [x]) => x.number().exp(),
            ("log", [x]) => x.number().ln(),
            ("sin", [x]) => x.number().sin(),
            ("cos", [x]) => x.number().cos(),
            ("atan2", [y, x]) => y.number().atan2(x.number()),
            ("rand", []) => self.random.f64(),
            ("srand", seed) => {
                let seed = seed.first().map_or(sys::clock::since_epoch().as_secs() as f64, Value::number);
                self.random.seed(seed.to_bits());
                std::mem::replace(&mut self.seed, seed)
            }
            ("system", [command]) => self.system(&self.text(command))?.into(),
            ("close", [name]) => self.close(&self.text(name))?,
            ("fflush", _) => self.flush_all().map(|()| 0.0)?,
            _ => return Err(format!("wrong arguments in call to {name}").into()),
        }))
    }

    fn split(&mut self, text: &Expr, array: Slot, separator: Option<&Expr>) -> Run<Value> {
        let text = self.evaluate_text(text)?;
        let separator = match separator {
            Some(Expr::Regex(regex)) => Separator::Regex(regex.clone()),
            Some(other) => Separator::new(&self.evaluate_text(other)?)?,
            None => Separator::new(&self.global_text(FS))?,
        };
        let mut spans = Vec::new();
        separator.split(&text, &mut spans)?;
        let elements = spans
            .iter()
            .zip(1..)
            .map(|(span, number): (_, u32)| (Rc::from(number.to_string()), Value::Input(text[span.clone()].into())));
        *self.array(array)?.borrow_mut() = elements.collect();
        Ok(spans.len().into())
    }

    fn substitute(&mut self, regex: &Expr, replacement: &Expr, target: &Expr, global: bool) -> Run<Value> {
        let (regex, replacement, place) = (self.regex(regex)?, self.evaluate_text(replacement)?, self.locate(target)?);
        let text = self.load(&place).map(|value| self.text(&value))?;
        let (mut result, mut done, mut count) = (String::new(), 0, 0usize);
        regex.each(text.as_bytes(), false, &mut |found| {
            let whole = found[0].clone().unwrap_or_default();
            result += &text[std::mem::replace(&mut done, whole.end)..whole.start];
            let mut chars = replacement.chars().peekable();
            while let Some(c) = chars.next() {
                match c {
                    '&' => result += &text[whole.clone()],
                    '\\' => result.push(chars.next_if(|next| matches!(next, '&' | '\\')).unwrap_or(c)),
                    _ => result.push(c),
                }
            }
            count += 1;
            global
        })?;
        if count > 0 {
            self.store(place, Value::Text((result + &text[done..]).into()))?;
        }
        Ok(count.into())
    }

    /// The first of `values` is the format for the others.
    pub fn format(&self, values: &[Value]) -> Result<Vec<u8>, String> {
        let mut values = values.iter().cloned();
        let format = self.text(&values.next().unwrap_or_default());
        let (mut rest, mut out) = (&*encode(&format), Vec::new());
        while let Some(&byte) = rest.split_off_first() {
            if byte != b'%' || rest.is_empty() || rest.starts_with(b"%") && rest.split_off_first().is_some() {
                out.push(byte);
                continue;
            }
            let mut spec = Spec::parse(&mut rest, &mut || values.next().unwrap_or_default().number() as i64)?;
            let value = values.next().ok_or_else(|| format!("not enough arguments passed to printf(\"{format}\")"))?;
            match (spec.conversion, value.as_numeric()) {
                (b'c', Some(code)) => {
                    spec.text(char::from_u32(code as u32).unwrap_or_default().to_string().as_bytes(), &mut out)
                }
                (b'c' | b's', _) => {
                    let most = if spec.conversion == b'c' { Some(1) } else { spec.precision.take() };
                    spec.text(
                        &encode(&self.text(&value).chars().take(most.unwrap_or(usize::MAX)).collect::<String>()),
                        &mut out,
                    );
                }
                _ if spec.is_integer() => spec.integer(value.number() as i64, &mut out),
                _ if spec.is_float() => spec.float(value.number(), &mut out),
                (other, _) => return Err(format!("improper conversion %{} in printf", char::from(other))),
            }
        }
        Ok(out)
    }
}
