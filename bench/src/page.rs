//! Puts the results on the manual's performance page, as its table and its chart.

use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result};
use cna_testkit::repository;

use crate::bench::OURS;
use crate::table::{self, Figure, Line};

const ROW_HEIGHT: usize = 18;
/// Where a ratio of one lies, and how far from there a ratio of ten.
const LEVEL: f64 = 270.0;
const DECADE: f64 = 160.0;

/// One bar: how many times longer than us the fastest peer of a row takes.
pub struct Bar {
    row: &'static str,
    peer: String,
    ratio: f64,
}

impl Bar {
    /// `None` for a row without peers.
    pub fn new(row: &'static str, lines: &[Line]) -> Option<Self> {
        let ours = lines.first()?.time?;
        let peers = lines.iter().filter(|it| !it.tool.starts_with(OURS));
        let (time, peer) =
            peers.filter_map(|it| Some((it.time?, it.tool.replace('`', "")))).min()?;
        Some(Self { row, peer, ratio: time.div_duration_f64(ours) })
    }
}

/// Replaces the page's table with these rows, and its chart.
pub fn publish(rows: &str, bars: &mut [Bar]) -> Result<()> {
    let path = repository().join("docs/performance.md");
    let page = fs::read_to_string(&path)?;
    fs::write(&path, with_table(&page, rows).context("the page has no table")?)?;
    bars.sort_by(|a, b| b.ratio.total_cmp(&a.ratio));
    Ok(fs::write(path.with_extension("svg"), chart(bars)?)?)
}

fn with_table(page: &str, rows: &str) -> Option<String> {
    let (before, table) = page.split_once(table::HEADING)?;
    let (_, after) = table.split_once("\n\n")?;
    Some(format!("{before}{}\n{rows}\n{after}", table::HEADING))
}

fn chart(bars: &[Bar]) -> Result<String> {
    let place = |ratio: f64| (LEVEL + DECADE * ratio.log10()).round();
    let height = ROW_HEIGHT * (bars.len() + 4);
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 {height}" font-family="sans-serif" font-size="12">
<rect width="860" height="{height}" fill="#fff"/>
<text x="10" y="20" font-size="14" font-weight="bold">The fastest peer's time over ours, by benchmark: longer is better</text>
"##
    );
    for ratio in [0.5, 1.0, 2.0, 10.0, 100.0] {
        let (x, color) = (place(ratio), if ratio == 1.0 { "#333" } else { "#ddd" });
        writeln!(svg, r#"<path d="M{x} 48V{}" stroke="{color}"/>"#, height - 12)?;
        writeln!(svg, r#"<text x="{x}" y="43" text-anchor="middle">{ratio}x</text>"#)?;
    }
    for (index, Bar { row, peer, ratio }) in bars.iter().enumerate() {
        let (y, end) = (ROW_HEIGHT * (index + 3) + 6, place(*ratio));
        let color = if *ratio < 1.0 { "#d9730d" } else { "#2f6fb2" };
        let (label, figure) = (end.max(LEVEL) + 6.0, Figure::new(*ratio, "x"));
        writeln!(svg, r#"<path d="M{LEVEL} {y}H{end}" stroke="{color}" stroke-width="12"/>"#)?;
        writeln!(svg, r#"<text x="10" y="{y}" dy="4">{row}</text>"#)?;
        writeln!(svg, r#"<text x="{label}" y="{y}" dy="4">{figure} {peer}</text>"#)?;
    }
    Ok(svg + "</svg>\n")
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_bar_is_of_the_fastest_peer_that_is_present() {
        let line = |(tool, seconds): (&str, Option<u64>)| Line {
            tool: tool.into(),
            time: seconds.map(Duration::from_secs),
            ..Line::default()
        };
        let lines = [
            (OURS, Some(2)),
            ("cna-content, gpu", Some(1)),
            ("gone", None),
            ("slow", Some(9)),
            ("quick", Some(6)),
        ];
        let bar = Bar::new("job", &lines.map(line)).unwrap();
        assert_eq!((&*bar.peer, bar.ratio), ("quick", 3.0));
        assert!(Bar::new("job", &lines.map(line)[..3]).is_none());
    }

    #[test]
    fn only_the_table_is_replaced() {
        let page = |rows| format!("Above\n\n{}\n{rows}\nBelow\n\nEnd\n", table::HEADING);
        assert_eq!(with_table(&page("| a |\n| b |\n"), "| c |\n"), Some(page("| c |\n")));
    }
}
