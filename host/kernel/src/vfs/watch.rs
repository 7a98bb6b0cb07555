//! Watches. The kernel reports the changes that it makes in memory, and a host folder its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use super::resolve::{Last, Place};
use super::{Access, Caller, Change, ChangeKind, Mount, Subscription, Vfs, path};
use crate::budget::Charge;
use crate::errno::Errno;

/// Like inotify, a watch drops changes once this many are unread.
const MOST_QUEUED: usize = 16_384;

/// The memory that a watch or a queued change takes, besides its path.
const OVERHEAD: u64 = 128;

/// A sandbox's watches, by the normal path that each is on.
#[derive(Default)]
pub(super) struct Registry(RwLock<BTreeMap<String, Vec<Arc<Queue>>>>);

impl Registry {
    fn report(&self, path: &str, kind: ChangeKind) {
        let mut hearers = Vec::new();
        {
            let watches = self.0.read();
            if watches.is_empty() {
                return;
            }
            for (distance, watched) in path::ancestors(path).enumerate() {
                let queues = watches.get(watched).into_iter().flatten();
                hearers.extend(queues.filter(|queue| queue.recursive || distance <= 1).cloned());
            }
        }
        for queue in hearers {
            queue.push(kind, path::below(path, &queue.path).unwrap_or(path));
        }
    }
}

struct Queue {
    path: String,
    recursive: bool,
    changes: Mutex<(Vec<Change>, Charge)>,
    wake: Box<dyn Fn() + Send + Sync>,
}

impl Queue {
    fn push(&self, kind: ChangeKind, name: &str) {
        let name = if name.is_empty() { path::name(&self.path) } else { name };
        let was_empty = {
            let (changes, held) = &mut *self.changes.lock();
            let repeated = changes.last().is_some_and(|last| last.kind == kind && last.name == name);
            if repeated || changes.len() >= MOST_QUEUED || held.grow(OVERHEAD + name.len() as u64).is_err() {
                return;
            }
            changes.push(Change { kind, name: name.into() });
            changes.len() == 1
        };
        if was_empty {
            (self.wake)();
        }
    }
}

/// Collects changes until it is dropped.
pub struct Watch {
    queue: Arc<Queue>,
    registry: Arc<Registry>,
    _subscriptions: Vec<Subscription>,
    _held: Charge,
}

impl Watch {
    pub fn has_changes(&self) -> bool {
        !self.queue.changes.lock().0.is_empty()
    }

    pub fn take_changes(&self) -> Vec<Change> {
        let (changes, held) = &mut *self.queue.changes.lock();
        held.shrink(u64::MAX);
        std::mem::take(changes)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut watches = self.registry.0.write();
        if let Some(queues) = watches.get_mut(&self.queue.path) {
            queues.retain(|queue| !Arc::ptr_eq(queue, &self.queue));
            if queues.is_empty() {
                watches.remove(&self.queue.path);
            }
        }
    }
}

/// Reports an open file's changes, under the path that it was opened by.
pub(super) struct Reporter {
    registry: Arc<Registry>,
    path: String,
}

impl Reporter {
    pub fn modified(&self) {
        self.registry.report(&self.path, ChangeKind::Modified);
    }
}

impl Mount {
    /// Whether the sandbox's own changes come back from the host, and would otherwise be heard twice.
    fn echoes_changes(&self) -> bool {
        matches!(&self.host, Some((folder, Access::ReadWrite)) if folder.can_watch())
    }
}

impl Vfs {
    /// `wake` is called, on any thread and with none of the file system's locks held, each time
    /// that the watch's queue stops being empty.
    pub fn watch(
        &self,
        caller: Caller,
        path: &str,
        recursive: bool,
        wake: Box<dyn Fn() + Send + Sync>,
    ) -> Result<Watch, Errno> {
        let place = self.resolve(caller, path, Last::Follow)?;
        place.stat(Last::Follow)?;
        let memory = &self.budgets.memory;
        let held = memory.charge(OVERHEAD + 2 * place.path.len() as u64).map_err(|_| Errno::ENOSPC)?;
        let changes = Mutex::new((Vec::new(), memory.empty_charge()));
        let queue = Arc::new(Queue { path: place.path.clone(), recursive, changes, wake });

        let mut subscriptions = Vec::new();
        for mount in &self.mounts {
            let Some((folder, _)) = mount.host.as_ref().filter(|(folder, _)| folder.can_watch()) else { continue };
            let (inner, prefix) = match path::below(&mount.point, &place.path) {
                _ if std::ptr::eq(mount, place.mount) => (place.inner(), String::new()),
                Some(prefix) if recursive => ("", prefix.into()),
                _ => continue,
            };
            let queue = queue.clone();
            let sink = Box::new(move |kind, name: &str| queue.push(kind, &path::join(&prefix, name)));
            match folder.watch(inner, recursive, memory, sink) {
                Ok(subscription) => subscriptions.push(subscription),
                // The path exists in the overlay alone.
                Err(Errno::ENOENT | Errno::ENOTDIR | Errno::ELOOP) if mount.overlay.is_some() => {}
                Err(errno) => return Err(errno),
            }
        }
        self.watches.0.write().entry(place.path).or_default().push(queue.clone());
        Ok(Watch { queue, registry: self.watches.clone(), _subscriptions: subscriptions, _held: held })
    }

    pub(super) fn report(&self, place: &Place, kind: ChangeKind) {
        if !place.mount.echoes_changes() {
            self.watches.report(&place.path, kind);
        }
    }

    pub(super) fn reporter(&self, place: &Place) -> Option<Reporter> {
        (!place.mount.echoes_changes()).then(|| Reporter { registry: self.watches.clone(), path: place.path.clone() })
    }
}
