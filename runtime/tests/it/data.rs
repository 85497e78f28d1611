//! What files turn into, and at what cost.

use std::collections::{BTreeMap, HashMap};

use cna::formats::{Dictionary, Items, Nullable, Type};
use cna::formats::{SoundEffect, SurfaceFormat, Texture2D};
use cna::{LoadErrorKind, Value};

use crate::folder::{Folder, xnb};

#[test]
fn collections_become_rust_ones() {
    let folder = Folder::new();
    let names = Items::Values(Type::String, vec!["Ann".into(), Value::Null]);
    let scores = Dictionary {
        key: Type::String,
        value: Type::array(Type::Int32),
        entries: vec![("Ann".into(), Value::array(vec![3, 4]))],
    };
    let maybe = |value| Nullable { inner: Type::Single, value };
    let times = vec![maybe(None).into(), maybe(Some(1.5f32.into())).into()];
    let times = Items::Values(Type::Nullable(Type::Single.into()), times);
    folder.put("names", Value::list(names)).put("scores", scores);
    let content = folder.put("times", Value::list(times)).manager();

    let names = content.load::<Vec<Option<String>>>("names").unwrap();
    assert_eq!(*names.get(), [Some("Ann".to_owned()), None]);
    let scores = content.load::<HashMap<String, Vec<i32>>>("scores").unwrap();
    assert_eq!(scores.get()["Ann"], [3, 4]);
    let dynamic = content.load::<BTreeMap<String, Vec<Value>>>("scores");
    assert_eq!(dynamic.unwrap().get()["Ann"], [3.into(), 4.into()]);
    let times = content.load::<Vec<Option<f32>>>("times").unwrap();
    assert_eq!(*times.get(), [None, Some(1.5)]);
}

#[test]
fn the_wrong_type_is_an_error_naming_both() {
    let folder = Folder::new();
    let content = folder.put("a", Value::list(vec![1, 2])).manager();
    let error = content.load::<SoundEffect>("a").unwrap_err().to_string();
    assert!(error.starts_with("cannot load `a`: expected SoundEffect but found List<"));
    let error = content.load::<Vec<f32>>("a").unwrap_err().to_string();
    assert_eq!(error, "cannot load `a`: expected f32 but found Int32");
    assert_eq!(*content.load::<Vec<i32>>("a").unwrap().get(), [1, 2]);
}

#[test]
fn every_truncation_is_an_error_and_none_is_remembered() {
    let (folder, file) = (Folder::new(), xnb("text"));
    let content = folder.manager();
    for len in 0..file.len() {
        folder.put_file("a.xnb", &file[..len]);
        let kind = content.load::<String>("a").unwrap_err().kind;
        assert!(matches!(kind, LoadErrorKind::Unreadable(_)), "{len}");
    }
    folder.put_file("a.xnb", &file);
    assert_eq!(*content.load::<String>("a").unwrap().get(), "text");
}

#[test]
fn pixels_are_copied_at_most_once() {
    const LEN: usize = 512 * 512 * 4;
    let folder = Folder::new();
    let texture = Texture2D {
        format: SurfaceFormat::Color,
        width: 512,
        height: 512,
        levels: vec![vec![9; LEN]],
    };
    let content = folder.put("big", texture.clone()).manager();
    let mut loaded = None;
    let cost = allocation_counter::measure(|| loaded = content.load::<Texture2D>("big").ok());
    assert_eq!(*loaded.unwrap().get(), texture);
    // The file's bytes, and the one copy.
    assert_eq!(cost.bytes_total as usize / LEN, 2, "{cost:?}");
    assert_eq!(cost.bytes_current as usize / LEN, 1, "{cost:?}");
}
