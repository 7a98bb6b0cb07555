//! POSIX regular expressions over bytes.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use fancy_regex::{BytesMode, RegexBuilder};
use rustc_hash::FxHashMap;
use syntax::posix_regex::{Flavor, translate};

const MOST_CACHED: usize = 64;

pub type Group = Option<Range<usize>>;
/// The whole match, then each group.
pub type Groups = Vec<Group>;

pub struct Regex {
    first: fancy_regex::Regex,
    /// POSIX wants the longest of several alternatives rather than the first. That takes a slower
    /// engine, so it is built on demand and asked only where `first` has found a match.
    longest: Option<(RegexBuilder, OnceCell<Option<fancy_regex::Regex>>)>,
}

type Key = (String, u8, bool);

thread_local! {
    static CACHE: RefCell<FxHashMap<Key, Rc<Regex>>> = RefCell::default();
}

impl Regex {
    /// `source` is in the engine's own syntax. With `by_line`, `^` and `$` match at line breaks.
    pub fn build(source: &str, flavor: Flavor, ignore_case: bool, by_line: bool) -> Result<Regex, String> {
        let mut builder = RegexBuilder::new(source);
        builder.bytes_mode(BytesMode::UnicodeBytes).case_insensitive(ignore_case).multi_line(by_line);
        builder.dot_matches_new_line(!by_line && flavor != Flavor::Perl);
        let first = builder.build().map_err(|error| format!("invalid regular expression: {error}"))?;
        builder.leftmost_longest(true);
        let has_choice = flavor != Flavor::Perl && source.replace(r"\\", "").replace(r"\|", "").contains('|');
        Ok(Regex { first, longest: has_choice.then(|| (builder, OnceCell::new())) })
    }

    /// Scripts use the same few expressions over and over, and building one takes longer than
    /// most searches.
    pub fn cached(pattern: &str, flavor: Flavor, ignore_case: bool) -> Result<Rc<Regex>, String> {
        let key = (pattern.to_owned(), flavor as u8, ignore_case);
        if let Some(regex) = CACHE.with_borrow(|cache| cache.get(&key).cloned()) {
            return Ok(regex);
        }
        let regex = Rc::new(Regex::build(&translate(pattern, flavor)?, flavor, ignore_case, false)?);
        CACHE.with_borrow_mut(|cache| {
            if cache.len() >= MOST_CACHED {
                cache.clear();
            }
            cache.insert(key, regex.clone());
        });
        Ok(regex)
    }

    pub fn group_count(&self) -> usize {
        self.first.captures_len() - 1
    }

    fn longest(&self) -> Option<&fancy_regex::Regex> {
        let (builder, built) = self.longest.as_ref()?;
        built.get_or_init(|| builder.build().ok()).as_ref()
    }

    pub fn is_match(&self, text: &[u8]) -> Result<bool, String> {
        self.first.is_match(text).map_err(|error| error.to_string())
    }

    pub fn find(&self, text: &[u8], from: usize) -> Result<Option<Range<usize>>, String> {
        let Some(found) = self.first.find_from_pos(text, from).map_err(|error| error.to_string())? else {
            return Ok(None);
        };
        let longest = self.longest().and_then(|regex| regex.find_from_pos(text, found.start()).ok()?);
        Ok(Some(longest.unwrap_or(found).range()))
    }

    pub fn groups(&self, text: &[u8], from: usize) -> Result<Option<Groups>, String> {
        let Some(found) = self.first.captures_from_pos(text, from).map_err(|error| error.to_string())? else {
            return Ok(None);
        };
        let start = found.get(0).map_or(from, |whole| whole.start());
        let longest = self.longest().and_then(|regex| regex.captures_from_pos(text, start).ok()?);
        Ok(Some(longest.unwrap_or(found).iter().map(|group| group.map(|group| group.range())).collect()))
    }

    /// Calls `each` with every match in turn, for as long as it returns true. Only the whole match
    /// is found unless `with_groups`.
    pub fn each(&self, text: &[u8], with_groups: bool, each: &mut dyn FnMut(&[Group]) -> bool) -> Result<(), String> {
        let (mut from, mut previous_end) = (0, None);
        while from <= text.len() {
            let groups = if with_groups { self.groups(text, from)? } else { None };
            let whole = [if with_groups { None } else { self.find(text, from)? }];
            let groups = groups.as_deref().unwrap_or(&whole);
            let Some(range) = groups[0].clone() else { break };
            // An empty match does not count where the one before it ended.
            if (!range.is_empty() || previous_end != Some(range.end)) && !each(groups) {
                break;
            }
            let width = text.get(range.end).map_or(1, |byte| (byte.leading_ones() as usize).clamp(1, 4));
            (from, previous_end) = (range.end + if range.is_empty() { width } else { 0 }, Some(range.end));
        }
        Ok(())
    }
}
