//! The patterns and names of the Gregorian calendar.

use icu_calendar::{Date, Gregorian};
use icu_datetime::FixedCalendarDateTimeFormatter;
use icu_datetime::fieldsets::builder::{DateFields, FieldSetBuilder};
use icu_datetime::fieldsets::enums::CompositeDateTimeFieldSet;
use icu_datetime::options::{Length, TimePrecision, YearStyle};
use icu_datetime::pattern::{DateTimePattern, FixedCalendarDateTimeNames};
use icu_time::{DateTime, Time};
use writeable::TryWriteable;

use crate::parse;

fn moment(year: i32, month: u8, day: u8, hour: u8) -> Option<DateTime<Gregorian>> {
    Some(DateTime { date: Date::try_new_gregorian(year, month, day).ok()?, time: Time::try_new(hour, 1, 1, 0).ok()? })
}

/// A UTS 35 pattern. `date` has the letters of "YMDE" that are wanted, and `time` those of "hms".
/// `year` is "auto" (two digits where the locale's short dates have two), "full" or "era".
pub fn pattern(tag: &str, date: &str, time: &str, length: &str, year: &str) -> Option<String> {
    let mut fields = FieldSetBuilder::new();
    fields.date_fields = DateFields::VALUES.iter().copied().find(|fields| format!("{fields:?}") == date);
    fields.time_precision = match time {
        "h" => Some(TimePrecision::Hour),
        "hm" => Some(TimePrecision::Minute),
        "hms" => Some(TimePrecision::Second),
        _ => None,
    };
    fields.length = Some(match length {
        "long" => Length::Long,
        "medium" => Length::Medium,
        _ => Length::Short,
    });
    fields.year_style = date.starts_with('Y').then_some(match year {
        "era" => YearStyle::WithEra,
        "full" => YearStyle::Full,
        _ => YearStyle::Auto,
    });
    let fields = fields.build_composite_datetime().ok()?;
    let formatter = FixedCalendarDateTimeFormatter::<Gregorian, _>::try_new(parse(tag)?.into(), fields).ok()?;
    Some(formatter.format(&moment(2024, 1, 1, 1)?).pattern().to_string())
}

/// The text of one field, such as "MMMM", at that date and hour.
pub fn field_text(tag: &str, field: &str, year: i32, month: u8, day: u8, hour: u8) -> Option<String> {
    let pattern = DateTimePattern::try_from_pattern_str(field).ok()?;
    let mut names =
        FixedCalendarDateTimeNames::<Gregorian, CompositeDateTimeFieldSet>::try_new(parse(tag)?.into()).ok()?;
    let formatted = names.include_for_pattern(&pattern).ok()?.format(&moment(year, month, day, hour)?);
    formatted.try_write_to_string().ok().map(Into::into)
}
