//! Draws the line being edited, over as many rows as it takes.

use unicode_width::UnicodeWidthChar;

pub struct Screen {
    pub columns: usize,
    /// How many rows the cursor is below the prompt's first.
    row: usize,
    /// The prompt and line as they are shown, if the cursor is at their end.
    shown: Option<String>,
    pub out: String,
}

impl Screen {
    pub fn new(columns: usize) -> Screen {
        Screen { columns, row: 0, shown: Some(String::new()), out: String::new() }
    }

    /// Makes sure that the prompt starts a row, without erasing output that lacked a line break:
    /// a row's worth of spaces wraps only if the cursor was not in the first column.
    pub fn start_row(&mut self) {
        self.out += &format!("{}\r\x1b[K", " ".repeat(self.columns));
    }

    /// The row and column where `text` leaves the cursor. The column is one past the last if the
    /// terminal has yet to wrap.
    fn end_of(&self, text: &str) -> (usize, usize) {
        let (mut row, mut column) = (0, 0);
        let mut chars = text.chars();
        while let Some(c) = chars.next() {
            let width = if c == '\t' { 8 - column % 8 } else { c.width().unwrap_or(0) };
            match c {
                '\x1b' => _ = chars.find(char::is_ascii_alphabetic),
                '\n' => (row, column) = (row + 1, 0),
                _ if column + width > self.columns => (row, column) = (row + 1, width),
                _ => column += width,
            }
        }
        (row, column)
    }

    pub fn draw(&mut self, prompt: &str, line: &str, cursor: usize) {
        let whole = [prompt, line].concat();
        match self.shown.take().and_then(|shown| whole.strip_prefix(&shown)) {
            Some(added) => self.out += added,
            None => {
                self.move_up(self.row);
                self.out.extend(["\r\x1b[J", &whole]);
            }
        }
        let wrapped = |(row, column)| if column >= self.columns { (row + 1, 0) } else { (row, column) };
        let (end, (row, column)) = (self.end_of(&whole), wrapped(self.end_of(&whole[..prompt.len() + cursor])));
        let last_row = wrapped(end).0;
        if last_row > end.0 {
            self.out.push('\n');
        }
        self.row = row;
        if cursor == line.len() {
            self.shown = Some(whole);
        } else {
            self.move_up(last_row - row);
            self.out += &format!("\x1b[{}G", column + 1);
        }
    }

    fn move_up(&mut self, rows: usize) {
        if rows > 0 {
            self.out += &format!("\x1b[{rows}A");
        }
    }

    /// Prints `text` at the cursor, after which the line is drawn anew.
    pub fn interject(&mut self, text: &str) {
        self.out += text;
        (self.row, self.shown) = (0, Some(String::new()));
    }
}
