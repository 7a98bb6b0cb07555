//! Remembers Cranelift's output for each function, so that a rebuild compiles only what changed.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;
use wasmtime::CacheStore;

/// Functions that no build has needed for this many builds are forgotten.
const KEPT_BUILDS: u8 = 30;

/// By Cranelift's key: the builds since the code was last used, and the code.
type Functions = HashMap<Vec<u8>, (u8, Vec<u8>)>;

#[derive(Debug)]
pub struct CodeCache {
    file: PathBuf,
    functions: Mutex<Functions>,
}

impl CodeCache {
    /// A missing or damaged file is an empty cache.
    pub fn open(file: &Path) -> Self {
        let saved = fs::read(file).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok());
        CodeCache { file: file.to_owned(), functions: Mutex::new(saved.unwrap_or_default()) }
    }

    pub fn save(&self) -> Result<()> {
        let mut functions = self.functions.lock().unwrap();
        functions.retain(|_, (age, _)| {
            *age += 1;
            *age <= KEPT_BUILDS
        });
        Ok(fs::write(&self.file, postcard::to_stdvec(&*functions)?)?)
    }
}

impl CacheStore for CodeCache {
    fn get(&self, key: &[u8]) -> Option<Cow<'_, [u8]>> {
        let mut functions = self.functions.lock().unwrap();
        let (age, code) = functions.get_mut(key)?;
        *age = 0;
        Some(code.clone().into())
    }

    fn insert(&self, key: &[u8], code: Vec<u8>) -> bool {
        self.functions.lock().unwrap().insert(key.to_vec(), (0, code));
        true
    }
}
