//! Hears of changes to host folders. Linux allows a user few inotify instances, so all sandboxes
//! share one, and one thread that reads it. Both start with the first watch.
//!
//! Lock order: a subscriber's `watched`, then the hub's `hearers`. Sinks are called with neither.

use std::collections::{BTreeMap, HashMap};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use nodecell_kernel::budget::{Budget, Charge};
use nodecell_kernel::errno::Errno;
use nodecell_kernel::vfs::{ChangeKind, ChangeSink, FileType, Subscription};
use parking_lot::Mutex;
use rustix::fs::Mode;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

use super::beneath::{NAME_ONLY, Root};
use super::convert::errno;
use super::folder::list;

/// About what Linux keeps for a watch, with the inode that it pins.
const WATCH_BYTES: u64 = 1280;

const EVENTS: WatchFlags = WatchFlags::ATTRIB
    .union(WatchFlags::MODIFY)
    .union(WatchFlags::CREATE)
    .union(WatchFlags::DELETE)
    .union(WatchFlags::DELETE_SELF)
    .union(WatchFlags::MOVE)
    .union(WatchFlags::MOVE_SELF);

/// A subscriber, and the path below its own that a watch descriptor stands for.
type Hearer = (Weak<Subscriber>, Arc<str>);

struct Hub {
    instance: OwnedFd,
    /// By watch descriptor, then by ticket. Linux gives everyone who watches one file the same descriptor.
    hearers: Mutex<HashMap<i32, BTreeMap<u64, Hearer>>>,
    last_ticket: AtomicU64,
}

impl Hub {
    fn shared() -> Result<Arc<Self>, Errno> {
        static SHARED: Mutex<Option<Arc<Hub>>> = Mutex::new(None);
        let mut shared = SHARED.lock();
        if let Some(hub) = &*shared {
            return Ok(hub.clone());
        }
        let instance = inotify::init(CreateFlags::CLOEXEC).map_err(errno)?;
        let hub = Arc::new(Self { instance, hearers: Mutex::default(), last_ticket: AtomicU64::new(0) });
        let reader = hub.clone();
        std::thread::Builder::new().name("nodecell-watch".into()).spawn(move || reader.deliver()).map_err(errno)?;
        Ok(shared.insert(hub).clone())
    }

    fn deliver(&self) {
        let mut buffer = [MaybeUninit::uninit(); 16 * 1024];
        let mut reader = inotify::Reader::new(&self.instance, &mut buffer);
        loop {
            let event = match reader.next() {
                Ok(event) => event,
                Err(rustix::io::Errno::INTR) => continue,
                Err(error) => return tracing::error!(%error, "cannot read inotify: watches miss changes on the host"),
            };
            let hearers: Vec<Hearer> = {
                let all = self.hearers.lock();
                match all.get(&event.wd()) {
                    Some(hearers) => hearers.values().cloned().collect(),
                    // Events were lost, so anything may have changed.
                    None if event.events().contains(ReadFlags::QUEUE_OVERFLOW) => {
                        all.values().flat_map(BTreeMap::values).filter(|(_, path)| path.is_empty()).cloned().collect()
                    }
                    None => continue,
                }
            };
            let name = event.file_name().map(|name| name.to_string_lossy()).unwrap_or_default();
            for (subscriber, directory) in hearers {
                if let Some(subscriber) = subscriber.upgrade() {
                    subscriber.hear(event.events(), &directory, &name);
                }
            }
        }
    }
}

/// One use of a watch descriptor. The last to be dropped removes the watch.
struct Ticket {
    hub: Arc<Hub>,
    descriptor: i32,
    number: u64,
    _held: Charge,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut all = self.hub.hearers.lock();
        let Some(hearers) = all.get_mut(&self.descriptor) else { return };
        hearers.remove(&self.number);
        if hearers.is_empty() {
            all.remove(&self.descriptor);
            // It fails if the file is gone, which has removed the watch already.
            _ = inotify::remove_watch(&self.hub.instance, self.descriptor);
        }
    }
}

