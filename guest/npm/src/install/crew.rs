//! Unpacks tarballs on several cores. A process starts in a fraction of a millisecond, so the helpers
//! are copies of `npm`, and what a stranger's tarball says is never parsed outside the sandbox.
//!
//! A helper reads one job a line, and answers each with a line.

use std::collections::VecDeque;

use sys::kernel::{self, Command, Grouping};
use sys::{Errno, Fd, STDERR, STDIN, blocking, pipes};

use crate::archive::Unpacking;
use crate::error::{During, Error, Result};
use crate::script::readable;
use crate::session::PROGRAMS;

/// The name that a helper is called by.
pub const HELPER: &str = "npm-unpack";

const MOST_HELPERS: usize = 8;

/// A helper has its next jobs at hand while the answer to the last is on its way.
const JOBS_PER_HELPER: usize = 3;

const READ: u32 = 64 << 10;

/// `T` identifies a job.
pub struct Crew<T> {
    helpers: Vec<Helper<T>>,
    waiting: VecDeque<(T, Unpacking)>,
}

struct Helper<T> {
    socket: Fd,
    child: kernel::Child,
    jobs: VecDeque<T>,
    unread: Vec<u8>,
}

impl<T> Crew<T> {
    pub fn new(jobs: usize) -> Self {
        let count = jobs.min(kernel::get_resources().parallelism as usize).min(MOST_HELPERS);
        // With one core, or no room in the sandbox's budget, this process does the work itself.
        let helpers = (0..count).filter(|_| count > 1).map_while(|_| Helper::start().ok());
        Self { helpers: helpers.collect(), waiting: VecDeque::new() }
    }

    pub fn push(&mut self, id: T, job: Unpacking) {
        self.waiting.push_back((id, job));
    }

    /// The descriptors that become readable when a job ends.
    pub fn busy(&self) -> Vec<Fd> {
        self.helpers.iter().filter(|helper| !helper.jobs.is_empty()).map(|helper| helper.socket).collect()
    }

    /// Returns the jobs that have ended, and hands out more.
    pub fn step(&mut self) -> Result<Vec<(T, Result<()>)>> {
        if self.helpers.is_empty() {
            return Ok(self.waiting.pop_front().map(|(id, job)| (id, job.run())).into_iter().collect());
        }
        let mut ended = Vec::new();
        for helper in self.helpers.iter_mut().filter(|helper| !helper.jobs.is_empty()) {
            match pipes::read(helper.socket, READ) {
                Err(Errno::Eagain) => continue,
                Ok(bytes) if !bytes.is_empty() => helper.unread.extend(bytes),
                _ => return Err(Error::new("EPIPE", "a process that was unpacking tarballs has died")),
            }
            let answers = take_lines::<Result<()>>(&mut helper.unread);
            ended.extend(answers.into_iter().filter_map(|answer| Some((helper.jobs.pop_front()?, answer))));
        }
        while let Some(helper) = self.helpers.iter_mut().min_by_key(|helper| helper.jobs.len())
            && helper.jobs.len() < JOBS_PER_HELPER
            && let Some((id, job)) = self.waiting.pop_front()
        {
            helper.jobs.push_back(id);
            send_line(helper.socket, &job)?;
        }
        Ok(ended)
    }
}

impl<T> Helper<T> {
    fn start() -> Result<Self, Errno> {
        let (socket, theirs) = pipes::socket_pair()?;
        let child = kernel::spawn(&Command {
            file: format!("{PROGRAMS}/npm"),
            args: vec![HELPER.into()],
            env: Vec::new(),
            cwd: Some("/".into()),
            descriptors: vec![Some(theirs), None, Some(STDERR)],
            grouping: Grouping::Inherit,
        });
        pipes::close(theirs)?;
        let child = child.or_else(|errno| pipes::close(socket).and(Err(errno)))?;
        Ok(Self { socket, child, jobs: VecDeque::new(), unread: Vec::new() })
    }
}

impl<T> Drop for Helper<T> {
    /// One that is still at work has to be gone before its files are cleared away.
    fn drop(&mut self) {
        if !self.jobs.is_empty() {
            let _ = pipes::shutdown(self.socket);
            pipes::poll(&[readable(self.child.exit)], None);
        }
        let _ = (pipes::close(self.socket), pipes::close(self.child.exit));
    }
}

/// A helper's whole life.
pub fn serve() -> Result<()> {
    let mut unread = Vec::new();
    while let Some(bytes) = blocking::read(STDIN, READ).ok().filter(|bytes| !bytes.is_empty()) {
        unread.extend(bytes);
        take_lines::<Unpacking>(&mut unread).iter().try_for_each(|job| send_line(STDIN, &job.run()))?;
    }
    Ok(())
}

fn send_line(socket: Fd, message: &impl serde::Serialize) -> Result<()> {
    let line = serde_json::to_string(message).expect("messages are plain data") + "\n";
    blocking::write_all(socket, line.as_bytes()).during("write", HELPER)
}

fn take_lines<M: serde::de::DeserializeOwned>(unread: &mut Vec<u8>) -> Vec<M> {
    let whole = unread.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    let messages = serde_json::Deserializer::from_slice(&unread[..whole]).into_iter();
    let messages = messages.map(|message| message.expect("both ends are this program")).collect();
    unread.drain(..whole);
    messages
}
