use std::vec;

use engine::access::FlatString;
use rquickjs::function::This;
use rquickjs::{Atom, Ctx, FromJs, Function, Object, Result, Value, qjs};
use text::Units;

use super::tag;
use crate::convert::OwnedBytes;

/// The engine's class of objects that have no internal state.
const ORDINARY_CLASS: qjs::JSClassID = 1;

/// An object or array whose properties are being written.
struct Open<'js> {
    object: Object<'js>,
    keys: vec::IntoIter<Atom<'js>>,
    /// How many more values go without their keys, as a dense array's items do.
    items_left: u32,
    properties_written: u32,
    end: u8,
    length: Option<u32>,
}

struct Writer<'js> {
    ctx: Ctx<'js>,
    sink: Object<'js>,
    host_marker: Atom<'js>,
    ids: Object<'js>,
    get_id: Function<'js>,
    set_id: Function<'js>,
    next_id: u32,
    /// How many bytes the sink held before `bytes`.
    offset: usize,
    bytes: Vec<u8>,
    stack: Vec<Open<'js>>,
}

pub fn write_values<'js>(ctx: Ctx<'js>, sink: Object<'js>, values: Vec<Value<'js>>, marker: Value<'js>) -> Result<()> {
    let ids: Object = sink.get("ids")?;
    let mut writer = Writer {
        host_marker: Atom::from_value(ctx.clone(), &marker)?,
        get_id: ids.get("get")?,
        set_id: ids.get("set")?,
        next_id: ids.get("size")?,
        offset: sink.get("length")?,
        bytes: Vec::new(),
        stack: Vec::new(),
        ctx,
        sink,
        ids,
    };
    for value in values {
        writer.begin(value)?;
        while let Some(next) = writer.advance()? {
            writer.begin(next)?;
        }
    }
    writer.flush()
}

/// The index that a key stands for, if it is the shortest way to write a 31-bit number.
fn as_index(key: Units<'_>) -> Option<i32> {
    match key {
        Units::Latin1(digits @ ([b'0'] | [b'1'..=b'9', ..])) => std::str::from_utf8(digits).ok()?.parse().ok(),
        _ => None,
    }
}

impl<'js> Writer<'js> {
    fn varint(&mut self, mut number: u32) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    fn tagged(&mut self, tag: u8, number: u32) {
        self.bytes.push(tag);
        self.varint(number);
    }

    fn int32(&mut self, number: i32) {
        self.tagged(tag::INT32, ((number << 1) ^ (number >> 31)) as u32);
    }

    fn string(&mut self, text: Units<'_>) {
        if text.is_latin1() {
            let units = text.low_bytes();
            self.tagged(tag::LATIN1, units.len() as u32);
            return self.bytes.extend_from_slice(&units);
        }
        let encoded = text::Encoding::Utf16Le.encode(text);
        let start = self.bytes.len();
        self.tagged(tag::UTF16, encoded.len() as u32);
        // V8 reads the units in place, so they start at an even offset.
        if (self.offset + self.bytes.len()) % 2 == 1 {
            self.bytes.insert(start, tag::PADDING);
        }
        self.bytes.extend_from_slice(&encoded);
    }

    fn flush(&mut self) -> Result<()> {
        if self.bytes.is_empty() {
            return Ok(());
        }
        let append: Function = self.sink.get("writeBytes")?;
        append.call((This(self.sink.clone()), OwnedBytes(std::mem::take(&mut self.bytes))))
    }

    fn delegate(&mut self, value: Value<'js>) -> Result<()> {
        self.flush()?;
        self.sink.get::<_, Function>("writeSpecial")?.call::<_, ()>((This(self.sink.clone()), value))?;
        self.offset = self.sink.get("length")?;
        self.next_id = self.ids.get("size")?;
        Ok(())
    }

    /// Writes all of a primitive, or the start of an object or array.
    fn begin(&mut self, value: Value<'js>) -> Result<()> {
        if let Some(number) = value.as_number() {
            if f64::from(number as i32).to_bits() == number.to_bits() {
                self.int32(number as i32);
            } else {
                self.bytes.push(tag::DOUBLE);
                self.bytes.extend_from_slice(&number.to_le_bytes());
            }
        } else if value.is_string() {
            self.string(FlatString::from_js(&self.ctx, value)?.units());
        } else if let Some(truth) = value.as_bool() {
            self.bytes.push(if truth { tag::TRUE } else { tag::FALSE });
        } else if value.is_null() || value.is_undefined() {
            self.bytes.push(if value.is_null() { tag::NULL } else { tag::UNDEFINED });
        } else if let Some(object) = value.as_object() {
            return self.begin_object(object.clone());
        } else {
            return self.delegate(value);
        }
        Ok(())
    }

    fn begin_object(&mut self, object: Object<'js>) -> Result<()> {
        if let Some(id) = self.get_id.call((This(self.ids.clone()), object.clone()))? {
            self.tagged(tag::REFERENCE, id);
            return Ok(());
        }
        // SAFETY: it only reads the class of a live value.
        let is_ordinary = unsafe { qjs::JS_GetClassID(object.as_raw()) } == ORDINARY_CLASS;
        let is_ordinary = is_ordinary || (object.is_proxy() && self.sink.get::<_, Object>("environment")? == object);
        let is_array = object.is_array() && !object.is_proxy();
        if !is_array && (!is_ordinary || object.contains_key(self.host_marker.clone())?) {
            return self.delegate(object.into_value());
        }
        self.set_id.call::<_, ()>((This(self.ids.clone()), object.clone(), self.next_id))?;
        self.next_id += 1;

        let keys: Vec<Atom> = object.keys().collect::<Result<_>>()?;
        let length: Option<u32> = if is_array { Some(object.get("length")?) } else { None };
        let (items_left, end) = match length {
            None => {
                self.bytes.push(tag::OBJECT);
                (0, tag::OBJECT_END)
            }
            // Indices come first and in order, so the last one is in its place only if none is missing.
            Some(length) if length == 0 || keys.get(length as usize - 1) == Some(&self.index_atom(length - 1)?) => {
                self.tagged(tag::DENSE, length);
                (length, tag::DENSE_END)
            }
            Some(length) => {
                self.tagged(tag::SPARSE, length);
                (0, tag::SPARSE_END)
            }
        };
        self.stack.push(Open { object, keys: keys.into_iter(), items_left, properties_written: 0, end, length });
        Ok(())
    }

    fn index_atom(&self, index: u32) -> Result<Atom<'js>> {
        Atom::from_u32(self.ctx.clone(), index)
    }

    /// Writes the next key, or closes what is finished, and returns the value that comes next.
    fn advance(&mut self) -> Result<Option<Value<'js>>> {
        while let Some(open) = self.stack.last_mut() {
            let Some(key) = open.keys.next() else {
                let (end, count, length) = (open.end, open.properties_written, open.length);
                self.stack.pop();
                self.tagged(end, count);
                if let Some(length) = length {
                    self.varint(length);
                }
                continue;
            };
            let value = open.object.get(key.clone())?;
            if open.items_left > 0 {
                open.items_left -= 1;
            } else {
                open.properties_written += 1;
                let name = FlatString::from_js(&self.ctx, key.to_js_string()?.into_value())?;
                match as_index(name.units()) {
                    Some(index) => self.int32(index),
                    None => self.string(name.units()),
                }
            }
            return Ok(Some(value));
        }
        Ok(None)
    }
}
