//! `view`: one asset in a window, loaded again whenever it is saved.

mod picture;
mod sound;
mod video;

use std::sync::Arc;

use cna::Reload;
use cna::game::*;
use cna::input::Keys;
use cna_pipeline::{Compiler, Diagnostic, Event, Options, Result, Severity};
use parking_lot::Mutex;

use super::Outcome;
use super::render::{Opened, project_of};
use crate::arguments::View;
use crate::report::Console;

const SIZE: [u32; 2] = [960, 640];

/// What shows one kind of asset.
trait Pane: Game {
    /// What is on show and which keys change it, for the window's title.
    fn caption(&self) -> String;
}

type Open = Box<dyn FnOnce(&mut Host) -> GameResult<Box<dyn Pane>>>;

/// Why the last save could not be shown, until one can.
type Fault = Arc<Mutex<Option<String>>>;

pub(super) fn view(compiler: &Compiler, arguments: &View, console: &Console) -> Result<Outcome> {
    let opened = match Opened::new(compiler, &arguments.file, console) {
        Ok(opened) => opened,
        Err(error) => return Ok(console.failure(&error)),
    };
    let fault = Fault::default();
    let Some(output) = opened.built_in().map(ToOwned::to_owned) else {
        return Ok(show(opened, arguments, &fault, console));
    };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let load = || project_of(&arguments.file, &output);
            let report = |event: Event<'_>| hear(&event, &fault, console);
            let Err(error) = cna_pipeline::watch(compiler, &load, &Options::default(), &report);
            console.diagnostic(&error);
        });
        // A watch never returns, so it ends with the process.
        std::process::exit(i32::from(show(opened, arguments, &fault, console) != Outcome::Success))
    })
}

fn hear(event: &Event<'_>, fault: &Fault, console: &Console) {
    if matches!(event, Event::Built { .. } | Event::Failed { .. }) {
        event.diagnostics().iter().for_each(|it| console.diagnostic(it));
        let error = event.diagnostics().iter().find(|it| it.severity() == Severity::Error);
        *fault.lock() = error.map(|it| it.message().to_owned());
    }
}

fn show(opened: Opened, arguments: &View, fault: &Fault, console: &Console) -> Outcome {
    let open = picture::opener(&opened).or_else(|| sound::opener(&opened, arguments));
    let Some(open) = open.or_else(|| video::opener(&opened)) else {
        return console.failure(&opened.nothing_to_show());
    };
    let name = arguments.file.file_name().unwrap_or_default();
    let mut options = GameOptions::new(name, SIZE[0], SIZE[1]).content(&opened.root).hot_reload();
    (options.renderer, options.window.presentation) =
        (arguments.renderer, PresentationMode::Native);
    match options.run(|host| Ok(Viewer { pane: open(host)?, name, fault, console })) {
        Ok(()) => Outcome::Success,
        Err(error) if error.is::<WindowError>() => console.failure(
            &Diagnostic::error("no-window", error)
                .with_help("`cna-content render` needs no display"),
        ),
        Err(error) => console.failure(&opened.fault(error)),
    }
}

struct Viewer<'a> {
    pane: Box<dyn Pane>,
    name: &'a str,
    fault: &'a Fault,
    console: &'a Console,
}

impl Viewer<'_> {
    /// A save that cannot be shown must not close the window, since the next may mend it.
    fn note(&self, result: GameResult) {
        let Err(error) = result else { return };
        let message = error.to_string();
        if self.fault.lock().replace(message.clone()).as_ref() != Some(&message) {
            self.console
                .diagnostic(&Diagnostic::error("cannot-render", message).in_file(self.name));
        }
    }
}

impl Game for Viewer<'_> {
    fn update(&mut self, host: &mut Host, time: GameTime) -> GameResult {
        if host.input.keyboard.was_pressed(Keys::Escape) {
            host.exit();
        }
        host.window.is_full_screen ^= host.input.keyboard.was_pressed(Keys::F11);
        let result = self.pane.update(host, time);
        self.note(result);
        let fault = self.fault.lock().as_ref().map(|it| format!("error: {it}"));
        let title = format!("{} - {}", self.name, fault.unwrap_or_else(|| self.pane.caption()));
        host.window.title = crate::report::printable(&title).to_string();
        Ok(())
    }

    fn draw(&mut self, host: &mut Host, time: GameTime) -> GameResult {
        let result = self.pane.draw(host, time);
        self.note(result);
        Ok(())
    }

    fn reloaded(&mut self, host: &mut Host, reload: Reload) -> GameResult {
        *self.fault.lock() = None;
        let result = self.pane.reloaded(host, reload);
        self.note(result);
        Ok(())
    }
}

/// The place in a list of `len` that the two keys have moved `index` to.
fn cycle(host: &Host, [back, on]: [Keys; 2], index: usize, len: usize) -> usize {
    let [back, on] = [back, on].map(|key| usize::from(host.input.keyboard.was_pressed(key)));
    (index + on + len.max(1) - back) % len.max(1)
}
