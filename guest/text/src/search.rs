use std::cmp::Ordering;

use memchr::memmem;

#[derive(Clone, Copy)]
pub struct Search {
    /// The first position to try: the lowest going forwards, the highest going backwards.
    pub from: usize,
    pub is_forward: bool,
    /// UTF-16 text matches only at even positions.
    pub is_aligned: bool,
}

pub fn find(haystack: &[u8], needle: &[u8], search: Search) -> Option<usize> {
    let mut from = if search.is_aligned { search.from & !1 } else { search.from };
    loop {
        let found = if search.is_forward {
            from + memmem::find(haystack.get(from..)?, needle)?
        } else {
            memmem::rfind(&haystack[..haystack.len().min(from.saturating_add(needle.len()))], needle)?
        };
        if !search.is_aligned || found % 2 == 0 {
            return Some(found);
        }
        from = if search.is_forward { found + 1 } else { found - 1 };
    }
}

/// As `a.cmp(b)`, which on this target goes a byte at a time.
pub fn compare(a: &[u8], b: &[u8]) -> Ordering {
    let (words, others) = (a.as_chunks().0, b.as_chunks().0);
    let mut same = 0;
    while same < words.len()
        && same < others.len()
        && u128::from_le_bytes(words[same]) == u128::from_le_bytes(others[same])
    {
        same += 1;
    }
    a[same * 16..].cmp(&b[same * 16..])
}
