//! The working directory.

use std::rc::Rc;

use super::arguments;
use crate::os::paths;
use crate::shell::{Flow, Shell};

impl Shell {
    fn go_to(&mut self, target: &str, physical: bool) -> Result<(), String> {
        let logical =
            paths::normalize(&paths::join(if target.starts_with('/') { "" } else { &self.state.pwd }, target));
        let by_name = !physical && self.context.change_directory(&logical).is_ok();
        if !by_name && let Err(errno) = self.context.change_directory(target) {
            return Err(format!("{target}: {}", errno.strerror()));
        }
        let pwd = if by_name { logical.into() } else { self.context.cwd.clone() };
        let old = std::mem::replace(&mut self.state.pwd, pwd);
        self.context.variables.export("OLDPWD", old.to_string());
        self.context.variables.export("PWD", self.state.pwd.to_string());
        Ok(())
    }

    /// `path` with `~` for the home directory.
    pub fn abbreviate(&self, path: &str) -> String {
        let home = self.context.variables.get("HOME").filter(|home| home.len() > 1);
        match home.and_then(|home| path.strip_prefix(home)) {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("~{rest}"),
            _ => path.to_owned(),
        }
    }
}

pub fn cd(shell: &mut Shell, args: &[String]) -> Flow {
    let arguments = arguments!(shell, args, "L P");
    let variable = |name| shell.context.variables.get(name).map(String::from).ok_or(format!("{name} not set"));
    let target = match arguments.operands[..] {
        [] => variable("HOME").map(|home| (home, false)),
        ["-"] => variable("OLDPWD").map(|old| (old, true)),
        [_, _, ..] if shell.state.bash => Err("too many arguments".into()),
        [target, ..] => {
            let search = variable("CDPATH").ok().filter(|_| !target.starts_with(['/', '.'])).unwrap_or_default();
            let mut places = search.split(':').map(|base| (paths::join(base, target), !base.is_empty()));
            let found = places.find(|(path, _)| !search.is_empty() && shell.context.is_directory(path));
            Ok(found.unwrap_or((target.to_owned(), false)))
        }
    };
    let physical = arguments.last_of(&["L", "P"]) == Some("P");
    match target.and_then(|(target, announce)| shell.go_to(&target, physical).map(|()| announce)) {
        Ok(true) => shell.context.println(&shell.state.pwd),
        Ok(false) => {}
        Err(message) => return shell.builtin_error("cd", &message, shell.failure_status()),
    }
    Ok(0)
}

pub fn pwd(shell: &mut Shell, args: &[String]) -> Flow {
    let physical = arguments!(shell, args, "L P").last_of(&["L", "P"]) == Some("P");
    let path = if physical { shell.context.cwd.clone() } else { shell.state.pwd.clone() };
    shell.context.println(&path);
    Ok(0)
}

/// `pushd`, `popd` and `dirs`.
pub fn stack(shell: &mut Shell, args: &[String]) -> Flow {
    let arguments = arguments!(shell, args, "");
    if args[0] != "dirs" {
        let mut stack = shell.state.directory_stack.to_vec();
        let target = arguments.operands.first().map(|target| target.to_string()).or_else(|| stack.pop());
        stack.extend((args[0] == "pushd").then(|| shell.state.pwd.to_string()));
        if let Err(message) = target.ok_or("directory stack empty".into()).and_then(|to| shell.go_to(&to, false)) {
            return shell.builtin_error(&args[0], &message, 1);
        }
        shell.state.directory_stack = Rc::new(stack);
    }
    let all = [&*shell.state.pwd].into_iter().chain(shell.state.directory_stack.iter().rev().map(String::as_str));
    let line = all.map(|path| shell.abbreviate(path)).collect::<Vec<_>>().join(" ");
    shell.context.println(&line);
    Ok(0)
}
