//! Real files, read and written again.

use cna_formats::xnb::Container;
use cna_formats::{Compression, Header, Xnb};
use cna_writers::xnb::to_vec;

/// Every `.xnb` in the corpus, by its path there.
pub fn files() -> Vec<(String, Vec<u8>)> {
    let root = cna_testkit::corpus("");
    let paths = cna_testkit::files_below(&root).into_iter();
    let files: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|it| it == "xnb"))
        .map(|path| {
            let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
            (name, std::fs::read(path).unwrap())
        })
        .collect();
    assert_eq!(files.len(), 180);
    files
}

fn payload(xnb: &Xnb) -> Vec<u8> {
    let header = Header { compression: Compression::None, ..xnb.header };
    to_vec(&Xnb { header, ..xnb.clone() }).unwrap().split_off(10)
}

#[test]
fn typed_values_give_back_each_payload() {
    let mut raw = Vec::new();
    for (name, file) in files() {
        let container = Container::open(&file).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(container.header.to_bytes(), file[..6], "{name}");
        match container.read() {
            Ok(xnb) => assert!(payload(&xnb) == *container.payload, "{name}"),
            Err(error) if error.is_unsupported() => raw.push(error.to_string()),
            Err(error) => panic!("{name}: {error}"),
        }
    }
    let count = |words| raw.iter().filter(|error| error.contains(words)).count();
    assert_eq!(count("a type of the game's own"), 17, "{raw:#?}");
    assert_eq!(count("an XNA 3.1 Model for the Xbox 360"), 2, "{raw:#?}");
    assert_eq!(raw.len(), 19, "{raw:#?}");
}

#[test]
fn a_fresh_table_of_readers_is_the_one_that_xna_writes() {
    let mut compared = 0;
    for (name, file) in files() {
        let container = Container::open(&file).unwrap();
        let is_xna = (name.starts_with("pairs/") || name.starts_with("xnb/xna/"))
            && !name.contains("older-versions");
        let is_windows = container.header.platform == cna_formats::Platform::Windows;
        if let (true, Ok(xnb)) = (is_xna && is_windows, container.read()) {
            let fresh = Xnb { readers: Vec::new(), ..xnb };
            assert!(payload(&fresh) == *container.payload, "{name}");
            compared += 1;
        }
    }
    assert!(compared > 90, "{compared}");
}
