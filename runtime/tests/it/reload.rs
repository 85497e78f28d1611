//! Hot reload, driven by the system's real events.

use std::fs;

use cna::media::Song;
use cna::{ContentManager, Handle, Reload};
use cna_testkit::eventually;

use crate::folder::{Folder, Node, references, song, xnb};

const FENCE: &str = "~fence";

/// Runs frames until one has reloads.
pub fn next_reloads(content: &ContentManager) -> Vec<Reload> {
    eventually("a reload", || Some(content.reload_changed()).filter(|it| !it.is_empty()))
}

struct Game {
    folder: Folder,
    content: ContentManager,
}

impl Game {
    fn new() -> Self {
        let folder = Folder::new();
        let content = ContentManager::with_hot_reload(folder.put(FENCE, 0).root()).unwrap();
        content.load::<i32>(FENCE).unwrap();
        Self { folder, content }
    }

    /// Runs frames until all that was written so far has been seen, and lists the reloads, with
    /// `!` after a failed one. Events come in order, so the fence's is the last.
    fn reloads(&self) -> Vec<String> {
        let fence = self.content.load::<i32>(FENCE).unwrap();
        let next = *fence.get() + 1;
        self.folder.put(FENCE, next);
        let mut names = Vec::new();
        eventually("the fence", || {
            for reload in self.content.reload_changed() {
                names.push(reload.name + if reload.result.is_ok() { "" } else { "!" });
            }
            (*fence.get() == next).then_some(())
        });
        names.retain(|name| !name.starts_with(FENCE));
        names
    }
}

const NONE: [&str; 0] = [];

#[test]
fn a_held_handle_shows_new_content_and_only_changed_assets_are_listed() {
    let game = Game::new();
    game.folder.put("Art/Hero", 1).put("other", 1);
    let hero = game.content.load::<i32>("art/hero").unwrap();
    game.content.load::<i32>("other").unwrap();
    assert_eq!(game.reloads(), NONE);

    let this_frame = hero.get();
    game.folder.put("Art/Hero", 2).put("never-loaded", 2);
    assert_eq!(*hero.get(), 1, "nothing changes until the game asks");
    assert_eq!(game.reloads(), ["art/hero"]);
    assert_eq!((*this_frame, *hero.get()), (1, 2));
    assert_eq!(game.content.load("Art/Hero").ok(), Some(hero));
}

#[test]
fn a_failed_reload_keeps_the_old_asset_until_a_good_one_comes() {
    let game = Game::new();
    game.folder.put("a", 1);
    let (a, path) = (game.content.load::<i32>("a"), game.folder.root().join("a.xnb"));
    let a = a.unwrap();
    for damage in [&xnb(2)[..20], &xnb("another type")] {
        game.folder.put_file("a.xnb", damage);
        assert_eq!(game.reloads(), ["a!"]);
        assert_eq!(game.reloads(), NONE, "one failure is reported once");
    }
    fs::remove_file(&path).unwrap();
    assert_eq!((game.reloads(), *a.get()), (vec!["a!".to_owned()], 1));
    fs::write(path, xnb(3)).unwrap();
    assert_eq!((game.reloads(), *a.get()), (vec!["a".to_owned()], 3));
}

#[test]
fn references_follow_reloads_and_a_late_one_cures_its_referrer() {
    let game = Game::new();
    game.folder.put("skin", 1).put("ship", references(&["skin"]));
    let ship = game.content.load::<Vec<Handle<i32>>>("ship").unwrap();
    game.folder.put("skin", 2);
    assert_eq!(game.reloads(), ["skin"]);
    assert_eq!(*ship.get()[0].get(), 2);

    game.folder.put("ship", references(&["late"]));
    assert_eq!(game.reloads(), ["ship!"]);
    game.folder.put("late", 3);
    assert_eq!(game.reloads(), ["ship"]);
    assert_eq!(*ship.get()[0].get(), 3);
}

#[test]
fn a_reload_cannot_close_a_circle() {
    let game = Game::new();
    game.folder.put("b", references(&[]));
    game.folder.put("a", references(&["b"]));
    let a = game.content.load::<Node>("a").unwrap();
    game.folder.put("b", references(&["a"]));
    assert_eq!(game.reloads(), ["b!"]);
    assert!(a.get().0[0].get().0.is_empty());
}

#[test]
fn a_song_reloads_with_its_side_file() {
    let game = Game::new();
    game.folder.put("theme", song("theme.ogg"));
    game.folder.put_file("theme.ogg", b"one");
    game.content.load::<Song>("theme").unwrap();
    game.folder.put_file("theme.ogg", b"two");
    assert_eq!(game.reloads(), ["theme"]);
}

#[test]
fn an_unloaded_asset_is_left_alone() {
    let game = Game::new();
    game.folder.put("a", 1);
    let a = game.content.load::<i32>("a").unwrap();
    game.content.unload("a");
    game.folder.put("a", 2);
    assert_eq!((game.reloads().len(), *a.get()), (0, 1));
}

#[test]
fn watching_survives_a_folder_swapped_and_the_root_deleted() {
    let game = Game::new();
    let root = game.folder.root();
    game.folder.put("Art/a", 1).put("../New/a", 2);
    let a = game.content.load::<i32>("Art/a").unwrap();
    fs::remove_dir_all(root.join("Art")).unwrap();
    fs::rename(root.with_file_name("New"), root.join("Art")).unwrap();
    assert_eq!((game.reloads(), *a.get()), (vec!["Art/a".to_owned()], 2));

    fs::remove_dir_all(root).unwrap();
    for value in [3, 4] {
        game.folder.put("Art/a", value);
        assert_eq!(game.reloads(), ["Art/a"]);
        assert_eq!(*a.get(), value);
    }
}

#[test]
fn a_quiet_frame_allocates_nothing() {
    let folder = Folder::new();
    folder.put("a", 1);
    let watching = ContentManager::with_hot_reload(folder.root()).unwrap();
    for content in [folder.manager(), watching] {
        content.load::<i32>("a").unwrap();
        let cost = allocation_counter::measure(|| assert!(content.reload_changed().is_empty()));
        assert_eq!(cost.count_total, 0);
    }
}
