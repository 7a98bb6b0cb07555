//! The line editor, with the Emacs keys that most shells have.

use std::ops::Range;

use sys::pipes::{self, TerminalMode};
use unicode_width::UnicodeWidthChar;

use super::keys::{self, Key};
use super::screen::Screen;
use super::{Entered, completion};
use crate::os::File;
use crate::shell::Shell;
use crate::tools::ls::columns;

const MOST_LISTED: usize = 200;

struct Editor<'a> {
    prompt: &'a str,
    screen: Screen,
    line: String,
    cursor: usize,
    killed: String,
    /// The entry of the history that is shown, which is one past its end for a new line.
    entry: usize,
    /// The new line, while an older one is shown.
    draft: String,
    /// What Ctrl+R is looking for.
    search: Option<String>,
}

pub async fn read_line(shell: &mut Shell, terminal: &File, prompt: &str) -> Entered {
    let fd = terminal.fd();
    let width =
        || pipes::get_window_size(fd).ok().map(|size| usize::from(size.columns)).filter(|n| *n > 0).unwrap_or(80);
    let mode = pipes::get_terminal_mode(fd).unwrap_or(TerminalMode::all());
    let _ = pipes::set_terminal_mode(fd, TerminalMode::TRANSLATE_OUTPUT);
    let mut editor = Editor {
        prompt,
        screen: Screen::new(width()),
        line: String::new(),
        cursor: 0,
        killed: String::new(),
        entry: shell.history.len(),
        draft: String::new(),
        search: None,
    };
    editor.screen.start_row();
    editor.draw();
    let entered = loop {
        shell.context.eprint(&std::mem::take(&mut editor.screen.out));
        let _ = shell.context.flush().await;
        let key = keys::read(terminal).await;
        editor.screen.columns = width();
        match key.map(|key| editor.search(key, &shell.history)) {
            Some(Key::Control('m' | 'j')) => break editor.leave("\n", Entered::Line(format!("{}\n", editor.line))),
            Some(Key::Control('c')) => break editor.leave("^C\n", Entered::Interrupted),
            Some(key) if key != Key::Control('d') || !editor.line.is_empty() => editor.edit(key, shell),
            _ => break editor.leave("exit\n", Entered::Line(String::new())),
        }
        editor.draw();
    };
    shell.context.eprint(&editor.screen.out);
    let _ = shell.context.flush().await;
    let _ = pipes::set_terminal_mode(fd, mode);
    entered
}

impl Editor<'_> {
    fn draw(&mut self) {
        let searching = self.search.as_ref().map(|text| format!("(reverse-i-search)`{text}': "));
        self.screen.draw(searching.as_deref().unwrap_or(self.prompt), &self.line, self.cursor);
    }

    /// Leaves the line as it is on the screen, with `text` after it.
    fn leave<T>(&mut self, text: &str, result: T) -> T {
        self.screen.draw(self.prompt, &self.line, self.line.len());
        self.screen.interject(text);
        result
    }

    /// Takes `key` if it belongs to a search, and otherwise hands it on.
    fn search(&mut self, key: Key, history: &[String]) -> Key {
        let (text, before) = match (self.search.take(), key) {
            (None, Key::Control('r')) => (String::new(), 0),
            (Some(text), Key::Control('r')) => (text, self.entry),
            (Some(text), Key::Control('h')) => {
                (text[..text.floor_char_boundary(text.len().saturating_sub(1))].into(), history.len())
            }
            (Some(text), Key::Char(c)) => (format!("{text}{c}"), history.len().min(self.entry + 1)),
            _ => return key,
        };
        if let Some(found) = history[..before].iter().rposition(|entry| entry.contains(&text)) {
            self.recall(found, history);
        }
        self.search = Some(text);
        Key::Unknown
    }

    fn recall(&mut self, entry: usize, history: &[String]) {
        if self.entry == history.len() {
            self.draft = self.line.clone();
        }
        self.entry = entry.min(history.len());
        self.line = history.get(entry).unwrap_or(&self.draft).clone();
        self.cursor = self.line.len();
    }

    fn edit(&mut self, key: Key, shell: &Shell) {
        let (cursor, end) = (self.cursor, self.line.len());
        let (before, after) = self.line.split_at(cursor);
        // A combining mark moves with its letter.
        let visible = |c: char| c.width() != Some(0);
        let left = before.rfind(visible).unwrap_or(0);
        let right = after.match_indices(visible).nth(1).map_or(end, |(at, _)| cursor + at);
        let word_left =
            before.trim_end_matches(|c: char| !c.is_alphanumeric()).trim_end_matches(char::is_alphanumeric).len();
        let word_right = end
            - after.trim_start_matches(|c: char| !c.is_alphanumeric()).trim_start_matches(char::is_alphanumeric).len();
        match key {
            Key::Char(c) => self.replace(cursor..cursor, c.encode_utf8(&mut [0; 4])),
            Key::Control('a') => self.cursor = 0,
            Key::Control('e') => self.cursor = end,
            Key::Control('b') => self.cursor = left,
            Key::Control('f') => self.cursor = right,
            Key::Alt('b') => self.cursor = word_left,
            Key::Alt('f') => self.cursor = word_right,
            Key::Control('h') => self.replace(left..cursor, ""),
            Key::Control('d') | Key::Delete => self.replace(cursor..right, ""),
            Key::Control('k') => self.kill(cursor..end),
            Key::Control('u') => self.kill(0..cursor),
            Key::Control('w') => {
                let start = before.trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len();
                self.kill(start..cursor);
            }
            Key::Alt('\x7f') => self.kill(word_left..cursor),
            Key::Alt('d') => self.kill(cursor..word_right),
            Key::Control('y') => self.replace(cursor..cursor, &self.killed.clone()),
            Key::Control('p') => self.recall(self.entry.saturating_sub(1), &shell.history),
            Key::Control('n') => self.recall(self.entry + 1, &shell.history),
            Key::Control('l') => self.screen.interject("\x1b[H\x1b[2J"),
            Key::Control('i') => self.complete(shell),
            _ => {}
        }
    }

    fn replace(&mut self, range: Range<usize>, text: &str) {
        self.cursor = range.start + text.len();
        self.line.replace_range(range, text);
    }

    fn kill(&mut self, range: Range<usize>) {
        self.killed = self.line[range.clone()].to_owned();
        self.replace(range, "");
    }

    fn complete(&mut self, shell: &Shell) {
        let (addition, mut choices) = completion::complete(shell, &self.line[..self.cursor]);
        self.replace(self.cursor..self.cursor, &addition);
        if addition.is_empty() && choices.len() > 1 {
            let more = choices.split_off(choices.len().min(MOST_LISTED)).len();
            let note = if more > 0 { format!("and {more} more\n") } else { String::new() };
            let cells: Vec<_> =
                choices.into_iter().map(|choice| (unicode_width::UnicodeWidthStr::width(&*choice), choice)).collect();
            self.leave(&format!("\n{}{note}", columns(&cells, self.screen.columns)), ());
        }
    }
}
