//! What a terminal sends for each key. It is read a byte at a time, so that what is typed ahead is
//! left for the command that the line starts.

use syntax::text::decode;

use crate::os::File;

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Char(char),
    /// A letter in lower case.
    Control(char),
    Alt(char),
    Delete,
    Unknown,
}

async fn byte(terminal: &File) -> Option<u8> {
    terminal.read(1).await.ok()?.first().copied()
}

/// The next key, or `None` at the end of input. Arrows come as their Emacs equivalents.
pub async fn read(terminal: &File) -> Option<Key> {
    Some(match byte(terminal).await? {
        0x7F => Key::Control('h'),
        0x1B => match byte(terminal).await? {
            b'[' | b'O' => sequence(terminal).await?,
            other => Key::Alt(other.into()),
        },
        control @ ..0x20 => Key::Control(char::from(control | 0x60)),
        first => {
            let mut bytes = vec![first];
            for _ in 1..first.leading_ones().min(4) {
                bytes.push(byte(terminal).await?);
            }
            decode(&bytes).chars().next().map_or(Key::Unknown, Key::Char)
        }
    })
}

async fn sequence(terminal: &File) -> Option<Key> {
    let mut bytes = Vec::new();
    while bytes.last().is_none_or(|last| *last < b'@') {
        bytes.push(byte(terminal).await?);
    }
    Some(match &bytes[..] {
        b"A" => Key::Control('p'),
        b"B" => Key::Control('n'),
        b"C" => Key::Control('f'),
        b"D" => Key::Control('b'),
        b"H" | b"1~" | b"7~" => Key::Control('a'),
        b"F" | b"4~" | b"8~" => Key::Control('e'),
        b"3~" => Key::Delete,
        [.., b'C'] => Key::Alt('f'),
        [.., b'D'] => Key::Alt('b'),
        _ => Key::Unknown,
    })
}
