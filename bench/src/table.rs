//! The Markdown table of results.

use std::fmt;
use std::time::Duration;

pub const HEADING: &str = "| Work | Tool | Wall time | Its time over ours | Peak memory | Also |\n\
                           | --- | --- | --- | --- | --- | --- |";

/// One tool's results on one row.
#[derive(Default)]
pub struct Line {
    pub tool: String,
    /// `None` for a tool that is absent.
    pub time: Option<Duration>,
    pub ratio: Option<Figure>,
    pub peak: Option<Figure>,
    pub others: Vec<Figure>,
}

impl Line {
    /// Adds a figure worked out from the wall time in seconds, unless the tool is absent.
    pub fn derive(&mut self, figure: impl FnOnce(f64) -> Figure) {
        let seconds = self.time.map(|time| time.as_secs_f64());
        self.others.extend(seconds.map(figure));
    }

    /// Holds the peak memory to a target.
    pub fn limit_memory(&mut self, megabytes: f64) {
        self.peak = self.peak.map(|peak| peak.at_most(megabytes));
    }
}

/// A measured number, perhaps held to a target.
#[derive(Clone, Copy)]
pub struct Figure {
    value: f64,
    unit: &'static str,
    decimals: usize,
    /// The target, and whether it is met.
    verdict: Option<(f64, bool)>,
}

impl Figure {
    /// Shown to three digits. `unit` brings its own space.
    pub fn new(value: f64, unit: &'static str) -> Self {
        let decimals = match value {
            ..10.0 => 2,
            ..100.0 => 1,
            _ => 0,
        };
        Self { value, unit, decimals, verdict: None }
    }

    fn time(time: Duration) -> Self {
        match time.as_secs_f64() {
            seconds @ 1.0.. => Self::new(seconds, " s"),
            seconds => Self::new(seconds * 1e3, " ms"),
        }
    }

    pub fn megabytes(bytes: u64) -> Self {
        Self::new(bytes as f64 / 1e6, " MB")
    }

    pub fn decibels(value: f64) -> Self {
        Self::new(value, " dB").with_decimals(2)
    }

    pub fn with_decimals(self, decimals: usize) -> Self {
        Self { decimals, ..self }
    }

    pub fn at_least(mut self, target: impl Into<Option<f64>>) -> Self {
        self.verdict = target.into().map(|target| (target, self.value >= target));
        self
    }

    pub fn at_most(mut self, target: f64) -> Self {
        self.verdict = Some((target, self.value <= target));
        self
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.*}{}", self.decimals, self.value, self.unit)?;
        match self.verdict {
            Some((target, true)) => write!(f, " (target {target}: met)"),
            Some((target, false)) => write!(f, " (target {target}: **missed**)"),
            None => Ok(()),
        }
    }
}

/// The table's lines for one row.
pub fn render(work: &str, lines: &[Line]) -> String {
    let show = |figure: Option<Figure>| figure.map(|figure| figure.to_string());
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        let others: Vec<_> = line.others.iter().map(Figure::to_string).collect();
        let cells = [
            (index == 0).then(|| work.to_owned()),
            Some(line.tool.clone()),
            show(line.time.map(Figure::time)).or_else(|| Some("absent".to_owned())),
            show(line.ratio),
            show(line.peak),
            (!others.is_empty()).then(|| others.join("; ")),
        ];
        for cell in cells {
            text += &cell.map_or_else(|| "| ".to_owned(), |cell| format!("| {cell} "));
        }
        text += "|\n";
    }
    text
}
