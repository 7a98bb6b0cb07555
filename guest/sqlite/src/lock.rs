//! SQLite's five levels of lock on a database file.
//!
//! Within a sandbox each lock is a name in the abstract socket namespace, which has one owner at a
//! time and is freed when that process ends. Writers also take a `lease`, which other sandboxes see.

use sys::net::{self, Address};
use sys::vfs::{self, Target};
use sys::{Errno, Fd, pipes};

use crate::ffi::{SQLITE_LOCK_NONE, SQLITE_LOCK_RESERVED, SQLITE_LOCK_SHARED};
use crate::lease;

/// A reader beyond these finds the database busy.
const READERS: u32 = 16;

struct Claim(Fd);

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = pipes::close(self.0);
    }
}

/// Calls fail with `ebusy` when someone else is in the way.
pub struct Lock {
    file: Fd,
    path: String,
    prefix: String,
    level: i32,
    /// One of the readers' seats, and its number.
    seat: Option<(u32, Claim)>,
    writer: Option<Claim>,
    /// Held by a writer that waits for readers to leave, so that no new one comes.
    door: Option<Claim>,
    /// The file's change counter when reading began.
    version: Vec<u8>,
}

impl Lock {
    pub fn new(file: Fd, path: &str) -> Result<Self, Errno> {
        let identity = vfs::stat(&Target::Descriptor(file))?;
        let prefix = format!("\0sqlite/{}/{}", identity.device, identity.inode);
        Ok(Lock {
            file,
            path: path.into(),
            prefix,
            level: SQLITE_LOCK_NONE,
            seat: None,
            writer: None,
            door: None,
            version: Vec::new(),
        })
    }

    fn claim(&self, name: impl std::fmt::Display) -> Result<Claim, Errno> {
        let listener = net::listen(&Address::Unix(format!("{}/{name}", self.prefix)), false);
        listener.map(Claim).map_err(|errno| if errno == Errno::Eaddrinuse { Errno::Ebusy } else { errno })
    }

    fn read_version(&self) -> Result<Vec<u8>, Errno> {
        vfs::read_at(self.file, 24, 4)
    }

    /// A writer in another sandbox cannot see our readers, so they check for its commit.
    pub fn confirm_unchanged(&self) -> Result<(), Errno> {
        if self.level == SQLITE_LOCK_SHARED && self.read_version()? != self.version {
            Err(Errno::Ebusy)
        } else {
            Ok(())
        }
    }

    /// Whether a journal has a live owner. Claiming "writer" to find out would make others think so.
    pub fn has_writer(&self) -> bool {
        let probe = net::connect(&Address::Unix(format!("{}/writer", self.prefix)), None).map(Claim);
        !matches!(probe, Err(Errno::Econnrefused | Errno::Enoent))
    }

    fn start_reading(&mut self) -> Result<(), Errno> {
        let _door = self.claim("door")?;
        let seat = (0..READERS).find_map(|number| Some((number, self.claim(number).ok()?))).ok_or(Errno::Ebusy)?;
        // A lease that no writer here accounts for is another sandbox's, or was left by a crash.
        if lease::exists(&self.path) && !self.has_writer() && !lease::await_vacancy(&self.path) {
            return Err(Errno::Ebusy);
        }
        self.version = self.read_version()?;
        self.seat = Some(seat);
        Ok(())
    }

    fn start_writing(&mut self) -> Result<(), Errno> {
        let writer = self.claim("writer")?;
        if !lease::acquire(&self.path)? {
            return Err(Errno::Ebusy);
        }
        self.confirm_unchanged().inspect_err(|_| lease::release(&self.path))?;
        self.writer = Some(writer);
        Ok(())
    }

    fn exclude_readers(&mut self) -> Result<(), Errno> {
        if self.door.is_none() {
            self.door = Some(self.claim("door")?);
        }
        let own = self.seat.as_ref().map(|(number, _)| *number);
        (0..READERS).filter(|number| Some(*number) != own).try_for_each(|number| self.claim(number).map(drop))
    }

    pub fn raise(&mut self, level: i32) -> Result<(), Errno> {
        if level <= self.level {
            return Ok(());
        }
        match level {
            SQLITE_LOCK_SHARED => self.start_reading()?,
            SQLITE_LOCK_RESERVED => self.start_writing()?,
            _ => {
                // One who is about to roll back a crash's journal has reserved nothing. It must not look like
                // a writer while others read, or they would take the journal for a live one.
                self.exclude_readers()?;
                if self.writer.is_none() {
                    self.start_writing()?;
                }
            }
        }
        self.level = level;
        Ok(())
    }

    /// `level` is shared or none.
    pub fn lower(&mut self, level: i32) {
        if self.writer.is_some() {
            self.version = self.read_version().unwrap_or_default();
            lease::release(&self.path);
        }
        (self.writer, self.door) = (None, None);
        if level == SQLITE_LOCK_NONE {
            self.seat = None;
        }
        self.level = self.level.min(level);
    }
}
