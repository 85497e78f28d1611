//! Runs several tools on one job in turns, so that a change in the machine's load hits them alike.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::meter::{self, Cost};
use crate::table::{Figure, Line};

/// A first run shorter than this only warms the caches; in a longer one they hardly matter.
const WARM_UP_BELOW: Duration = Duration::from_secs(5);
/// A tool that has run for this long in all sits out the remaining turns.
const PATIENCE: Duration = Duration::from_secs(60);

type Job = Box<dyn FnMut() -> Result<Cost>>;

/// One tool's way of doing a row's job.
pub struct Contender {
    name: String,
    job: Option<Job>,
    cleared: Option<PathBuf>,
    target: Option<f64>,
}

impl Contender {
    /// A tool that is not installed.
    pub fn absent(name: &str) -> Self {
        Self { name: name.to_owned(), job: None, cleared: None, target: None }
    }

    /// A job that measures itself.
    pub fn measured(name: &str, job: impl FnMut() -> Result<Cost> + 'static) -> Self {
        Self { job: Some(Box::new(job)), ..Self::absent(name) }
    }

    /// Commands that run one after another.
    pub fn commands(name: &str, commands: Vec<Command>) -> Self {
        Self::measured(name, move || {
            commands.iter().try_fold(Cost::default(), |sum, command| {
                let cost = meter::measure(command)?;
                Ok(Cost { time: sum.time + cost.time, peak: sum.peak.max(cost.peak) })
            })
        })
    }

    /// A job done inside this process.
    pub fn function(name: &str, mut job: impl FnMut() -> Result<()> + 'static) -> Self {
        Self::measured(name, move || {
            let start = Instant::now();
            job()?;
            Ok(Cost { time: start.elapsed(), peak: None })
        })
    }

    /// Leaves the tool out unless it is `present`.
    pub fn only_if(mut self, present: bool) -> Self {
        self.job = self.job.filter(|_| present);
        self
    }

    /// Empties `output` before each run, off the clock.
    pub fn cold(mut self, output: PathBuf) -> Self {
        self.cleared = Some(output);
        self
    }

    /// How many times faster than this tool we aim to be.
    pub fn target(mut self, ratio: f64) -> Self {
        self.target = Some(ratio);
        self
    }

    /// Runs once, off the clock, so that the timed runs find everything built.
    pub fn primed(mut self) -> Result<Self> {
        self.run_once()?;
        Ok(self)
    }

    fn run_once(&mut self) -> Result<Option<Cost>> {
        let Some(job) = &mut self.job else {
            return Ok(None);
        };
        if let Some(folder) = &self.cleared {
            if folder.exists() {
                std::fs::remove_dir_all(folder)?;
            }
            std::fs::create_dir_all(folder)?;
        }
        job().map(Some).with_context(|| self.name.clone())
    }
}

/// Gives each contender `runs` timed turns, and returns their lines in the same order.
pub fn run(mut contenders: Vec<Contender>, runs: usize) -> Result<Vec<Line>> {
    let mut costs = vec![Vec::<Cost>::new(); contenders.len()];
    for turn in 0..=runs {
        for (contender, costs) in contenders.iter_mut().zip(&mut costs) {
            let spent: Duration = costs.iter().map(|cost| cost.time).sum();
            if costs.len() < runs && spent < PATIENCE {
                let cost = contender.run_once()?;
                costs.extend(cost.filter(|cost| turn > 0 || cost.time >= WARM_UP_BELOW));
            }
        }
    }
    let times = |costs: &[Cost]| median(costs.iter().map(|cost| cost.time).collect());
    let ours = costs.first().and_then(|costs| times(costs));
    let lines = contenders.into_iter().zip(&costs).enumerate();
    Ok(lines
        .map(|(index, (contender, costs))| {
            let time = times(costs);
            let ratio = time.zip(ours).filter(|_| index > 0).map(|(theirs, ours)| {
                let figure = Figure::new(theirs.div_duration_f64(ours), "x");
                figure.at_least(contender.target)
            });
            let peak = costs.iter().filter_map(|cost| cost.peak).max();
            Line {
                tool: contender.name,
                time,
                ratio,
                peak: peak.map(Figure::megabytes),
                others: Vec::new(),
            }
        })
        .collect())
}

/// The middle value; of two, the larger.
pub fn median(mut times: Vec<Duration>) -> Option<Duration> {
    times.sort();
    times.get(times.len() / 2).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn taking(name: &str, milliseconds: Vec<u64>) -> Contender {
        let mut times = milliseconds.into_iter().map(Duration::from_millis);
        Contender::measured(name, move || {
            let time = times.next().context("ran too often")?;
            Ok(Cost { time, peak: None })
        })
    }

    #[test]
    fn ratios_compare_medians_without_the_warm_up() {
        let contenders = vec![
            taking("ours", vec![900, 10, 30, 20]),
            taking("quick", vec![1, 50, 40, 60]).target(2.0),
            taking("slow", vec![40_000, 40_000]).target(3000.0),
            Contender::absent("gone"),
        ];
        let table = crate::table::render("Job", &run(contenders, 3).unwrap());
        assert_eq!(
            table,
            "| Job | ours | 20.0 ms | | | |\n\
             | | quick | 50.0 ms | 2.50x (target 2: met) | | |\n\
             | | slow | 40.0 s | 2000x (target 3000: **missed**) | | |\n\
             | | gone | absent | | | |\n"
        );
    }
}
