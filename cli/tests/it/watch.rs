//! `watch`, as editors and version control really change files.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread::sleep;
use std::time::{Duration, Instant};

use cna_testkit::{copy_folder, repository};
use serde_json::Value as Json;

use crate::studio::{Studio, contents, noise};

/// Only a broken watch takes this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// Longer than the watch waits before it believes a deletion or a failure.
const SILENCE: Duration = Duration::from_millis(700);

struct Watch {
    process: Child,
    lines: Receiver<String>,
}

impl Watch {
    fn spawn(studio: &Studio, arguments: &[&str]) -> Self {
        let mut command = studio.command(&[&["watch"], arguments].concat());
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (sender, lines) = channel();
        let stdout = BufReader::new(process.stdout.take().unwrap());
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let watch = Self { process, lines };
        while !watch.line().contains("watching") {}
        watch
    }

    fn start(studio: &Studio) -> Self {
        Self::spawn(studio, &["--json"])
    }

    fn line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("the watch says something")
    }

    /// Asserts that these events come next, in any order, and then no more.
    #[track_caller]
    fn expect(&self, expected: &[&str]) {
        let brief = |line: String| {
            let event: Json = serde_json::from_str(&line).unwrap();
            let subject = event["code"].as_str().or(event["output"].as_str()).unwrap_or_default();
            format!("{} {subject}", event["event"].as_str().unwrap()).trim().to_owned()
        };
        let mut events: Vec<_> = expected.iter().map(|_| brief(self.line())).collect();
        events.extend(std::iter::from_fn(|| self.lines.recv_timeout(SILENCE).ok()).map(brief));
        events.sort();
        assert_eq!(events, expected);
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// Waits until the watched output equals a clean build's.
#[track_caller]
fn assert_converges(studio: &Studio, watch: &Watch) {
    let _ = fs::remove_dir_all(studio.path("Clean"));
    studio.build(&["-o", "Clean"]);
    let (expected, started) = (contents(&studio.path("Clean")), Instant::now());
    loop {
        while watch.lines.recv_timeout(SILENCE).is_ok() {}
        let watched = contents(&studio.output(""));
        if watched == expected {
            return;
        }
        assert!(started.elapsed() < PATIENCE, "{:?}\n{:?}", watched.keys(), expected.keys());
    }
}

#[test]
fn each_way_of_saving_is_one_rebuild() {
    let studio = Studio::with_pictures(&["Art/a.png", "Art/b.png"]);
    let watch = Watch::start(&studio);
    studio.write("Art/a.png", noise(8, 10));
    watch.expect(&["built Art/a.xnb"]);

    studio.write("Art/a.png.Xk3f", noise(8, 11));
    studio.rename("Art/a.png.Xk3f", "Art/a.png");
    watch.expect(&["built Art/a.xnb"]);

    let picture = noise(8, 12);
    studio.delete("Art/a.png");
    studio.write("Art/a.png", picture);
    watch.expect(&["built Art/a.xnb"]);

    studio.write("Art/a.png", noise(8, 12));
    watch.expect(&[]);
    assert_converges(&studio, &watch);
}

#[test]
fn each_change_is_one_plain_line() {
    let studio = Studio::with_pictures(&["a.png"]);
    let watch = Watch::spawn(&studio, &[]);
    studio.write("b.png", noise(8, 1));
    assert!(watch.line().starts_with("built b.xnb from b.png ("));
    studio.delete("a.png");
    assert_eq!(watch.line(), "removed a.xnb");
}

#[cfg(target_os = "linux")]
#[test]
fn a_slow_save_is_built_once_it_is_whole() {
    let studio = Studio::with_pictures(&["a.png"]);
    let watch = Watch::start(&studio);
    let mut file = fs::File::create(studio.source("a.png")).unwrap();
    for part in noise(32, 1).chunks(1000) {
        sleep(Duration::from_millis(300));
        std::io::Write::write_all(&mut file, part).unwrap();
    }
    drop(file);
    watch.expect(&["built a.xnb"]);
}

#[test]
fn a_broken_save_keeps_the_last_output_and_the_next_recovers() {
    let studio = Studio::with_pictures(&["a.png"]);
    let watch = Watch::start(&studio);
    let good = contents(&studio.output(""));
    for _ in 0..2 {
        studio.write("a.png", &noise(8, 1)[..70]);
        watch.expect(&["diagnostic image-damaged", "failed a.xnb"]);
        assert_eq!(contents(&studio.output("")), good);
        studio.write("a.png", noise(8, 0));
        watch.expect(&["built a.xnb"]);
    }
}

#[test]
fn folders_may_be_moved_in_renamed_and_moved_out() {
    let studio = Studio::with_pictures(&["keep.png", "../Outside/Deep/a.png"]);
    let watch = Watch::start(&studio);
    studio.rename("../Outside", "Art");
    watch.expect(&["built Art/Deep/a.xnb"]);
    studio.rename("Art", "Sprites");
    watch.expect(&["built Sprites/Deep/a.xnb", "removed Art/Deep/a.xnb"]);
    studio.write("Sprites/Deep/a.png", noise(8, 5));
    watch.expect(&["built Sprites/Deep/a.xnb"]);
    studio.rename("Sprites", "../Outside");
    watch.expect(&["removed Sprites/Deep/a.xnb"]);
}

#[test]
fn the_project_file_may_appear_break_and_be_mended() {
    let studio = Studio::with_pictures(&["a.png", "b.png"]);
    let watch = Watch::start(&studio);
    studio.write("content.toml", "[[rule]]\nmatch = 'a.png'\nmipmaps = true");
    watch.expect(&["built a.xnb", "summary Content/bin", "watching"]);
    studio.write("content.toml", "mipmap = true");
    watch.expect(&["diagnostic unknown-setting"]);
    studio.write("content.toml", "mipmaps = true");
    watch.expect(&["built b.xnb", "summary Content/bin", "watching"]);
}

#[test]
fn an_mgcb_project_follows_its_items_and_its_own_edits() {
    let studio = Studio::with_pictures(&["Art/a.png", "unlisted.png", "../Shared/b.png"]);
    studio.write("Content.mgcb", "/build:art\\A.png\n/build:../Shared/b.png;b\n/build:later.png\n");
    let watch = Watch::start(&studio);
    ["Art/a.png", "unlisted.png", "../Shared/b.png", "Later.png"]
        .iter()
        .for_each(|name| studio.write(name, noise(8, 9)));
    watch.expect(&["built art/A.xnb", "built b.xnb", "built later.xnb"]);
    studio.write("Content.mgcb", "/build:Later.png;later\n/build:../Shared/b.png;b\n");
    assert_converges(&studio, &watch);
    assert_eq!(studio.outputs(), ["b.xnb", "later.xnb"]);
}

#[test]
fn a_models_texture_follows_its_picture() {
    let studio = Studio::with_pictures(&["ship.png"]);
    studio.write(
        "ship.obj",
        "mtllib ship.mtl\nusemtl hull\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n",
    );
    studio.write("ship.mtl", "newmtl hull\nmap_Kd ship.png\n");
    let watch = Watch::start(&studio);
    assert_eq!(studio.outputs(), ["ship.xnb", "ship_0.xnb"]);
    studio.write("ship.png", noise(8, 9));
    watch.expect(&["built ship_0.xnb"]);
    studio.write("ship.mtl", "newmtl hull\n");
    watch.expect(&["built ship.xnb", "removed ship_0.xnb"]);
}

#[test]
fn a_dependency_outside_the_folder_may_appear_and_change() {
    let (studio, fonts) = (Studio::new(), repository().join("testdata/Content/Fonts"));
    let description = fs::read_to_string(fonts.join("Hud.spritefont")).unwrap();
    studio.write(
        "Hud.spritefont",
        description.replace("Pebble Pixel", "..\\shared\\fonts\\pebble.ttf"),
    );
    let watch = Watch::start(&studio);
    assert!(studio.outputs().is_empty());
    copy_folder(&fonts, &studio.path("Staging/Fonts"));
    studio.rename("../Staging", "../Shared");
    watch.expect(&["built Hud.xnb"]);
    studio.write(
        "../Shared/Fonts/Pebble.ttf",
        [fs::read(fonts.join("Pebble.ttf")).unwrap(), vec![0; 4]].concat(),
    );
    watch.expect(&["built Hud.xnb"]);
}

#[test]
fn the_whole_folder_may_be_replaced_and_the_output_deleted() {
    let studio = Studio::with_pictures(&["a.png"]);
    let watch = Watch::start(&studio);
    fs::remove_dir_all(studio.source("")).unwrap();
    sleep(SILENCE);
    studio.write("Art/b.png", noise(8, 1));
    assert_converges(&studio, &watch);
    fs::remove_dir_all(studio.output("")).unwrap();
    studio.write("c.png", noise(8, 2));
    assert_converges(&studio, &watch);
}

#[test]
fn a_build_may_run_beside_a_watch() {
    let studio = Studio::with_pictures(&["a.png", "b.png"]);
    let watch = Watch::start(&studio);
    studio.build(&["--set=mipmaps=true"]);
    studio.write("a.png", noise(8, 5));
    watch.expect(&["built a.xnb", "built b.xnb"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_branch_switch_that_overflows_the_event_queue_is_caught_up() {
    let studio = Studio::new();
    (0..1500).for_each(|index| studio.write(&format!("old{}/{index}.txt", index % 10), "old"));
    let watch = Watch::start(&studio);
    watch.signal("STOP");
    let capacity: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events")
        .unwrap()
        .trim()
        .parse()
        .unwrap();
    (0..capacity).for_each(|index| studio.write(&format!("old0/{}.tmp", index % 2), ""));
    (0..5).for_each(|folder| fs::remove_dir_all(studio.source(&format!("old{folder}"))).unwrap());
    (0..1500).for_each(|index| studio.write(&format!("new{}/{index}.txt", index % 10), "new"));
    watch.signal("CONT");
    assert_converges(&studio, &watch);
    studio.write("new3/3.txt", "newer");
    watch.expect(&["built new3/3.txt"]);
}

#[test]
fn random_changes_end_as_a_clean_build_does() {
    let studio = Studio::new();
    let watch = Watch::start(&studio);
    let mut random = fastrand::Rng::with_seed(2027);
    for _ in 0..4 {
        for _ in 0..120 {
            let mut folder = || random.choice(["A", "B", "A/C", "B/D", "E"]).unwrap();
            let (folder, other_folder) = (studio.source(folder()), studio.source(folder()));
            let mut name = || format!("{}.png", random.u8(..6));
            let (file, other_file) = (folder.join(name()), other_folder.join(name()));
            // Many of these have nothing to act on, and fail.
            let _ = match random.u8(..12) {
                0..6 => fs::create_dir_all(&folder)
                    .and_then(|()| fs::write(file, noise(8, random.u64(..)))),
                6..8 => fs::rename(file, other_file),
                8 => fs::remove_file(file),
                9 => fs::rename(folder, other_folder),
                10 => fs::remove_dir_all(folder),
                _ => {
                    fs::write(studio.source("content.toml"), format!("mipmaps = {}", random.bool()))
                }
            };
            sleep(Duration::from_millis(random.u64(..8)));
        }
        assert_converges(&studio, &watch);
    }
}

#[test]
fn a_running_game_sees_a_save() {
    let studio = Studio::with_pictures(&["hero.png"]);
    let _watch = Watch::start(&studio);
    let content = cna::ContentManager::with_hot_reload(studio.output("")).unwrap();
    let hero = content.load::<cna::formats::Texture2D>("hero").unwrap();
    studio.write("hero.png", noise(16, 1));
    let started = Instant::now();
    while content.reload_changed().is_empty() {
        assert!(started.elapsed() < PATIENCE);
        sleep(Duration::from_millis(16));
    }
    assert_eq!(hero.get().width, 16);
}

#[cfg(unix)]
#[test]
fn saves_are_seen_through_links_to_folders() {
    let studio = Studio::with_pictures(&["Art/UI/a.png", "../Shared/UI/b.png"]);
    let link = |target, name| std::os::unix::fs::symlink(target, studio.source(name)).unwrap();
    link("Art", "Early");
    link(".", "Loop");
    let watch = Watch::start(&studio);
    assert_converges(&studio, &watch);
    studio.write("Art/UI/a.png", noise(8, 10));
    watch.expect(&["built Art/UI/a.xnb", "built Early/UI/a.xnb"]);

    link("../Shared", "Late");
    assert_converges(&studio, &watch);
    studio.write("../Shared/UI/b.png", noise(8, 11));
    watch.expect(&["built Late/UI/b.xnb"]);

    fs::remove_dir_all(studio.path("Shared")).unwrap();
    while !watch.line().contains("removed") {}
    sleep(SILENCE);
    studio.write("../Shared/UI/b.png", noise(8, 12));
    assert_converges(&studio, &watch);
    studio.write("../Shared/UI/b.png", noise(8, 13));
    watch.expect(&["built Late/UI/b.xnb"]);
}
