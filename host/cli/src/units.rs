//! Sizes and times as people type them.

use std::time::Duration;

/// Reads a number followed by one of `units`, in any letter case.
fn quantity(text: &str, units: &[(&[&str], f64)]) -> Option<f64> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let (_, factor) =
        units.iter().find(|(names, _)| names.iter().any(|name| name.eq_ignore_ascii_case(unit.trim())))?;
    Some(number.parse::<f64>().ok()? * factor)
}

pub fn size(text: &str) -> Result<u64, &'static str> {
    const K: f64 = 1024.0;
    let units: [(&[&str], f64); _] = [
        (&["", "b"], 1.0),
        (&["k", "kb", "kib"], K),
        (&["m", "mb", "mib"], K * K),
        (&["g", "gb", "gib"], K * K * K),
        (&["t", "tb", "tib"], K * K * K * K),
    ];
    quantity(text, &units).map(|bytes| bytes as u64).ok_or("expected a size such as `256M` or `2G`")
}

pub fn time(text: &str) -> Result<Duration, &'static str> {
    let units: [(&[&str], f64); _] = [(&["ms"], 0.001), (&["", "s"], 1.0), (&["m", "min"], 60.0), (&["h"], 3600.0)];
    let time = quantity(text, &units).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a time above zero, such as `500ms`, `30s` or `5m`")
}
