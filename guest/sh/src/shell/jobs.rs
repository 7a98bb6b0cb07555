//! Background jobs. Each is a new shell process, which is sent this one's state through a pipe.

use std::collections::BTreeMap;
use std::rc::Rc;

use syntax::ast::Source;
use syntax::text::{decode, encode, is_name, quote};
use sys::kernel::{ExitStatus, Grouping};
use sys::vfs::OpenFlags;
use sys::{Errno, Pid};

use super::options::{self, Options};
use super::{Call, Flow, Frame, Shell, Unwind};
use crate::builtins::declaration;
use crate::os::process::Child;
use crate::os::{File, signals};

/// Followed by the descriptor that the state comes through.
pub const SUBSHELL_OPTION: &str = "--subshell=";

#[derive(Clone)]
pub enum Progress {
    Running(Child),
    Ended(ExitStatus),
}

#[derive(Clone)]
pub struct Job {
    pub number: usize,
    pub pid: Pid,
    pub text: Rc<str>,
    pub progress: Progress,
}

#[derive(Clone, Default)]
pub struct Jobs {
    pub all: Rc<Vec<Job>>,
    /// `$!`
    pub latest: Option<Pid>,
    /// The statuses of jobs that were waited for by name, which may be asked for again.
    pub awaited: Rc<BTreeMap<Pid, u8>>,
    /// The jobs are an outer shell's: they can be listed, but not waited for.
    pub inherited: bool,
}

pub fn describe(status: ExitStatus) -> String {
    match status {
        ExitStatus::Exited(0) => "Done".into(),
        ExitStatus::Exited(code) => format!("Exit {code}"),
        ExitStatus::Signalled(signals::HUP) => "Hangup".into(),
        ExitStatus::Signalled(signals::INT) => "Interrupt".into(),
        ExitStatus::Signalled(signals::QUIT) => "Quit".into(),
        ExitStatus::Signalled(signals::KILL) => "Killed".into(),
        ExitStatus::Signalled(signals::TERM) => "Terminated".into(),
        ExitStatus::Signalled(other) => format!("Signal {}", signals::NAMES.get(usize::from(other)).unwrap_or(&"?")),
    }
}

impl Jobs {
    pub fn own(&mut self) -> &mut Vec<Job> {
        if std::mem::take(&mut self.inherited) {
            self.all = Rc::default();
        }
        Rc::make_mut(&mut self.all)
    }

    /// Notes which jobs have ended, which frees their descriptors.
    pub fn refresh(&mut self) {
        for job in Rc::make_mut(&mut self.all) {
            if let Progress::Running(child) = &job.progress
                && let Some(status) = child.try_wait()
            {
                job.progress = Progress::Ended(status);
            }
        }
    }

    /// The job that `%2`, `%+`, `%-`, `%start`, `%?part` or a pid names.
    pub fn find(&self, name: &str) -> Option<&Job> {
        let mut jobs = self.all.iter().rev();
        match name.strip_prefix('%') {
            None => jobs.find(|job| name.parse() == Ok(job.pid)),
            Some("" | "%" | "+") => jobs.next(),
            Some("-") => jobs.nth(1),
            Some(rest) => jobs.find(|job| match (rest.parse::<usize>(), rest.strip_prefix('?')) {
                (Ok(number), _) => job.number == number,
                (_, Some(part)) => job.text.contains(part),
                _ => job.text.starts_with(rest),
            }),
        }
    }

    /// The line that `jobs` prints for `job`.
    pub fn line(&self, job: &Job, with_pid: bool) -> String {
        let mark = ["%+", "%-"].into_iter().find(|name| self.find(name).is_some_and(|found| found.pid == job.pid));
        let (state, suffix) = match job.progress {
            Progress::Running(_) => ("Running".into(), " &"),
            Progress::Ended(status) => (describe(status), ""),
        };
        let pid = if with_pid { job.pid.to_string() } else { String::new() };
        format!("[{}]{} {pid} {state:<24}{}{suffix}", job.number, mark.map_or(" ", |mark| &mark[1..]), job.text)
    }

