//! The shell's command line, and its end.

use futures_lite::future::or;
use syntax::text;
use sys::{clock, kernel};

use super::{Call, Flow, Shell, State, Unwind, jobs, options};
use crate::interactive;
use crate::os::executor::until;
use crate::os::process::DEFAULT_PATH;
use crate::os::signals::{self, Response};
use crate::os::variables::Value;
use crate::os::{Context, paths};

pub async fn main(context: Context, bash: bool, args: Vec<String>) -> u8 {
    signals::respond(signals::PIPE, Response::Default);
    let name = args.first().map_or("sh", String::as_str).into();
    let state = State { bash, name, pid: kernel::whoami().pid, started: clock::monotonic(), ..State::default() };
    let mut shell = Shell::new(context, state);
    shell.initialize();
    let killed = async { Err(Unwind::Killed(until(signals::fatal).await)) };
    let flow = or(killed, shell.run_command_line(args.get(1..).unwrap_or_default())).await;
    let status = shell.finish(flow).await;
    Shell::await_readers().await;
    if let Err(Unwind::Killed(signal)) = flow { signals::die(signal) } else { status }
}

impl Shell {
    fn initialize(&mut self) {
        let context = &mut self.context;
        let leads_here = |pwd: &&str| {
            *pwd == &*context.cwd
                || paths::normalize(pwd) == *pwd && context.real_path(pwd).as_deref() == Ok(&*context.cwd)
        };
        self.state.pwd = context.variables.get("PWD").filter(leads_here).map_or(context.cwd.clone(), Into::into);
        context.variables.export("PWD", self.state.pwd.to_string());
        context.variables.replace("_", None);
        context.variables.entry("IFS").value = Value::text(" \t\n");
        context.variables.entry("OPTIND").value = Value::text(1);
        for (name, default) in [("PATH", DEFAULT_PATH), ("PS2", "> "), ("PS4", "+ ")] {
            if context.variables.find(name).is_none() {
                context.variables.entry(name).value = Value::text(default);
            }
        }
        self.state.options.set(options::BRACEEXPAND, self.state.bash);
        self.state.options.set(options::EXPAND_ALIASES, !self.state.bash);
        if self.state.bash {
            let level = self.context.variables.get("SHLVL").and_then(|level| level.parse::<u16>().ok()).unwrap_or(0);
            self.context.variables.export("SHLVL", level.saturating_add(1).to_string());
            self.import_functions();
        }
    }

    async fn run_command_line(&mut self, mut args: &[String]) -> Flow {
        while let Some((first, rest)) = args.split_first() {
            if let Some(fd) = first.strip_prefix(jobs::SUBSHELL_OPTION).and_then(|fd| fd.parse().ok()) {
                return self.run_as_job(fd).await;
            }
            match first.as_str() {
                "--version" => {
                    self.context.println(concat!("nodecell sh ", env!("CARGO_PKG_VERSION")));
                    return Ok(0);
                }
                "--login" | "--noprofile" | "--norc" | "--posix" => args = rest,
                _ => break,
            }
        }
        let parsed = self.state.options.parse(args, "cils").map_err(|message| self.refuse(&message, 2))?;
        let has_operand = parsed.letters.contains('c') || !parsed.letters.contains('s') && !parsed.operands.is_empty();
        let at_terminal = !has_operand && self.context.is_terminal(0) && self.context.is_terminal(2);
        let interactive = at_terminal || parsed.letters.contains('i');
        if !has_operand {
            self.set_positional(parsed.operands);
            return if interactive { Box::pin(interactive::run(self)).await } else { self.run_input().await };
        }
        let (operand, rest) = parsed.operands.split_first().ok_or_else(|| self.refuse("-c requires an argument", 2))?;
        if parsed.letters.contains('c') {
            if let Some((name, rest)) = rest.split_first() {
                self.state.name = name.as_str().into();
                self.set_positional(rest);
            }
            return self.run_script(operand.clone(), 1, true).await;
        }
        let bytes = self.context.read_file(operand).await.map_err(|errno| {
            self.refuse(&format!("cannot open {operand}: {}", errno.strerror()), if self.state.bash { 127 } else { 2 })
        })?;
        if bytes.iter().take(80).take_while(|byte| **byte != b'\n').any(|byte| *byte == 0) {
            return Err(self.refuse(&format!("{operand}: cannot execute binary file"), 126));
        }
        self.state.name = operand.as_str().into();
        self.state.calls = vec![Call { function: None, file: self.state.name.clone(), line: 0 }].into();
        self.set_positional(rest);
        self.run_script(text::script(&bytes), 1, false).await
    }

    fn refuse(&mut self, message: &str, status: u8) -> Unwind {
        self.context.eprint(&format!("{}: {message}\n", self.state.name));
        Unwind::Exit(status)
    }

    pub fn set_positional(&mut self, args: &[String]) {
        self.state.positional = std::rc::Rc::new(args.iter().cloned().collect());
    }
}
