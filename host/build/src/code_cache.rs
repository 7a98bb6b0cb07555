//! Remembers Cranelift's output for each function, so that a rebuild compiles only what changed.
//!
//! The file is a run of records: an age, then a key and its code, each after its length. It runs to
//! tens of megabytes, so its records are used where they lie.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use wasmtime::CacheStore;

/// Code that this many rewrites of the file have found unused is dropped.
const OLDEST: u8 = 4;

#[derive(Debug)]
struct Function {
    age: u8,
    code: &'static [u8],
}

#[derive(Debug)]
pub struct CodeCache {
    file: PathBuf,
    functions: Mutex<HashMap<&'static [u8], Function>>,
    has_grown: AtomicBool,
}

fn take_field(bytes: &mut &'static [u8]) -> Option<&'static [u8]> {
    let length = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
    bytes.split_off(..length as usize)
}

impl CodeCache {
    /// A missing file is an empty cache. Cranelift checks each entry before it uses it.
    pub fn open(file: &Path) -> Self {
        let mut bytes: &'static [u8] = fs::read(file).unwrap_or_default().leak();
        let records = std::iter::from_fn(|| {
            let age = *bytes.split_off_first()?;
            Some((take_field(&mut bytes)?, Function { age: age.saturating_add(1), code: take_field(&mut bytes)? }))
        });
        CodeCache { file: file.to_owned(), functions: Mutex::new(records.collect()), has_grown: AtomicBool::new(false) }
    }

    pub fn save(&self) -> Result<()> {
        if !self.has_grown.load(Ordering::Relaxed) {
            return Ok(());
        }
        let mut out = BufWriter::with_capacity(1 << 20, File::create(&self.file)?);
        for (key, function) in self.functions.lock().unwrap().iter().filter(|(_, function)| function.age < OLDEST) {
            out.write_all(&[function.age])?;
            for field in [key, function.code] {
                out.write_all(&u32::try_from(field.len())?.to_le_bytes())?;
                out.write_all(field)?;
            }
        }
        Ok(out.flush()?)
    }
}

impl CacheStore for CodeCache {
    fn get(&self, key: &[u8]) -> Option<Cow<'_, [u8]>> {
        let mut functions = self.functions.lock().unwrap();
        let function = functions.get_mut(key)?;
        function.age = 0;
        Some(function.code.into())
    }

    fn insert(&self, key: &[u8], code: Vec<u8>) -> bool {
        self.has_grown.store(true, Ordering::Relaxed);
        self.functions.lock().unwrap().insert(key.to_vec().leak(), Function { age: 0, code: code.leak() });
        true
    }
}
