//! Reading commands: from a string, a file or standard input.

use std::rc::Rc;

use syntax::ast::List;
use syntax::{Parser, SyntaxError, text};

use super::{Call, Flow, Shell, Unwind, options};

/// Lines that do not make a whole command yet.
#[derive(Default)]
pub struct PartialInput {
    pub text: String,
    /// How many lines came before.
    earlier_lines: u32,
    /// Until this comes, reading the text again is pointless, and would take quadratic time.
    awaiting: String,
}

impl PartialInput {
    /// Adds a line, which lacks its line break at the end of the input. Returns the text and the
    /// number of its first line, once it is whole.
    pub fn add(&mut self, line: &str, shell: &Shell) -> Option<(String, u32)> {
        self.text.push_str(line);
        if line.ends_with('\n') {
            if !shell.is_interactive() && !line.contains(&self.awaiting) {
                return None;
            }
            let mut parser = Parser::new(self.text.clone(), 1);
            (parser.partial, parser.aliases) = (true, shell.active_aliases());
            if let Err(SyntaxError { awaiting: Some(awaiting), .. }) = parser.next_line() {
                self.awaiting = awaiting;
                return None;
            }
        }
        let first_line = self.earlier_lines + 1;
        self.earlier_lines += self.text.matches('\n').count() as u32;
        self.awaiting.clear();
        Some((std::mem::take(&mut self.text), first_line))
    }
}

impl Shell {
    fn active_aliases(&self) -> Option<Rc<syntax::Aliases>> {
        let active = self.state.options.has(options::EXPAND_ALIASES) && !self.state.aliases.is_empty();
        active.then(|| self.state.aliases.clone())
    }

    fn next_line(&mut self, parser: &mut Parser) -> Result<Option<List>, ()> {
        parser.aliases = self.active_aliases();
        parser.next_line().map_err(|error| {
            self.state.line = error.line;
            self.complain(&format!("Syntax error: {}", error.message));
        })
    }

    /// Runs `script`. If it is the `last` that the process does, its final command may replace it.
    pub async fn run_script(&mut self, script: String, first_line: u32, last: bool) -> Flow {
        if self.state.options.has(options::VERBOSE) {
            self.context.eprint(&script);
        }
        let mut parser = Parser::new(script, first_line);
        parser.bash = self.state.bash;
        let mut status = 0;
        loop {
            let list = match self.next_line(&mut parser) {
                Ok(Some(list)) => list,
                Ok(None) => return Ok(status),
                Err(()) if self.state.bash && self.state.depth > 0 => return Ok(2),
                Err(()) if self.state.bash && !self.is_interactive() => return Err(Unwind::Exit(2)),
                Err(()) => return Err(Unwind::Fatal),
            };
            if self.state.options.has(options::NOEXEC) && !self.is_interactive() {
                continue;
            }
            status = match self.run_list(&list, last && parser.is_finished()).await {
                Err(Unwind::Error) if self.state.bash && !self.state.options.has(options::ERREXIT) => 1,
                flow => flow?,
            };
            self.state.status = status;
        }
    }

    /// Runs standard input, leaving unread whatever a command may want to read itself.
    pub(super) async fn run_input(&mut self) -> Flow {
        let mut input = PartialInput::default();
        loop {
            let mut line = Vec::new();
            let more = match self.context.file(0) {
                Ok(file) => file.read_until(b'\n', &mut line).await == Ok(true),
                Err(_) => false,
            };
            if let Some((script, first_line)) = input.add(&text::script(&line), self) {
                self.run_script(script, first_line, false).await?;
            }
            if !more {
                return Ok(self.state.status);
            }
        }
    }

    pub async fn run_file(&mut self, path: &str, bytes: &[u8]) -> Flow {
        Rc::make_mut(&mut self.state.calls).push(Call { function: None, file: path.into(), line: self.state.line });
        let flow = self.run_script(text::script(bytes), 1, false).await;
        Rc::make_mut(&mut self.state.calls).pop();
        if let Err(Unwind::Return(status)) = flow { Ok(status) } else { flow }
    }
}
