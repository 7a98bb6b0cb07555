//! Descriptor 3 of the app, whose other side is `shims/internal/packed/instance.ts`.
//!
//! The guest writes the name of each variable that it reads while it loads, and then an empty name.
//! It reads the variables of the instance that it wakes in. Each text ends with a NUL.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use nodecell_kernel::{Description, Errno, Kind, Listener, Listeners, Readiness};
use parking_lot::Mutex;

pub type Variables = BTreeMap<String, String>;

#[derive(Default)]
pub struct Line {
    written: Mutex<String>,
    unread: Mutex<(Option<Vec<u8>>, Listeners)>,
}

impl Line {
    pub fn has_loaded(&self) -> bool {
        self.written.lock().split_terminator('\0').any(str::is_empty)
    }

    /// A name that ends with `*` is a prefix.
    pub fn reads(&self) -> Vec<String> {
        self.written.lock().split('\0').filter(|name| !name.is_empty()).map(String::from).collect()
    }

    pub fn was_read(&self, name: &str) -> bool {
        let has_prefix =
            |prefix: &str| name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
        self.written.lock().split('\0').any(|read| read.strip_suffix('*').map_or(read == name, has_prefix))
    }

    pub fn send(&self, variables: &Variables) {
        let (unread, readers) = &mut *self.unread.lock();
        *unread = Some(variables.iter().flat_map(|(name, value)| [name, "\0", value, "\0"]).collect::<String>().into());
        readers.notify();
    }
}

impl Description for Line {
    fn kind(&self) -> Kind {
        Kind::Pipe
    }

    fn read(&self, limit: usize) -> Result<Vec<u8>, Errno> {
        self.unread
            .lock()
            .0
            .as_mut()
            .map(|unread| unread.drain(..limit.min(unread.len())).collect())
            .ok_or(Errno::EAGAIN)
    }

    fn write(&self, bytes: Cow<'_, [u8]>) -> Result<usize, Errno> {
        self.written.lock().push_str(&String::from_utf8_lossy(&bytes));
        Ok(bytes.len())
    }

    fn poll(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        let (unread, readers) = &mut *self.unread.lock();
        readers.check(wanted & Readiness::READABLE, unread.is_some(), listener) | wanted & Readiness::WRITABLE
    }
}
