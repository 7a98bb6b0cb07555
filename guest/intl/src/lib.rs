//! The locale data and time zones behind `Intl`, from ICU4X and the IANA database.
//!
//! ECMA-402's options and their resolution are the shim's business. Here each function looks one thing up,
//! and gives `None` if its input is malformed or there is no data. Patterns mark their gaps `{0}` and `{1}`.
//!
//! All data is read in place from the guest's image, so a process pays only for the pages that it touches.

pub mod date;
pub mod locale;
pub mod number;
pub mod patterns;
pub mod text;
pub mod zone;

use icu_locale::Locale;

fn parse(tag: &str) -> Option<Locale> {
    Locale::try_from_str(tag).ok()
}
