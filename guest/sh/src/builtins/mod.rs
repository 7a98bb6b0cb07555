//! The commands that need the shell's own state, or are too common to look up in `PATH`.

mod control;
mod declare;
mod directories;
mod jobs;
mod lookup;
mod read;
mod settings;

pub use declare::declaration;

use crate::os::executor::Task;
use crate::shell::{Flow, Shell};
use crate::tools::arguments::Arguments;
use crate::tools::{self, Outcome, Tool};

/// Each is given its own name as the first argument.
#[derive(Clone, Copy)]
pub enum Builtin {
    Now(fn(&mut Shell, &[String]) -> Flow),
    Later(for<'a> fn(&'a mut Shell, &'a [String]) -> Task<'a, Flow>),
}

macro_rules! builtins {
    (@make now $run:expr) => { Builtin::Now($run) };
    (@make later $run:expr) => { Builtin::Later(|shell, args| Box::pin($run(shell, args))) };
    ($($($name:literal)|+ => $when:ident $run:expr,)*) => {
        pub const NAMES: &[&str] = &[$($($name),+),*];

        pub fn find(name: &str) -> Option<Builtin> {
            match name {
                $($($name)|+ => Some(builtins!(@make $when $run)),)*
                _ => None,
            }
        }
    };
}

builtins! {
    "[" | "test" => now |shell, args| utility(shell, args, tools::test::test),
    ":" | "true" => now |_, _| Ok(0),
    "false" => now |_, _| Ok(1),
    "echo" => now echo,
    "printf" => now printf,
    "." | "source" => later control::source,
    "break" | "continue" => now control::leave_loop,
    "eval" => later control::eval,
    "exec" => later control::exec,
    "exit" | "return" => now control::leave,
    "let" => now control::calculate,
    "trap" => now control::trap,
    "declare" | "export" | "local" | "readonly" | "typeset" => now declare::declare,
    "unset" => now declare::unset,
    "cd" => now directories::cd,
    "dirs" | "popd" | "pushd" => now directories::stack,
    "pwd" => now directories::pwd,
    "bg" | "disown" | "fg" => later jobs::manage,
    "jobs" => now jobs::jobs,
    "kill" => now jobs::kill,
    "wait" => later jobs::wait,
    "alias" => now lookup::alias,
    "builtin" => later lookup::builtin,
    "command" => later lookup::command,
    "hash" => now lookup::hash,
    "type" => now lookup::describe,
    "unalias" => now lookup::unalias,
    "mapfile" | "readarray" => later read::mapfile,
    "read" => later read::read,
    "getopts" => now settings::getopts,
    "history" => now settings::history,
    "set" => now settings::set,
    "shift" => now settings::shift,
    "shopt" => now settings::shopt,
    "times" => now settings::times,
    "ulimit" => now settings::ulimit,
    "umask" => now settings::umask,
}

/// POSIX's special built-ins: their errors end the shell, and assignments before them last.
pub fn is_special(name: &str) -> bool {
    matches!(name, ":" | "." | "break" | "continue" | "eval" | "exec" | "exit" | "export" | "local")
        || matches!(name, "readonly" | "return" | "set" | "shift" | "trap" | "unset")
}

impl Builtin {
    pub async fn run(self, shell: &mut Shell, args: &[String]) -> Flow {
        match self {
            Builtin::Now(run) => run(shell, args),
            Builtin::Later(run) => run(shell, args).await,
        }
    }
}

impl Shell {
    /// Reports that the built-in `name` failed.
    fn builtin_error(&mut self, name: &str, message: &str, status: u8) -> Flow {
        let message = format!("{name}: {message}");
        if is_special(name) && !self.state.bash {
            return Err(self.error(&message));
        }
        self.complain(&message);
        Ok(status)
    }
}

/// The built-in's arguments, read by `spec`. Returns from the built-in if they are wrong.
macro_rules! arguments {
    ($shell:ident, $args:ident, $spec:literal) => {
        match $crate::builtins::parse(&$args[1..], $spec) {
            Ok(arguments) => arguments,
            Err(message) => return $shell.builtin_error(&$args[0], &message, 2),
        }
    };
}
use arguments;

fn parse<'a>(args: &'a [String], spec: &'static str) -> Result<Arguments<'a>, String> {
    Arguments::parse(args, spec, true)
}

fn utility(shell: &mut Shell, args: &[String], run: fn(&mut Tool) -> Outcome) -> Flow {
    Ok(tools::run_builtin(&mut shell.context, args, run))
}

fn echo(shell: &mut Shell, args: &[String]) -> Flow {
    utility(shell, args, if shell.state.bash { tools::print::echo } else { tools::print::posix_echo })
}

fn printf(shell: &mut Shell, args: &[String]) -> Flow {
    let [name, option, variable, rest @ ..] = args else { return utility(shell, args, tools::print::printf) };
    if option != "-v" {
        return utility(shell, args, tools::print::printf);
    }
    let mut context = shell.context.fork();
    let status = tools::run_builtin(&mut context, &[std::slice::from_ref(name), rest].concat(), tools::print::printf);
    let text = syntax::text::decode(&context.out).into_owned();
    drop(context);
    match shell.set_named(variable, text) {
        Ok(()) if status == 0 => Ok(0),
        outcome => shell.builtin_error(name, &outcome.err().unwrap_or("invalid format or argument".into()), 1),
    }
}
