//! A game in a real window. That needs the main thread, which the test harness keeps for itself.
//! The program runs again as a child process, on a screen of its own.

use std::process::{Command, Stdio};
use std::time::Duration;

use cna::game::*;
use cna::graphics::RendererKind;
use cna_testkit::{Running, eventually};

const IS_CHILD: &str = "CNA_WINDOW_CHILD";

/// Sleeps for as long as it can without the focus, and ends when it has that again.
struct Sleeper;

impl Game for Sleeper {
    fn update(&mut self, _: &mut Host, _: GameTime) -> GameResult {
        Ok(())
    }

    fn draw(&mut self, _: &mut Host, _: GameTime) -> GameResult {
        Ok(())
    }

    fn active_changed(&mut self, host: &mut Host, is_active: bool) -> GameResult {
        if is_active {
            host.exit();
        } else {
            (host.inactive_sleep_time, host.window.title) = (Duration::MAX, "Asleep".into());
        }
        Ok(())
    }

    fn exiting(&mut self, host: &mut Host) -> GameResult {
        let display = host.display().unwrap();
        assert_eq!(host.displays(), std::slice::from_ref(&display));
        assert!(display.supported_modes.contains(&display.mode) && host.window_handle().is_some());
        print!("{:?} {:?}", display.mode, host.client_bounds());
        Ok(())
    }
}

fn main() -> GameResult {
    if std::env::var_os(IS_CHILD).is_some() {
        let options = GameOptions::new("Awake", 40, 20);
        return GameOptions { renderer: Some(RendererKind::Software), ..options }
            .run(|_| Ok(Sleeper));
    }
    if !cfg!(target_os = "linux") {
        println!("skipped: needs Xvfb");
        return Ok(());
    }
    let (display, mut command) =
        (cna_testkit::Display::new(320, 200), Command::new(std::env::current_exe()?));
    command.env(IS_CHILD, "1").env("WINIT_X11_SCALE_FACTOR", "1").stdout(Stdio::piped());
    let Running(child) = &mut Running(display.admit(&mut command).spawn()?);
    // Without a window manager, a window opens without the focus.
    let window = display.await_title("Asleep");
    display.xdotool(&format!("windowmove --sync {window} 30 50 windowfocus {window}"));
    assert!(eventually("the exit", || child.try_wait().unwrap()).success());
    assert_eq!(
        std::io::read_to_string(child.stdout.take().unwrap())?,
        "DisplayMode { width: 320, height: 200 } Some(Rectangle { x: 30, y: 50, width: 40, height: 20 })"
    );
    Ok(())
}