    pub fn forget_ended(&mut self) {
        Rc::make_mut(&mut self.all).retain(|job| matches!(job.progress, Progress::Running(_)));
    }
}

impl Shell {
    pub(super) async fn start_job(&mut self, source: &Source, line: u32) -> u8 {
        let status = match self.spawn_job(source, line).await {
            Ok(child) => {
                self.state.jobs.refresh();
                let (pid, jobs) = (child.pid, self.state.jobs.own());
                let number = jobs.last().map_or(1, |job| job.number + 1);
                jobs.push(Job { number, pid, text: source.text.as_str().into(), progress: Progress::Running(child) });
                self.state.jobs.latest = Some(pid);
                if self.is_interactive() {
                    self.context.eprint(&format!("[{number}] {pid}\n"));
                }
                0
            }
            Err(errno) => {
                self.complain(&format!("cannot start a background job: {}", errno.strerror()));
                2
            }
        };
        let _ = self.context.flush().await;
        status
    }

    async fn spawn_job(&mut self, source: &Source, line: u32) -> Result<Child, Errno> {
        let (reader, writer) = File::pipe()?;
        let mut context = self.context.fork();
        context.set_file(0, context.open("/dev/null", OpenFlags::READ).ok());
        let fd = (context.descriptors().len() as u32).max(10);
        context.set_file(fd, Some(reader));
        let name = if self.state.bash { "bash" } else { "sh" };
        let shown = source.text.lines().next().unwrap_or_default().to_owned();
        let grouping = if self.state.options.has(options::INTERACTIVE) { Grouping::Lead } else { Grouping::Inherit };
        let child = context.spawn(
            &format!("/bin/{name}"),
            &[name.into(), format!("{SUBSHELL_OPTION}{fd}"), shown],
            grouping,
        )?;
        drop(context);
        let mut options = self.state.options;
        options.set(options::INTERACTIVE, false);
        let state = &self.state;
        let numbers = [state.pid, state.status.into(), state.jobs.latest.unwrap_or(0), options.0, line];
        let numbers = numbers.map(|number| number.to_string()).join(" ");
        let message = [&numbers, &*state.name, &*self.file(), &self.setup_script(), &source.script()].join("\0");
        // If this fails the job has been killed, which `wait` will tell.
        let _ = writer.write(&encode(&message)).await;
        Ok(child)
    }

    /// Commands that give a new shell this one's variables, functions and ignored signals.
    fn setup_script(&self) -> String {
        let mut script = String::new();
        for (name, variable) in self.context.variables.sorted().into_iter().filter(|(name, _)| is_name(name)) {
            script += &declaration(name, variable);
        }
        script.extend(self.state.functions.values().map(|defined| defined.function.source.script()));
        script.extend(self.traps.ignored().map(|signal| format!("trap '' {signal}\n")));
        self.state.positional.iter().fold(script + "set --", |script, argument| script + " " + &quote(argument))
    }

    pub(super) async fn run_as_job(&mut self, fd: u32) -> Flow {
        self.context.inherit_files(fd);
        let message = File::new(fd).read_to_end().await.unwrap_or_default();
        let message = decode(&message);
        let [numbers, name, file, setup, script] = message.splitn(5, '\0').collect::<Vec<_>>()[..] else {
            return Err(Unwind::Exit(2));
        };
        let numbers: Vec<u32> = numbers.split(' ').filter_map(|number| number.parse().ok()).collect();
        let [pid, status, latest, options, line] = numbers[..] else { return Err(Unwind::Exit(2)) };
        self.state.name = name.into();
        self.state.calls = Rc::new(vec![Call { function: None, file: file.into(), line: 0 }]);
        self.run_script(setup.to_owned(), 1, false).await?;
        (self.state.pid, self.state.status, self.state.options) = (pid, status as u8, Options(options));
        self.state.jobs.latest = Some(latest).filter(|pid| *pid != 0);
        self.locals.push(Frame::default());
        self.run_script(script.to_owned(), line, true).await
    }
}
