use engine::access::{memory_of, new_string};
use rquickjs::function::This;
use rquickjs::object::Property;
use rquickjs::{Array, Atom, Ctx, Error, Exception, Function, IntoAtom, Object, Result, Value};
use text::Encoding;

use super::tag;

/// An object or array whose properties are being read.
struct Open<'js> {
    object: Object<'js>,
    next_item: u32,
    /// How many values come without keys, as a dense array's items do.
    item_count: u32,
    key: Option<Atom<'js>>,
    end: u8,
    length: Option<u32>,
}

struct Reader<'js> {
    ctx: Ctx<'js>,
    source: Object<'js>,
    bytes: Value<'js>,
    objects: Array<'js>,
    position: usize,
    stack: Vec<Open<'js>>,
}

pub fn read_value<'js>(ctx: Ctx<'js>, source: Object<'js>) -> Result<Value<'js>> {
    let (bytes, objects, position) = (source.get("bytes")?, source.get("objects")?, source.get("position")?);
    let mut reader = Reader { ctx, source, bytes, objects, position, stack: Vec::new() };
    loop {
        let Some(value) = reader.step()? else { continue };
        let Some(open) = reader.stack.last_mut() else {
            reader.source.set("position", reader.position)?;
            return Ok(value);
        };
        if open.next_item < open.item_count {
            define(&open.object, open.next_item, value)?;
            open.next_item += 1;
        } else if let Some(key) = open.key.take() {
            define(&open.object, key, value)?;
        } else if value.is_string() || value.is_number() {
            open.key = Some(Atom::from_value(reader.ctx.clone(), &value)?);
        } else {
            return Err(reader.malformed());
        }
    }
}

/// Not an assignment, which a key such as `__proto__` would turn against the reader.
fn define<'js>(object: &Object<'js>, key: impl IntoAtom<'js>, value: Value<'js>) -> Result<()> {
    object.prop(key, Property::from(value).writable().enumerable().configurable())
}

impl<'js> Reader<'js> {
    fn malformed(&self) -> Error {
        Exception::throw_message(&self.ctx, "Unable to deserialize cloned data.")
    }

    /// Looked up afresh each time, since the shim's part of the work could have detached the buffer.
    fn rest(&self) -> &[u8] {
        // SAFETY: `bytes` keeps the memory alive, and no caller runs JavaScript while it holds the slice.
        let all = memory_of(&self.bytes).map_or(&[][..], |memory| unsafe { memory.as_ref() });
        all.get(self.position..).unwrap_or_default()
    }

    fn take<const SIZE: usize>(&mut self) -> Result<[u8; SIZE]> {
        let chunk = *self.rest().first_chunk().ok_or_else(|| self.malformed())?;
        self.position += SIZE;
        Ok(chunk)
    }

    fn varint(&mut self) -> Result<u32> {
        let mut number = 0;
        for shift in (0..32).step_by(7) {
            let [byte] = self.take()?;
            number |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(self.malformed())
    }

    fn string(&mut self, encoding: Encoding) -> Result<Value<'js>> {
        let size = self.varint()? as usize;
        let bytes = self.rest().get(..size).ok_or_else(|| self.malformed())?;
        let text = new_string(&self.ctx, encoding.decode(bytes).units());
        self.position += size;
        text
    }

    fn delegate(&mut self, method: &str, argument: Value<'js>) -> Result<Value<'js>> {
        self.source.set("position", self.position)?;
        let value = self.source.get::<_, Function>(method)?.call((This(self.source.clone()), argument))?;
        self.position = self.source.get("position")?;
        Ok(value)
    }

    fn open(&mut self, end: u8) -> Result<()> {
        let length = if end == tag::OBJECT_END { None } else { Some(self.varint()?) };
        let object = match length {
            Some(_) => Array::new(self.ctx.clone())?.into_object(),
            None => Object::new(self.ctx.clone())?,
        };
        self.objects.set(self.objects.len(), object.clone())?;
        let item_count = length.filter(|_| end == tag::DENSE_END).unwrap_or(0);
        self.stack.push(Open { object, next_item: 0, item_count, key: None, end, length });
        Ok(())
    }

    fn close(&mut self, end: u8) -> Result<Value<'js>> {
        let is_due = |open: &Open<'_>| open.end == end && open.key.is_none() && open.next_item == open.item_count;
        let open = self.stack.pop().filter(is_due).ok_or_else(|| self.malformed())?;
        let _property_count = self.varint()?;
        if let Some(length) = open.length {
            if self.varint()? != length {
                return Err(self.malformed());
            }
            open.object.set("length", length)?;
        }
        Ok(open.object.into_value())
    }

    /// Reads one tag and what belongs to it. Gives a value if that completed one.
    fn step(&mut self) -> Result<Option<Value<'js>>> {
        let ctx = self.ctx.clone();
        let [next] = self.take()?;
        Ok(Some(match next {
            tag::PADDING => return Ok(None),
            tag::OBJECT => return self.open(tag::OBJECT_END).map(|()| None),
            tag::DENSE => return self.open(tag::DENSE_END).map(|()| None),
            tag::SPARSE => return self.open(tag::SPARSE_END).map(|()| None),
            tag::HOLE => {
                let Some(open) = self.stack.last_mut().filter(|open| open.next_item < open.item_count) else {
                    return Err(self.malformed());
                };
                open.next_item += 1;
                return Ok(None);
            }
            tag::OBJECT_END | tag::DENSE_END | tag::SPARSE_END => self.close(next)?,
            tag::UNDEFINED => Value::new_undefined(ctx),
            tag::NULL => Value::new_null(ctx),
            tag::TRUE | tag::FALSE => Value::new_bool(ctx, next == tag::TRUE),
            tag::INT32 => {
                self.varint().map(|zigzag| Value::new_int(ctx, (zigzag >> 1) as i32 ^ -((zigzag & 1) as i32)))?
            }
            tag::UINT32 => Value::new_number(ctx, self.varint()?.into()),
            tag::DOUBLE => Value::new_float(ctx, f64::from_le_bytes(self.take()?)),
            tag::LATIN1 => self.string(Encoding::Latin1)?,
            tag::UTF16 => self.string(Encoding::Utf16Le)?,
            tag::UTF8 => self.string(Encoding::Utf8)?,
            _ => self.other(next)?,
        }))
    }

    fn other(&mut self, next: u8) -> Result<Value<'js>> {
        let value = if next == tag::REFERENCE {
            let id = self.varint()?;
            self.objects.as_object().get::<_, Option<Value>>(id)?.ok_or_else(|| self.malformed())?
        } else {
            self.delegate("readSpecial", Value::new_int(self.ctx.clone(), next.into()))?
        };
        // A view follows its buffer, and takes that buffer's place.
        if self.rest().first() != Some(&tag::VIEW) || memory_of(&value).is_none() {
            return Ok(value);
        }
        self.position += 1;
        self.delegate("readView", value)
    }
}
