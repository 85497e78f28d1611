//! Content that is not simply an asset in the folder: private copies, plain files and archives.

use std::io;

use cna::{Asset, ContentManager, LoadErrorKind};

use crate::folder::{Folder, Node, references, xnb};
use crate::reload::next_reloads;

#[test]
fn a_copy_is_read_afresh_and_leaves_the_shared_asset_to_reload() {
    let folder = Folder::new();
    folder.put("Lives", 3);
    let content = ContentManager::with_hot_reload(folder.root()).unwrap();
    let shared = content.load::<i32>("lives").unwrap();
    folder.put("Lives", 5);
    assert_eq!((content.read_asset::<i32>("LIVES").unwrap(), *shared.get()), (5, 3));
    assert_eq!((next_reloads(&content).len(), *shared.get()), (1, 5));

    folder.put("a", references(&["b"])).put("b", references(&["a"]));
    let error = content.read_asset::<Node>("a").unwrap_err();
    assert!(matches!(error.origin().kind, LoadErrorKind::Cycle(_)), "{error}");
}

#[test]
fn a_plain_file_is_found_as_an_asset_is() {
    let folder = Folder::new();
    let content = folder.put_file("Maps/One.txt", b"").manager();
    assert_eq!(content.find_file(r"maps\ONE.txt").unwrap(), folder.root().join("Maps/One.txt"));
    assert!(matches!(
        content.find_file("maps/../../x").unwrap_err().kind,
        LoadErrorKind::OutsideRoot(_)
    ));
}

#[test]
fn a_source_goes_before_the_folder() {
    let folder = Folder::new();
    folder.put("pack/a", 1).put("leaf", references(&[]));
    let content = folder.manager().with_source(|file| match file {
        "pack/a.xnb" => Some(Ok(xnb(references(&[r"..\leaf"])))),
        "torn.xnb" => Some(Err(io::Error::other("the archive is cut short"))),
        _ => None,
    });
    assert_eq!(content.load::<Node>(r"pack\a").unwrap().get().0[0].name(), "leaf");
    assert_eq!(
        content.load::<i32>("torn").unwrap_err().to_string(),
        "cannot load `torn`: cannot read torn.xnb: the archive is cut short"
    );
}

#[test]
fn a_reader_knows_its_asset_and_the_managers_services() {
    #[derive(Debug)]
    struct Probe;
    impl Asset for Probe {}

    let folder = cna_testkit::corpus("xnb/xna/custom-readers");
    let mut content = ContentManager::new(folder).unwrap().with(7_u8);
    content.register_reader::<Probe>("CharacterClassReader", |input| {
        assert_eq!(
            (&*input.asset_name(), input.service::<u8>()?),
            ("CharacterClasses/Barbarian", 7)
        );
        input.service::<u16>().map(|_| Probe)
    });
    let error = content.load::<Probe>("CharacterClasses/Barbarian").unwrap_err();
    assert!(matches!(error.kind, LoadErrorKind::NoService("u16")), "{error}");
}
