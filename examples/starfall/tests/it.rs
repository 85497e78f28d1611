//! Plays the sample: by script without a window, and by hand in a real one.

use std::path::Path;
use std::process::Command;

use cna::game::GameResult;
use cna::input::{InputEvent, Keys};
use cna_content::pipeline::{Options, Project, Session, Utf8Path};
use cna_testkit::{Display, Picture, copy_folder, eventually, repository};
use starfall::Starfall;
use tempfile::TempDir;

/// A copy of the content, built into its `bin`.
fn content() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    copy_folder(&repository().join("testdata/Content"), folder.path());
    build(folder.path());
    folder
}

fn build(folder: &Path) {
    let project =
        Project::from_manifest(&Utf8Path::from_path(folder).unwrap().join("content.toml")).unwrap();
    let compiler = cna_content::compiler();
    let summary =
        Session::new(&compiler, project, Options::default()).unwrap().build(&|_| {}).unwrap();
    assert_eq!(summary.failed, 0);
}

fn edit(folder: &TempDir, file: &str, from: &str, to: &str) {
    let path = folder.path().join(file);
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.contains(from));
    std::fs::write(path, text.replace(from, to)).unwrap();
    build(folder.path());
}

#[test]
fn the_robot_catches_a_star_and_it_chimes() -> GameResult {
    let folder = content();
    let mut game = starfall::options()
        .content(folder.path().join("bin"))
        .hot_reload()
        .headless(Starfall::load)?;
    game.frames(2)?;
    assert!(game.sound().iter().any(|it| it[0].abs() > 0.02), "the music plays");
    game.send(InputEvent::Key(Keys::M, true));
    game.hold(Keys::Right, 26)?;
    assert_eq!(game.game().score(), 0);
    game.hold(Keys::Right, 3)?;
    assert_eq!(game.game().score(), 1);
    assert!(game.sound().iter().any(|it| it[0].abs() > 0.15));

    edit(&folder, "Levels/Island.xml", "1.8 0.9", "-1 0");
    eventually("the level", || game.frames(1).ok().filter(|()| game.game().score() == 0));
    game.hold(Keys::Escape, 1)?;
    assert!(game.has_exited());
    Ok(())
}

/// How many pixels of the screen have the stars' yellow.
fn yellow(picture: &Picture) -> usize {
    picture
        .pixels
        .iter()
        .filter(|it| it[0] > 215 && (185..235).contains(&it[1]) && it[2] < 100)
        .count()
}

#[test]
fn in_a_window_it_takes_keys_and_follows_edits() {
    for renderer in ["software", "gpu"] {
        let (folder, display) = (content(), Display::new(1280, 720));
        let mut command = Command::new(env!("CARGO_BIN_EXE_starfall"));
        let mut game = display
            .open(command.arg(folder.path().join("bin")).env("CNA_RENDERER", renderer), "Starfall");
        let first = display.await_picture("the stars", |it| yellow(it) > 1000);
        let score = |it: &Picture| {
            (1140..1180)
                .flat_map(|x| (32..64).map(move |y| (x, y)))
                .map(|(x, y)| it.at(x, y) == [255, 248, 220, 255])
                .collect::<Vec<_>>()
        };
        assert!(score(&first).contains(&true));
        display.xdotool("keydown Right");
        display.await_picture("a higher score", |it| score(it) != score(&first));
        display.xdotool("keyup Right");

        let green = Picture { width: 1, pixels: vec![[0, 255, 0, 255]] };
        green.save(&folder.path().join("Sprites/Sky.png"));
        edit(&folder, "Shaders/Dusk.fx", "Vignette = 0.45", "Vignette = 0");
        display
            .await_picture("a green sky without a vignette", |it| it.at(5, 5) == [0, 255, 0, 255]);

        // The picture keeps its shape in a square window.
        display.xdotool(&format!("windowsize {} 640 640", display.await_title("Starfall")));
        display.await_picture("black bars", |it| {
            [139, 140, 499, 500].map(|y| it.at(1, y)[1] > 0) == [false, true, true, false]
        });
        display.xdotool("key Escape");
        assert!(eventually("the exit", || game.0.try_wait().unwrap()).success());
    }
}
