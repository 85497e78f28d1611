//! .NET's `TimeSpan` and `DateTime` as XML Schema spells them.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use cna_formats::{DateTime, TimeSpan};

const SECOND: u64 = TimeSpan::TICKS_PER_SECOND as u64;
const MINUTE: u64 = 60 * SECOND;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;
/// The end of the year 9999.
const LAST_TICK: u64 = 3_652_059 * DAY - 1;
const UTC: u8 = 1;
const LOCAL: u8 = 2;

/// Reads `-P1Y2M3DT4H5M6.7S`. As in .NET, a year is 365 days and a month 30.
pub(crate) fn parse_span(text: &str) -> Option<TimeSpan> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let body = text.strip_prefix('P').filter(|body| !body.is_empty() && !body.ends_with('T'))?;
    let (mut date, mut time) = body.split_once('T').unwrap_or((body, ""));
    let field = |rest: &mut &str, mark: char| match rest.split_once(mark) {
        Some((digits, after)) => {
            *rest = after;
            whole(digits)
        }
        None => Some(0),
    };
    let (years, months, days) =
        (field(&mut date, 'Y')?, field(&mut date, 'M')?, field(&mut date, 'D')?);
    let (hours, minutes) = (field(&mut time, 'H')?, field(&mut time, 'M')?);
    let seconds = if time.is_empty() { "0" } else { time.strip_suffix('S')? };
    let (seconds, fraction) = seconds.split_once('.').unwrap_or((seconds, "0"));
    if !date.is_empty() || !fraction.bytes().all(|it| it.is_ascii_digit()) {
        return None;
    }
    let days = (years + months / 12) * 365 + months % 12 * 30 + days;
    let seconds = ((days * 24 + hours) * 60 + minutes) * 60 + whole(seconds)?;
    let fraction = fraction
        .bytes()
        .chain([b'0'; 7])
        .take(7)
        .fold(0, |sum, it| sum * 10 + i128::from(it - b'0'));
    Some(TimeSpan { ticks: (sign * (seconds * i128::from(SECOND) + fraction)).try_into().ok()? })
}

fn whole(digits: &str) -> Option<i128> {
    digits.parse::<u64>().ok().map(i128::from)
}

pub(crate) fn format_span(span: TimeSpan) -> String {
    let ticks = span.ticks.unsigned_abs();
    let part = |count: u64, mark: char| {
        if count == 0 { String::new() } else { format!("{count}{mark}") }
    };
    let mut time = part(ticks % DAY / HOUR, 'H') + &part(ticks % HOUR / MINUTE, 'M');
    if !ticks.is_multiple_of(MINUTE) || ticks == 0 {
        time += &format!("{}{}S", ticks % MINUTE / SECOND, fraction(ticks));
    }
    let (sign, mark) =
        (if span.ticks < 0 { "-" } else { "" }, if time.is_empty() { "" } else { "T" });
    format!("{sign}P{}{mark}{time}", part(ticks / DAY, 'D'))
}

fn fraction(ticks: u64) -> String {
    format!(".{:07}", ticks % SECOND).trim_end_matches('0').trim_end_matches('.').to_owned()
}

fn epoch() -> NaiveDateTime {
    NaiveDate::from_ymd_opt(1, 1, 1).unwrap_or_default().and_time(NaiveTime::MIN)
}

/// Reads `2010-09-16T12:30:00.5Z`. A time with an offset becomes local time, and the place of a
/// build must not matter, so local time is taken to be UTC's.
pub(crate) fn parse_date(text: &str) -> Option<DateTime> {
    let (date, rest) = NaiveDate::parse_and_remainder(text, "%Y-%m-%d").ok()?;
    let (time, zone) =
        NaiveTime::parse_and_remainder(rest, "T%H:%M:%S%.f").unwrap_or((NaiveTime::MIN, rest));
    let (kind, offset) = match zone {
        "" => (0, 0),
        "Z" => (UTC, 0),
        _ if zone.len() == 6 => {
            (LOCAL, zone.parse::<chrono::FixedOffset>().ok()?.local_minus_utc())
        }
        _ => return None,
    };
    let since = date.and_time(time) - epoch() - TimeDelta::seconds(offset.into());
    let ticks = i128::from(since.num_seconds()) * i128::from(SECOND)
        + i128::from(since.subsec_nanos() / 100);
    let ticks = u64::try_from(ticks).ok().filter(|&ticks| ticks <= LAST_TICK)?;
    Some(DateTime::new(ticks, kind))
}

pub(crate) fn format_date(date: DateTime) -> Option<String> {
    let zone =
        ["", "Z", "+00:00"].get(usize::from(date.kind())).filter(|_| date.ticks() <= LAST_TICK)?;
    let moment = epoch() + TimeDelta::seconds((date.ticks() / SECOND) as i64);
    Some(format!("{}{}{zone}", moment.format("%Y-%m-%dT%H:%M:%S"), fraction(date.ticks())))
}
