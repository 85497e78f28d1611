//! How names find files, and never one outside the content folder.

use cna::media::Song;
use cna::{ContentManager, Handle, LoadErrorKind};

use crate::folder::{Folder, references, song};

#[test]
fn any_case_and_either_slash_give_one_instance() {
    let folder = Folder::new();
    let content = folder.put("Art/Héro 1.5/ΟΔΟΣ", 7).manager();
    let first = content.load::<i32>(r"ART\HÉRO 1.5\οδος").unwrap();
    assert_eq!(*first.get(), 7);
    for name in [
        "Art/Héro 1.5/ΟΔΟΣ",
        "/art/héro 1.5/οδοσ",
        r"\art\\./x/..\héro 1.5/Οδος",
        "art/he\u{301}ro 1.5/οδος",
    ] {
        assert_eq!(content.load::<i32>(name).unwrap(), first, "{name}");
    }
}

#[test]
fn wrong_case_finds_files_that_came_or_were_renamed_since() {
    let folder = Folder::new();
    let content = folder.put("One", 1).manager();
    content.load::<i32>("one").unwrap();
    folder.put("Two", 2);
    assert_eq!(*content.load::<i32>("two").unwrap().get(), 2);
    std::fs::rename(folder.root().join("One.xnb"), folder.root().join("ONE.XNB")).unwrap();
    content.unload_all();
    assert_eq!(*content.load::<i32>("one").unwrap().get(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_fits_two_files_is_an_error_naming_both() {
    let folder = Folder::new();
    let content = folder.put("Hero", 1).put("HERO", 2).manager();
    let message = content.load::<i32>("hero").unwrap_err().to_string();
    assert!(message.contains("Hero.xnb") && message.contains("HERO.xnb"));
}

#[test]
fn the_root_outlasts_a_change_of_working_directory() {
    // The other tests use only absolute paths, so the change cannot disturb them.
    let folder = Folder::new();
    folder.put("answer", 42);
    let original = std::env::current_dir().unwrap();
    std::env::set_current_dir(folder.root().join("..")).unwrap();
    let content = ContentManager::new("Content");
    std::env::set_current_dir(original).unwrap();
    assert_eq!(*content.unwrap().load::<i32>("answer").unwrap().get(), 42);
}

#[test]
fn missing_things_are_named() {
    let folder = Folder::new();
    let error = ContentManager::new(folder.root().join("absent")).unwrap_err();
    assert_eq!(error.path, folder.root().join("absent"));
    let content = folder.put("folder.xnb/inner", 1).manager();
    for name in ["Art/hero.png", "folder", "", "folder.xnb/inner.xnb/deeper"] {
        let expected = folder.root().join(format!("{name}.xnb"));
        let kind = content.load::<i32>(name).unwrap_err().kind;
        assert!(matches!(kind, LoadErrorKind::NotFound(path) if path == expected));
    }
}

#[test]
fn no_name_reaches_outside() {
    let folder = Folder::new();
    folder.put("../secret", 1).put_file("../secret.ogg", b"x");
    let content = folder.manager();
    for name in ["../secret", r"a\..\..\secret", "/../secret"] {
        folder.put("list", references(&[name]));
        folder.put("song", song(&format!("{name}.ogg")));
        for error in [
            content.load::<i32>(name).unwrap_err(),
            content.load::<Vec<Handle<i32>>>("list").unwrap_err(),
            content.load::<Song>("song").unwrap_err(),
        ] {
            assert!(matches!(error.kind, LoadErrorKind::OutsideRoot(_)), "{error}");
        }
    }
    let absolute = folder.root().with_file_name("secret");
    folder.put("list", references(&[absolute.to_str().unwrap()]));
    assert!(content.load::<Vec<Handle<i32>>>("list").is_err());
}

#[test]
#[cfg(unix)]
fn links_are_followed_only_inside() {
    let folder = Folder::new();
    let content = folder.put("../secret", 1).put("real", 2).manager();
    let link = |to, name| std::os::unix::fs::symlink(to, folder.root().join(name)).unwrap();
    link("real.xnb", "alias.xnb");
    link("../secret.xnb", "leak.xnb");
    link("..", "up");
    assert_eq!(*content.load::<i32>("alias").unwrap().get(), 2);
    for name in ["leak", "LEAK", "up/secret", "UP/Secret"] {
        let kind = content.load::<i32>(name).unwrap_err().kind;
        assert!(matches!(kind, LoadErrorKind::OutsideRoot(_)), "{name}");
    }
}

#[test]
fn a_song_finds_its_file_and_prefers_an_ogg_one() {
    let folder = Folder::new();
    let content = folder.put("Music/theme", song("Theme.WMA")).manager();
    let load = || content.load::<Song>("music/theme").map(|song| song.get());
    assert!(load().unwrap_err().to_string().contains("Theme.WMA"));
    for file in ["Music/theme.wma", "Music/theme.ogg"] {
        folder.put_file(file, b"sound");
        content.unload_all();
        assert_eq!(load().unwrap().path, folder.root().join(file));
    }
    assert_eq!(load().unwrap().duration.as_millis(), 1500);
}
