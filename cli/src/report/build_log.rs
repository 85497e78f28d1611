//! Shows a build as it goes: a progress bar, a line for each asset, and a summary.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::sync::Mutex;

use cna_pipeline::{Diagnostic, Event, Summary, Utf8Path, Utf8PathBuf};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::{Console, count, printable, time};

/// How much is said of each asset.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    Summary,
    Changes,
    Reasons,
}

pub(crate) struct BuildLog<'a> {
    console: &'a Console,
    /// The output folder, in a watch.
    watched: Option<Utf8PathBuf>,
    state: Mutex<State>,
}

struct State {
    detail: Detail,
    bar: Option<ProgressBar>,
    /// A thousand assets that fail for one reason are one error.
    shown: HashSet<Diagnostic>,
}

impl<'a> BuildLog<'a> {
    pub fn new(console: &'a Console, detail: Detail) -> Self {
        Self {
            console,
            watched: None,
            state: Mutex::new(State { detail, bar: None, shown: HashSet::new() }),
        }
    }

    /// The first build is summarised like any other. After it, each change has a line.
    pub fn watching(console: &'a Console, explain: bool, output: Utf8PathBuf) -> Self {
        Self {
            watched: Some(output),
            ..Self::new(console, if explain { Detail::Reasons } else { Detail::Summary })
        }
    }

    pub fn event(&self, event: Event<'_>) {
        let mut state = self.state.lock().expect("nothing panics under this lock");
        match event {
            Event::Queued(assets) => self.start(&mut state, assets),
            Event::Checked(summary) => {
                self.summary(summary, self.watched.as_deref().unwrap_or("".into()));
                self.console.event(|| json!({"event": "watching"}));
                self.console.status("watching for changes");
                state.detail = state.detail.max(Detail::Changes);
            }
            _ => {}
        }
        let State { detail, bar, shown } = &mut *state;
        let news: Vec<_> =
            event.diagnostics().iter().filter(|it| shown.insert((*it).clone())).collect();
        let line = line(event, *detail);
        let print = || {
            line.iter().for_each(|line| self.console.status(line));
            news.iter().for_each(|diagnostic| self.console.diagnostic(diagnostic));
        };
        match bar {
            Some(bar) if line.is_some() || !news.is_empty() => bar.suspend(print),
            _ => print(),
        }
        if let Some(json) = self.console.json.then(|| to_json(event)).flatten() {
            self.console.print_json(&json);
        }
        if let (
            Event::Built { source, .. } | Event::Failed { source, .. } | Event::Included(source),
            Some(running),
        ) = (event, &*bar)
        {
            running.set_message(printable(source));
            running.inc(1);
            if Some(running.position()) == running.length() {
                running.finish_and_clear();
                *bar = None;
            }
        }
        // In a watch, a mistake that is made again is news again.
        if self.watched.is_some() && matches!(event, Event::Diagnostic(_) | Event::Checked(_)) {
            shown.clear();
        }
    }

    fn start(&self, state: &mut State, assets: usize) {
        let wants_bar =
            !self.console.quiet && !self.console.json && std::io::stderr().is_terminal();
        if self.watched.is_some() {
            state.shown.clear();
        }
        if wants_bar && (self.watched.is_none() || state.detail == Detail::Summary) {
            let style = ProgressStyle::with_template("[{bar:30}] {pos}/{len} {wide_msg}")
                .expect("the template is valid");
            let bar = ProgressBar::new(assets as u64).with_style(style.progress_chars("=> "));
            bar.tick();
            state.bar = Some(bar);
        }
    }

    pub fn summary(&self, summary: &Summary, output: &Utf8Path) {
        self.console.event(|| {
            let mut json = json!(summary);
            json["event"] = "summary".into();
            json["output"] = output.as_str().into();
            json["seconds"] = summary.duration.as_secs_f64().into();
            json
        });
        let Summary { built, cached, unchanged, failed, removed, .. } = *summary;
        let counts = [
            (built, "built"),
            (cached, "from the cache"),
            (unchanged, "unchanged"),
            (removed, "removed"),
            (failed, "failed"),
        ];
        let counts = super::counts(&counts);
        self.console.status(&format!("{output}: {counts} ({})", time(summary.duration)));

        if let Some(example) = summary.not_shipped.keys().next_back() {
            let dotted = |extension: &str| {
                if extension.is_empty() {
                    "no extension".to_owned()
                } else {
                    format!(".{extension}")
                }
            };
            let kinds: Vec<_> =
                summary.not_shipped.keys().map(|extension| dotted(extension)).collect();
            let pattern =
                if example.is_empty() { "its/path".to_owned() } else { format!("**/*.{example}") };
            self.console.status(&format!(
                "not shipped: {} ({}); to ship them, add a [[rule]] with match = \"{pattern}\" and as = \"copy\"",
                count(summary.not_shipped.values().sum(), "file"),
                kinds.join(", "),
            ));
        }
        for folder in &summary.ignored_folders {
            self.console.status(&format!(
                "{folder}/ holds sources, but is ignored; move them, or set `ignored-folders`"
            ));
        }
    }
}

fn line(event: Event<'_>, detail: Detail) -> Option<String> {
    let (line, reason) = match event {
        Event::Waiting => return Some("waiting for another build of this project".to_owned()),
        _ if detail == Detail::Summary => return None,
        Event::Built { source, output, reason, cached, duration, .. } => {
            let origin = if cached { "from the cache, " } else { "" };
            (
                format!("built {output} from {source} ({origin}{})", time(duration)),
                reason.to_string(),
            )
        }
        Event::Failed { source, reason, .. } => {
            (format!("failed to build {source}"), reason.to_string())
        }
        Event::Removed(output) => (format!("removed {output}"), "no source makes it".to_owned()),
        _ => return None,
    };
    Some(if detail == Detail::Reasons { format!("{line}: {reason}") } else { line })
}

fn to_json(event: Event<'_>) -> Option<serde_json::Value> {
    Some(match event {
        Event::Waiting => json!({"event": "waiting"}),
        Event::Built { source, output, reason, cached, duration, .. } => json!({
            "event": "built",
            "source": source,
            "output": output,
            "reason": reason.to_string(),
            "cached": cached,
            "seconds": duration.as_secs_f64(),
        }),
        Event::Failed { source, output, .. } => {
            json!({"event": "failed", "source": source, "output": output})
        }
        Event::Removed(output) => json!({"event": "removed", "output": output}),
        _ => return None,
    })
}
