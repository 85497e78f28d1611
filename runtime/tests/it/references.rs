//! Assets that refer to others, and how long each lives.

use std::sync::Arc;

use cna::{Handle, LoadErrorKind, MAX_REFERENCE_DEPTH};

use crate::folder::{Folder, Node, references};

#[test]
fn references_start_at_their_assets_folder() {
    let folder = Folder::new();
    folder.put("Art/near", 1).put("Shared/far", 2);
    let list = references(&["NEAR", r"..\shared\far", "/Shared/far", ""]);
    let content = folder.put("Art/list", list).manager();
    let list = content.load::<Vec<Option<Handle<i32>>>>("art/list");
    let near = content.load("Art/near").ok();
    let far = content.load("Shared/far").ok();
    assert!(near.is_some() && far.is_some());
    assert_eq!(*list.unwrap().get(), [near, far.clone(), far, None]);
}

#[test]
fn a_circle_is_an_error_naming_it() {
    let folder = Folder::new();
    folder.put("self", references(&["SELF"]));
    folder.put("a", references(&["b"])).put("b", references(&["c"]));
    let content = folder.put("c", references(&["b"])).manager();
    for (name, circle) in [("self", &["self", "self"][..]), ("a", &["b", "c", "b"])] {
        let error = content.load::<Node>(name).unwrap_err();
        let found = &error.origin().kind;
        assert!(matches!(found, LoadErrorKind::Cycle(it) if it == circle), "{error}");
    }
}

#[test]
fn chains_are_limited_and_diamonds_load_once() {
    let folder = Folder::new();
    for index in 0..MAX_REFERENCE_DEPTH {
        let next = (index + 1).to_string();
        folder.put(&index.to_string(), references(&[&next, &next]));
    }
    folder.put(&MAX_REFERENCE_DEPTH.to_string(), references(&[]));
    let content = folder.manager();
    let error = content.load::<Node>("0").unwrap_err();
    assert!(matches!(error.origin().kind, LoadErrorKind::TooDeep));
    let longest = content.load::<Node>("1").unwrap().get();
    assert_eq!(longest.0[0], longest.0[1]);
}

#[test]
fn a_missing_reference_names_both_assets() {
    let folder = Folder::new();
    let content = folder.put("Art/ship", references(&["hull"])).manager();
    let error = content.load::<Node>("Art/ship").unwrap_err();
    assert_eq!(error.asset, "Art/ship");
    assert_eq!(error.origin().asset, "Art/hull");
}

#[test]
fn what_only_assets_asked_for_goes_with_the_last_of_them() {
    let folder = Folder::new();
    folder.put("skin", references(&[]));
    folder.put("a", references(&["skin"]));
    let content = folder.put("b", references(&["skin"])).manager();
    let skin_of = |name| Arc::downgrade(&content.load::<Node>(name).unwrap().get().0[0].get());
    let skin = skin_of("a");
    assert!(skin.ptr_eq(&skin_of("b")));
    assert!(content.unload("A") && !content.unload("a"));
    assert!(skin.upgrade().is_some());
    content.unload("b");
    assert!(skin.upgrade().is_none());

    let skin = skin_of("a");
    content.load::<Node>("skin").unwrap();
    content.unload("a");
    assert!(skin.upgrade().is_some(), "the game asked for it too");
    content.unload_all();
    assert!(skin.upgrade().is_none());
}
