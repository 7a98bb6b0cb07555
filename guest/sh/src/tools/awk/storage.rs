//! Variables, array elements and fields.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::interpreter::{Interpreter, Run};
use super::record::Separator;
use super::tree::*;
use super::value::Value;
use crate::tools::format::Spec;

type Array = Rc<RefCell<FxHashMap<Rc<str>, Value>>>;

#[derive(Clone)]
pub enum Cell {
    Scalar(Value),
    Array(Array),
    /// An unset variable that was passed to a function, which may yet make it an array.
    Alias(usize),
}

pub enum Place {
    Variable(Slot),
    Field(usize),
    Element(Array, Rc<str>),
}

impl Interpreter<'_, '_> {
    pub fn index(&self, slot: Slot) -> usize {
        match slot {
            Slot::Global(index) => index,
            Slot::Local(offset) => self.frame + offset,
        }
    }

    fn array_index(&self, slot: Slot) -> usize {
        if let Cell::Alias(other) = self.cells[self.index(slot)] { other } else { self.index(slot) }
    }

    pub fn is_array(&self, slot: Slot) -> bool {
        matches!(self.cells[self.array_index(slot)], Cell::Array(_))
    }

    pub fn array(&mut self, slot: Slot) -> Run<Array> {
        let index = self.array_index(slot);
        if let Cell::Scalar(Value::Unset) = self.cells[index] {
            self.cells[index] = Cell::Array(Array::default());
        }
        if let Cell::Array(array) = &self.cells[index] {
            Ok(array.clone())
        } else {
            Err("a scalar is used as an array".into())
        }
    }

    pub fn global(&self, index: usize) -> Value {
        if let Cell::Scalar(value) = &self.cells[index] { value.clone() } else { Value::Unset }
    }

    pub fn global_text(&self, index: usize) -> Rc<str> {
        self.text(&self.global(index))
    }

    pub fn set_global(&mut self, index: usize, value: Value) {
        self.cells[index] = Cell::Scalar(value);
    }

    pub fn locate(&mut self, expression: &Expr) -> Run<Place> {
        match expression {
            Expr::Variable(slot) if matches!(self.cells[self.index(*slot)], Cell::Array(_)) => {
                Err("an array is used as a scalar".into())
            }
            Expr::Variable(slot) => Ok(Place::Variable(*slot)),
            Expr::Field(number) => match self.evaluate(number)?.number() {
                number if number < 0.0 => Err(format!("negative field index ${number}").into()),
                number => Ok(Place::Field(number as usize)),
            },
            Expr::Element(array, keys) => Ok(Place::Element(self.array(*array)?, self.key(keys)?)),
            _ => Err("only a variable, field or element can be assigned to".into()),
        }
    }

    pub fn load(&mut self, place: &Place) -> Run<Value> {
        Ok(match place {
            Place::Variable(Slot::Global(NF)) => self.record.count()?.into(),
            Place::Variable(slot) => self.global(self.index(*slot)),
            Place::Field(0) => Value::Input(self.record.text.clone()),
            Place::Field(number) => self.record.field(*number)?,
            Place::Element(array, key) => array.borrow_mut().entry(key.clone()).or_default().clone(),
        })
    }

    pub fn store(&mut self, place: Place, value: Value) -> Run<()> {
        match place {
            Place::Variable(Slot::Global(NF)) => {
                self.record.rebuild(value.number() as usize, None, &self.global_text(OFS))?
            }
            Place::Variable(slot) => self.set_global(self.index(slot), value),
            Place::Field(0) => self.record.set(self.text(&value), Separator::new(&self.global_text(FS))?),
            Place::Field(number) => {
                let count = self.record.count()?.max(number);
                self.record.rebuild(count, Some((number, &self.text(&value))), &self.global_text(OFS))?;
            }
            Place::Element(array, key) => _ = array.borrow_mut().insert(key, value),
        }
        Ok(())
    }

    pub fn text(&self, value: &Value) -> Rc<str> {
        self.convert(value, CONVFMT)
    }

    /// A number that is not whole goes by the format in the global `format`.
    pub fn convert(&self, value: &Value, format: usize) -> Rc<str> {
        match value {
            Value::Unset => "".into(),
            Value::Text(text) | Value::Input(text) => text.clone(),
            Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e18 => {
                (*number as i64).to_string().into()
            }
            Value::Number(number) => {
                let format =
                    if let Value::Text(text) | Value::Input(text) = self.global(format) { text } else { "".into() };
                let spec = format.strip_prefix('%').and_then(|spec| Spec::parse(&mut spec.as_bytes(), &mut || 0).ok());
                let mut out = Vec::new();
                spec.filter(Spec::is_float).unwrap_or(Spec::new(b'g', 6)).float(*number, &mut out);
                String::from_utf8_lossy(&out).into()
            }
        }
    }
}
