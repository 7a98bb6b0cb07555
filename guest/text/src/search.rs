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
