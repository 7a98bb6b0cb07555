//! Simple commands: assignments, and calls of functions, built-ins and programs.

use std::rc::Rc;

use syntax::ast::{Argument, Assignment, CommandKind, Redirect, Simple};
use syntax::{Parser, text};
use sys::Errno;
use sys::kernel::ExitStatus;

use super::redirect::Saved;
use super::{Bound, Call, Defined, Flow, Frame, Shadowed, Shell, Unwind, jobs, options};
use crate::builtins;
use crate::os::variables::Variable;
use crate::os::{process, signals};

impl Shell {
    pub(super) async fn run_simple(
        &mut self,
        simple: &Simple,
        redirects: &[Redirect],
        saved: &mut Saved,
        last: bool,
    ) -> Flow {
        self.substitution_status = None;
        if self.traps.outer_status.is_none() {
            self.state.command = simple.text.clone();
        }
        let mut args = Vec::with_capacity(simple.arguments.len());
        for argument in &simple.arguments {
            match argument {
                Argument::Word(word) => self.expand_fields(word, &mut args).await?,
                Argument::Assignment(assignment) => args.push(Box::pin(self.expand_operand(assignment)).await?),
            }
        }
        let special = !self.state.bash && args.first().is_some_and(|name| builtins::is_special(name));
        let traced = self.state.options.has(options::XTRACE).then(|| self.context.file(2).ok()).flatten();
        if !redirects.is_empty() && !Box::pin(self.redirect(redirects, saved)).await? {
            return if special { Err(Unwind::Fatal) } else { Ok(self.failure_status()) };
        }
        if args == ["exec"] || args == ["command", "exec"] {
            saved.clear();
        }
        let (mut shadowed, mut trace) = (Shadowed::new(), Vec::new());
        let flow = async {
            for assignment in &simple.assignments {
                let binding = self.expand_assignment(assignment).await?;
                trace.extend(traced.is_some().then(|| binding.to_source(self.state.bash)));
                if !args.is_empty() && (!special || args[0] == "exec") {
                    let outer = self.context.variables.find(&binding.name).cloned();
                    shadowed.push((binding.name.clone(), outer));
                    self.context.variables.entry(&binding.name).exported = true;
                }
                self.bind(binding).map_err(|message| self.error(&message))?;
            }
            if let Some(errors) = traced {
                let bash = self.state.bash;
                trace.extend(args.iter().map(|arg| if bash { text::quote_if_needed(arg).into() } else { arg.clone() }));
                let line = format!("{}{}\n", Box::pin(self.expand_prompt("PS4")).await, trace.join(" "));
                let _ = errors.write(&text::encode(&line)).await;
            }
            match args.first().map(|name| self.state.functions.get(name)) {
                None => Ok(self.substitution_status.unwrap_or(0)),
                Some(Some(defined)) if !special => Box::pin(self.call(defined.clone(), &args[1..])).await,
                Some(_) => self.run_builtin_or_program(&args, last).await,
            }
        }
        .await;
        self.unshadow(shadowed);
        if self.state.bash || self.is_interactive() {
            self.state.last_argument = args.pop().unwrap_or_default().into();
        }
        flow
    }

    /// What `export` and its like are given for an operand that assigns.
    async fn expand_operand(&mut self, assignment: &Assignment) -> Flow<String> {
        let binding = self.expand_assignment(assignment).await?;
        Ok(match &binding.value {
            Bound::Scalar(value) => format!("{}{value}", binding.target()),
            Bound::Array(_) => {
                self.array_operands.push(binding);
                assignment.name.clone()
            }
        })
    }

    fn unshadow(&mut self, shadowed: Shadowed) {
        for (name, variable) in shadowed.into_iter().rev() {
            self.context.variables.replace(&name, variable);
        }
    }

    async fn call(&mut self, Defined { function, file }: Defined, args: &[String]) -> Flow {
        let positional = self.state.positional.clone();
        self.set_positional(args);
        let loops = std::mem::take(&mut self.state.loops);
        Rc::make_mut(&mut self.state.calls).push(Call {
            function: Some(function.clone()),
            file,
            line: self.state.line,
        });
        self.locals.push(Frame::default());
        let mut flow = self.run_command(&function.body, false).await;
        if !self.traps.is_empty() && matches!(flow, Ok(_) | Err(Unwind::Return(_))) {
            flow = Box::pin(self.handle_return()).await.and(flow);
        }
        let frame = self.locals.pop().unwrap_or_default();
        self.unshadow(frame.variables);
        self.state.options = frame.options.unwrap_or(self.state.options);
        Rc::make_mut(&mut self.state.calls).pop();
        (self.state.positional, self.state.loops) = (positional, loops);
        if let Err(Unwind::Return(status)) = flow { Ok(status) } else { flow }
    }

    pub async fn run_builtin_or_program(&mut self, args: &[String], last: bool) -> Flow {
        match builtins::find(&args[0]) {
            Some(builtin) => builtin.run(self, args).await,
            None => Box::pin(self.run_program(args, last && self.traps.is_empty())).await,
        }
    }

    pub async fn run_program(&mut self, args: &[String], last: bool) -> Flow {
        let name = &args[0];
        let (outcome, exists) = match self.context.find_program(name) {
            Ok(path) => (self.context.run(&path, args, last).await, true),
            Err(errno) => (Err(errno), false),
        };
        let errno = match outcome {
            Ok(status) => return self.child_ended(status),
            Err(errno) => errno,
        };
        let (reason, status) = process::start_failure(errno);
        self.complain(&match errno {
            Errno::Enoent if exists => format!("{name}: the interpreter that its #! line names was not found"),
            Errno::Enoent if !self.state.bash => format!("{name}: not found"),
            Errno::Enoent if !name.contains('/') => format!("{name}: command not found"),
            _ => format!("{name}: {reason}"),
        });
        Ok(status)
    }

    pub fn child_ended(&mut self, status: ExitStatus) -> Flow {
        let interactive = self.is_interactive() && self.traps.get(signals::INT).is_none();
        match status {
            ExitStatus::Signalled(signals::INT) if interactive => return Err(Unwind::Killed(signals::INT)),
            ExitStatus::Signalled(signals::INT | signals::PIPE) => {}
            ExitStatus::Signalled(_) => self.context.eprint(&format!("{}\n", jobs::describe(status))),
            // A program that survived Ctrl+C has dealt with it.
            ExitStatus::Exited(_) if interactive => _ = signals::take(signals::INT),
            ExitStatus::Exited(_) => {}
        }
        Ok(process::code(status))
    }

    /// The environment variable that carries a function to a child shell.
    pub fn function_variable(name: &str) -> String {
        format!("BASH_FUNC_{name}%%")
    }

    pub(super) fn import_functions(&mut self) {
        let definition = |(variable, Variable { value, .. }): (&str, &Variable)| {
            variable.strip_prefix("BASH_FUNC_")?;
            let list = Parser::new(value.as_str()?.to_owned(), 1).next_line().ok()??;
            let CommandKind::Function(function) = &list[0].first.stages[0].kind else { return None };
            let defined = Defined { function: function.clone(), file: "environment".into() };
            (variable == Shell::function_variable(&function.name)).then(|| (function.name.clone(), defined))
        };
        self.state.functions = Rc::new(self.context.variables.sorted().into_iter().filter_map(definition).collect());
    }
}
