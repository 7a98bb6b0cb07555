//! The `mappings` of a source map.

/// The generated line and column, then the source, its line and column, and the name. -1 is absent.
pub type Mapping = [i32; 6];

fn digit(letter: u8) -> Option<u32> {
    let index = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
        .iter()
        .position(|&known| known == letter)?;
    Some(index as u32)
}

/// The numbers in one segment, each in base 64 VLQ.
fn numbers(segment: &str) -> impl Iterator<Item = i32> {
    let mut digits = segment.bytes().map_while(digit);
    std::iter::from_fn(move || {
        let mut value = 0;
        for shift in (0..32).step_by(5) {
            let digit = digits.next()?;
            value |= (digit & 31) << shift;
            if digit < 32 {
                break;
            }
        }
        let size = (value >> 1) as i32;
        Some(if value & 1 == 0 {
            size
        } else if size == 0 {
            i32::MIN
        } else {
            -size
        })
    })
}

/// Sorted by generated position, which starts at `first_line` and `first_column`.
pub fn decode(mappings: &str, first_line: i32, first_column: i32) -> Vec<Mapping> {
    let mut decoded = Vec::new();
    // Each number is relative to the same field of the segment before.
    let mut last = [first_line, first_column, 0, 0, 0, 0];
    for line in mappings.split(';') {
        for segment in line.split(',').filter(|segment| !segment.is_empty()) {
            let mut mapping = [last[0], last[1], -1, -1, -1, -1];
            for (field, change) in (1..last.len()).zip(numbers(segment)) {
                last[field] = last[field].wrapping_add(change);
                mapping[field] = last[field];
            }
            decoded.push(mapping);
        }
        (last[0], last[1]) = (last[0].wrapping_add(1), 0);
    }
    decoded.sort_by_key(|mapping| (mapping[0], mapping[1]));
    decoded
}
