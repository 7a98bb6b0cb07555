//! Keeps writers in different sandboxes apart, where they share a folder of the host.
//!
//! A writer creates `DATABASE-lock`. Nobody can tell whether its owner still runs, so a lock that has
//! not been touched for `TERM` is taken over. An owner therefore confirms before each change that the
//! lock is still its own, and fails if not.

use std::cell::RefCell;
use std::time::Duration;

use sys::vfs::{self, OpenFlags, Target};
use sys::{Errno, Fd, clock, pipes};

const TERM: Duration = Duration::from_secs(3);
const RENEWAL: Duration = Duration::from_millis(100);

struct Held {
    database: String,
    file: Fd,
    inode: u64,
    renewed: Duration,
}

thread_local! {
    static HELD: RefCell<Vec<Held>> = const { RefCell::new(Vec::new()) };
}

fn lock_path(database: &str) -> String {
    format!("{database}-lock")
}

/// The lock file's identity, and when it was last touched.
fn look(database: &str) -> Option<(u64, i64)> {
    vfs::stat(&Target::Link(lock_path(database))).ok().map(|lock| (lock.inode, lock.modified))
}

pub fn exists(database: &str) -> bool {
    look(database).is_some()
}

impl Held {
    fn is_ours(&self) -> bool {
        look(&self.database).is_some_and(|(inode, _)| inode == self.inode)
    }
}

/// Waits out a lock whose owner shows no sign of life. False if there is a writer at work.
pub fn await_vacancy(database: &str) -> bool {
    let Some(first @ (_, touched)) = look(database) else { return true };
    let age = clock::since_epoch().saturating_sub(Duration::from_nanos(touched as u64));
    let expiry = clock::monotonic() + TERM.saturating_sub(age).as_nanos() as u64;
    while clock::monotonic() < expiry {
        crate::vfs::pause(Duration::from_millis(2));
        match look(database) {
            None => return true,
            Some(now) if now != first => return false,
            Some(_) => {}
        }
    }
    let _ = vfs::unlink(&lock_path(database));
    true
}

/// False if another writer has it.
pub fn acquire(database: &str) -> Result<bool, Errno> {
    let file = match vfs::open(&lock_path(database), OpenFlags::WRITE | OpenFlags::CREATE | OpenFlags::EXCLUSIVE, 0o644)
    {
        Err(Errno::Eexist) => return Ok(false),
        // Nor could a journal be made there, so nothing will be written.
        Err(Errno::Erofs | Errno::Eacces) => return Ok(true),
        opened => opened?,
    };
    let inode = vfs::stat(&Target::Descriptor(file))?.inode;
    HELD.with_borrow_mut(|held| {
        held.push(Held { database: database.into(), file, inode, renewed: clock::since_epoch() })
    });
    Ok(true)
}

pub fn release(database: &str) {
    HELD.with_borrow_mut(|held| {
        for lease in held.extract_if(.., |lease| lease.database == database) {
            if lease.is_ours() {
                let _ = vfs::unlink(&lock_path(database));
            }
            let _ = pipes::close(lease.file);
        }
    });
}

/// Fails if `path` is a database, or the journal of one, whose lock was taken over.
pub fn confirm(path: &str) -> Result<(), Errno> {
    HELD.with_borrow_mut(|held| {
        let covers = |lease: &&mut Held| matches!(path.strip_prefix(&lease.database), Some("" | "-journal" | "-wal"));
        let Some(lease) = held.iter_mut().find(covers) else { return Ok(()) };
        let now = clock::since_epoch();
        // Nobody takes over a lock that was touched so recently.
        if now.abs_diff(lease.renewed) < RENEWAL {
            return Ok(());
        }
        vfs::write_at(lease.file, 0, b"\n")?;
        if !lease.is_ours() {
            return Err(Errno::Ebusy);
        }
        lease.renewed = now;
        Ok(())
    })
}
