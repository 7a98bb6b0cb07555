//! `date`, and the reading and showing of times for other utilities.

use jiff::civil::DateTime;
use jiff::fmt::strtime::{self, BrokenDownTime, Config, PosixCustom};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use sys::clock;

use super::tool::Explain;
use super::{Outcome, Tool};
use crate::os::Context;

pub const PRECISE: &str = "%Y-%m-%d %H:%M:%S.%9f %z";

pub fn zone(context: &Context) -> TimeZone {
    let named = |name: &str| TimeZone::get(name.trim_start_matches(':')).or_else(|_| TimeZone::posix(name)).ok();
    context.variables.exported("TZ").and_then(named).unwrap_or(TimeZone::UTC)
}

fn at(nanoseconds: i64, zone: &TimeZone) -> ZonedDateTime {
    Timestamp::from_nanosecond(nanoseconds.into()).unwrap_or_default().to_zoned_datetime(zone.clone())
}

pub fn now(context: &Context) -> ZonedDateTime {
    at(clock::since_epoch().as_nanos() as i64, &zone(context))
}

pub fn nanoseconds(time: &ZonedDateTime) -> i64 {
    time.timestamp().as_nanosecond().clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

fn format(time: &ZonedDateTime, format: &str) -> String {
    let config = Config::new().custom(PosixCustom::new()).lenient(true);
    BrokenDownTime::from(time).to_string_with_config(&config, format).unwrap_or_default()
}

pub fn show(nanoseconds: i64, zone: &TimeZone, template: &str) -> String {
    format(&at(nanoseconds, zone), template)
}

fn absolute(text: &str, now: &ZonedDateTime) -> Option<ZonedDateTime> {
    let zone = now.time_zone().clone();
    if let Some(seconds) = text.strip_prefix('@') {
        let nanoseconds = seconds.parse::<i64>().map(|whole| i128::from(whole) * 1_000_000_000);
        let nanoseconds =
            nanoseconds.or_else(|_| seconds.parse::<f64>().map(|value| (value * 1e6).round() as i128 * 1000));
        return Some(Timestamp::from_nanosecond(nanoseconds.ok()?).ok()?.to_zoned_datetime(zone));
    }
    if text.is_empty() {
        return Some(now.clone());
    }
    let text = text.replace(" UTC", " +0000").replace(" GMT", " +0000");
    let spelled = ["%a, %d %b %Y %T %z", "%a %b %e %T %z %Y", "%F %z"].map(|format| strtime::parse(format, &text));
    let spelled = spelled.into_iter().find_map(|parsed| parsed.ok()?.to_timestamp().ok());
    if let Some(instant) = spelled.or_else(|| text.replace(" +", "+").replace(" -", "-").parse().ok()) {
        return Some(instant.to_zoned_datetime(zone));
    }
    let dated = ["%Y/%m/%d", "%m/%d/%Y", "%b %d %Y", "%d %b %Y"].map(|format| strtime::parse(format, &text));
    let dated = dated.into_iter().find_map(|parsed| parsed.ok()?.to_datetime().ok());
    dated.or_else(|| text.parse::<DateTime>().ok())?.to_zoned_datetime(zone).ok()
}

/// Takes an offset such as `3 days ago` off the end of `words`.
fn offset(words: &mut &[&str]) -> Option<Span> {
    let (sign, rest) = words.strip_suffix(&["ago"]).map_or((1, *words), |rest| (-1, rest));
    let (count, unit, rest) = match rest {
        [rest @ .., "now" | "today"] => (0, "day", rest),
        [rest @ .., "yesterday"] => (-1, "day", rest),
        [rest @ .., "tomorrow"] => (1, "day", rest),
        [rest @ .., "last", unit] => (-1, *unit, rest),
        [rest @ .., "next", unit] => (1, *unit, rest),
        [rest @ .., count, unit] => (count.parse::<i32>().ok()?, *unit, rest),
        _ => return None,
    };
    let (span, count) = (Span::new(), i64::from(count) * sign);
    let span = match unit.trim_end_matches('s') {
        "sec" | "second" => span.try_seconds(count),
        "min" | "minute" => span.try_minutes(count),
        "hour" => span.try_hours(count),
        "day" => span.try_days(count),
        "week" => span.try_weeks(count),
        "month" => span.try_months(count),
        "year" => span.try_years(count),
        _ => return None,
    };
    span.ok().inspect(|_| *words = rest)
}

/// A date, `@seconds` or nothing, followed by any number of offsets.
pub fn parse(text: &str, now: &ZonedDateTime) -> Result<ZonedDateTime, String> {
    let words: Vec<_> = text.split_whitespace().collect();
    let mut words = &words[..];
    let offsets: Vec<_> = std::iter::from_fn(|| offset(&mut words)).collect();
    let time = absolute(&words.join(" "), now);
    time.and_then(|time| offsets.into_iter().try_fold(time, |time, span| time.checked_add(span).ok()))
        .ok_or(format!("invalid date '{text}'"))
}

/// `[[CC]YY]MMDDhhmm[.ss]`
pub fn parse_stamp(text: &str, now: &ZonedDateTime) -> Result<ZonedDateTime, String> {
    let (digits, seconds) = text.split_once('.').unwrap_or((text, "00"));
    let year = match digits.len() {
        8 => now.year().to_string(),
        10 => (if digits < "69" { "20" } else { "19" }).into(),
        _ => String::new(),
    };
    let time = strtime::parse("%Y%m%d%H%M%S", year + digits + seconds).and_then(|parsed| parsed.to_datetime());
    time.and_then(|time| time.to_zoned_datetime(now.time_zone().clone()))
        .map_err(|_| format!("invalid date format '{text}'"))
}

pub fn date(tool: &mut Tool) -> Outcome {
    let arguments = tool.arguments("d|date: I|iso-8601? r|reference: R|rfc-email rfc-3339: u|utc|universal")?;
    arguments.at_most(1)?;
    let zone = if arguments.has("u") { TimeZone::UTC } else { zone(tool) };
    let now = at(clock::since_epoch().as_nanos() as i64, &zone);
    let time = match arguments.value("r") {
        Some(file) => at(tool.stat(file).about(file)?.modified, &zone),
        None => parse(arguments.value("d").unwrap_or_default(), &now)?,
    };
    let template = match (arguments.operands.first(), arguments.value("I"), arguments.value("rfc-3339")) {
        (Some(operand), ..) => operand.strip_prefix('+').ok_or("cannot set date: Operation not permitted")?,
        (_, Some("" | "d" | "date"), _) | (.., Some("date")) => "%F",
        (_, Some("h" | "hours"), _) => "%FT%H%:z",
        (_, Some("m" | "minutes"), _) => "%FT%R%:z",
        (_, Some("s" | "seconds"), _) => "%FT%T%:z",
        (_, Some("ns"), _) => "%FT%T,%9f%:z",
        (.., Some("seconds")) => "%F %T%:z",
        (.., Some("ns")) => "%F %T.%9f%:z",
        (_, Some(other), _) | (.., Some(other)) => return Err(format!("invalid argument '{other}'").into()),
        _ if arguments.has("R") => "%a, %d %b %Y %T %z",
        _ => "%a %b %e %T %Z %Y",
    };
    tool.println(&format(&time, template));
    Ok(())
}
