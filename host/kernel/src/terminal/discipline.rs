//! The line discipline: what a terminal does to the bytes that pass through it.

use std::collections::VecDeque;

use super::TerminalMode;
use crate::channel::take_front;
use crate::signal::Signal;

const LINE_LIMIT: usize = 4095;
const INPUT_LIMIT: usize = 4096;
const OUTPUT_LIMIT: usize = 32 * 1024;

/// What a terminal's buffers can come to, at most.
pub(super) const FOOTPRINT: u64 = 256 * 1024;

const fn control(letter: u8) -> u8 {
    letter & 0x1f
}

const INTERRUPT: u8 = control(b'C');
const QUIT: u8 = control(b'\\');
const SUSPEND: u8 = control(b'Z');
const END_OF_INPUT: u8 = control(b'D');
const ERASE_WORD: u8 = control(b'W');
const ERASE_LINE: u8 = control(b'U');
const BACKSPACE: u8 = control(b'H');
const DELETE: u8 = 0x7f;

pub(super) struct Discipline {
    mode: TerminalMode,
    /// The line being edited, in canonical mode.
    line: Vec<u8>,
    /// What programs may read.
    input: VecDeque<u8>,
    /// In canonical mode, the length of each line in `input`. An empty one is an end of input.
    line_lengths: VecDeque<usize>,
    /// What the screen has yet to show.
    output: VecDeque<u8>,
}

impl Discipline {
    pub fn new() -> Self {
        let (input, line_lengths, output) = Default::default();
        Self { mode: TerminalMode::all(), line: Vec::new(), input, line_lengths, output }
    }

    pub fn mode(&self) -> TerminalMode {
        self.mode
    }

    /// What was typed ahead survives a change of mode, as on Linux.
    pub fn set_mode(&mut self, mode: TerminalMode) {
        if (self.mode ^ mode).contains(TerminalMode::CANONICAL) {
            self.input.extend(self.line.drain(..));
            self.line_lengths.clear();
            if mode.contains(TerminalMode::CANONICAL) && !self.input.is_empty() {
                self.line_lengths.push_back(self.input.len());
            }
        }
        self.mode = mode;
    }

    pub fn accepts_keys(&self) -> bool {
        self.input.len().max(self.line_lengths.len()) < INPUT_LIMIT
    }

    /// The signal that `key` stands for. Such a key is taken even when no other is.
    pub fn signal_for(&self, key: u8) -> Option<Signal> {
        match key {
            _ if !self.mode.contains(TerminalMode::SIGNALS) => None,
            INTERRUPT => Some(Signal::INT),
            QUIT => Some(Signal::QUIT),
            SUSPEND => Some(Signal::TSTP),
            _ => None,
        }
    }

    pub fn press(&mut self, key: u8) {
        if self.signal_for(key).is_some() {
            self.line.clear();
            self.input.clear();
            self.line_lengths.clear();
            return self.echo_key(key);
        }
        if !self.mode.contains(TerminalMode::CANONICAL) {
            self.input.push_back(key);
            return self.echo_key(key);
        }
        match key {
            b'\r' | b'\n' => {
                self.line.push(b'\n');
                self.echo_key(b'\n');
                self.finish_line();
            }
            END_OF_INPUT => self.finish_line(),
            DELETE | BACKSPACE => self.erase(),
            ERASE_WORD => {
                self.erase_while(|byte| byte.is_ascii_whitespace());
                self.erase_while(|byte| !byte.is_ascii_whitespace());
            }
            ERASE_LINE => self.erase_while(|_| true),
            _ if self.line.len() < LINE_LIMIT => {
                self.line.push(key);
                self.echo_key(key);
            }
            _ => {}
        }
    }

    fn finish_line(&mut self) {
        self.line_lengths.push_back(self.line.len());
        self.input.extend(self.line.drain(..));
    }

    /// Removes the last character, which may be several bytes of UTF-8.
    fn erase(&mut self) {
        let start = self.line.iter().rposition(|byte| byte & 0xc0 != 0x80).unwrap_or(0);
        let Some(&first) = self.line.get(start) else { return };
        self.line.truncate(start);
        for _ in 0..if is_shown_with_caret(first) { 2 } else { 1 } {
            self.echo(b"\x08 \x08");
        }
    }

    fn erase_while(&mut self, erasable: impl Fn(u8) -> bool) {
        while self.line.last().is_some_and(|&byte| erasable(byte)) {
            self.erase();
        }
    }

    fn echo_key(&mut self, key: u8) {
        if is_shown_with_caret(key) { self.echo(&[b'^', key ^ 0x40]) } else { self.echo(&[key]) }
    }

    /// Echo is lost while the screen is not being read.
    fn echo(&mut self, bytes: &[u8]) {
        if self.mode.contains(TerminalMode::ECHO) {
            self.print(bytes);
        }
    }

    pub fn has_input(&self) -> bool {
        !self.input.is_empty() || !self.line_lengths.is_empty()
    }

    /// At most one line in canonical mode.
    pub fn take_input(&mut self, limit: usize) -> Vec<u8> {
        let Some(length) = self.line_lengths.pop_front() else { return take_front(&mut self.input, limit) };
        if length > limit {
            self.line_lengths.push_front(length - limit);
        }
        take_front(&mut self.input, length.min(limit))
    }

    pub fn accepts_output(&self) -> bool {
        self.output.len() < OUTPUT_LIMIT
    }

    /// Returns how many of `bytes` fitted.
    pub fn print(&mut self, bytes: &[u8]) -> usize {
        let bytes = &bytes[..bytes.len().min(OUTPUT_LIMIT.saturating_sub(self.output.len()))];
        for &byte in bytes {
            if byte == b'\n' && self.mode.contains(TerminalMode::TRANSLATE_OUTPUT) {
                self.output.push_back(b'\r');
            }
            self.output.push_back(byte);
        }
        bytes.len()
    }

    pub fn has_output(&self) -> bool {
        !self.output.is_empty()
    }

    pub fn take_output(&mut self, limit: usize) -> Vec<u8> {
        take_front(&mut self.output, limit)
    }
}

fn is_shown_with_caret(key: u8) -> bool {
    key.is_ascii_control() && !matches!(key, b'\n' | b'\t')
}