struct Subscriber {
    hub: Arc<Hub>,
    root: Arc<Root>,
    path: String,
    recursive: bool,
    memory: Budget,
    sink: ChangeSink,
    /// By path below `path`.
    watched: Mutex<BTreeMap<String, Ticket>>,
}

pub fn subscribe(
    root: Arc<Root>,
    path: &str,
    recursive: bool,
    memory: &Budget,
    sink: ChangeSink,
) -> Result<Subscription, Errno> {
    let (hub, path, memory) = (Hub::shared()?, path.into(), memory.clone());
    let subscriber = Arc::new(Subscriber { hub, root, path, recursive, memory, sink, watched: Mutex::default() });
    subscriber.add("")?;
    if recursive {
        subscriber.add_below("", |_| {})?;
    }
    Ok(Box::new(subscriber))
}

fn join(directory: &str, name: &str) -> String {
    [directory, if directory.is_empty() || name.is_empty() { "" } else { "/" }, name].concat()
}

impl Subscriber {
    fn add(self: &Arc<Self>, below: &str) -> Result<(), Errno> {
        let held = self.memory.charge(WATCH_BYTES + 2 * below.len() as u64).map_err(|_| Errno::ENOSPC)?;
        // inotify takes only paths. This one names the file that was checked, wherever that now is.
        let file = self.root.open(&join(&self.path, below), NAME_ONLY, Mode::empty())?;
        let name = format!("/proc/self/fd/{}", file.as_raw_fd());
        let (hub, number) = (self.hub.clone(), self.hub.last_ticket.fetch_add(1, Relaxed));
        let mut hearers = self.hub.hearers.lock();
        let descriptor = inotify::add_watch(&hub.instance, name, EVENTS).map_err(errno)?;
        hearers.entry(descriptor).or_default().insert(number, (Arc::downgrade(self), below.into()));
        drop(hearers);
        self.watched.lock().insert(below.into(), Ticket { hub, descriptor, number, _held: held });
        Ok(())
    }

    /// Watches every directory below `top`, and tells `found` of each entry.
    fn add_below(self: &Arc<Self>, top: &str, found: impl Fn(&str)) -> Result<(), Errno> {
        let mut pending = vec![top.to_owned()];
        while let Some(directory) = pending.pop() {
            // What has gone meanwhile, or may not be read, is left out.
            for entry in list(&self.root, &join(&self.path, &directory)).unwrap_or_default() {
                let below = join(&directory, &entry.name);
                found(&below);
                match (entry.file_type == FileType::Directory).then(|| self.add(&below)) {
                    Some(Ok(())) => pending.push(below),
                    Some(Err(Errno::ENOSPC)) => return Err(Errno::ENOSPC),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn remove_with_all_below(&self, top: &str) {
        let mut watched = self.watched.lock();
        watched.remove(top);
        // `0` is the character after `/`.
        watched.extract_if(format!("{top}/")..format!("{top}0"), |_, _| true).for_each(drop);
    }

    fn hear(self: &Arc<Self>, events: ReadFlags, directory: &str, name: &str) {
        // What happens to a directory further down is also heard, by name, from the one above it.
        if events.contains(ReadFlags::IGNORED) || name.is_empty() && !directory.is_empty() {
            return;
        }
        let below = join(directory, name);
        let modified = events.intersects(ReadFlags::ATTRIB | ReadFlags::MODIFY);
        let moves_directory = self.recursive && events.contains(ReadFlags::ISDIR) && !modified && !name.is_empty();
        let arrived = events.intersects(ReadFlags::CREATE | ReadFlags::MOVED_TO);
        if moves_directory && !arrived {
            self.remove_with_all_below(&below);
        }
        let added = moves_directory && arrived && self.add(&below).is_ok();
        (self.sink)(if modified { ChangeKind::Modified } else { ChangeKind::Renamed }, &below);
        // Entries can appear in a new directory before its watch does.
        if added && let Err(error) = self.add_below(&below, |entry| (self.sink)(ChangeKind::Renamed, entry)) {
            tracing::warn!(%error, "a recursive watch misses some new directories");
        }
    }
}
