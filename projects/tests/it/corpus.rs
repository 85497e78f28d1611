//! Projects as their users keep them.

use cna_formats::Target;
use cna_pipeline::Utf8PathBuf;
use cna_projects::Imported;
use cna_testkit::{corpus, files_below};

use crate::folder::{Folder, build_names, items};

fn read(relative: &str) -> Imported {
    cna_projects::read(&Utf8PathBuf::try_from(corpus(relative)).unwrap(), None).unwrap()
}

/// The files that a project makes, and how many of its items fail.
fn outputs(relative: &str) -> (Vec<String>, usize) {
    let path = Utf8PathBuf::try_from(corpus(relative)).unwrap();
    let imported = cna_projects::read(&path, Some(Target::Fna)).unwrap();
    let (folder, mut project) = (Folder::new(), imported.project);
    project.output = folder.path("");
    let failed = build_names(project);
    (folder.files(""), failed)
}

#[test]
fn every_project_is_read_whole_and_refuses_only_effects_for_direct3d_11() {
    let paths = files_below(&corpus("")).into_iter();
    let paths = paths.filter_map(|path| Utf8PathBuf::try_from(path).ok());
    let paths: Vec<_> = paths.filter(|it| cna_projects::is_project_file(it)).collect();
    assert_eq!(paths.len(), 12);
    for path in paths {
        let imported = cna_projects::read(&path, None).unwrap();
        assert_eq!(imported.project.diagnostics, [], "{path}");
        let text = std::fs::read_to_string(&path).unwrap();
        let marks = ["/build:", "/copy:", "<Compile ", ">PreserveNewest<"];
        let listed: usize = marks.iter().map(|mark| text.matches(mark).count()).sum();
        assert_eq!(items(&imported).len(), listed, "{path}");
        for item in items(&imported) {
            let is_refused = item.source.ends_with(".fx") && path.extension() == Some("mgcb");
            assert_eq!(item.refusal.is_some(), is_refused, "{item:?}");
        }
    }
}

#[test]
fn a_games_two_projects_make_the_same_files() {
    // The corpus lacks the shooter's effects.
    for (game, effects) in [("Platformer2D", 0), ("NeonShooter", 3)] {
        let from_mgcb = outputs(&format!("projects/{game}/{game}.mgcb"));
        assert_eq!(from_mgcb, outputs(&format!("projects/{game}/{game}.contentproj")));
        assert_eq!(from_mgcb.1, effects);
        assert!(from_mgcb.0.len() > 20);
    }
}

#[test]
fn assets_get_the_names_that_xna_gave() {
    for (pair, project) in [
        ("character-editor", "CharacterEditorZSContent"),
        ("performance-measuring", "PerformanceMeasuringContent"),
        ("zombie-smashers", "GameZSContent"),
    ] {
        let imported = read(&format!("pairs/{pair}/src/{project}.contentproj"));
        let built = corpus(&format!("pairs/{pair}/xnb"));
        for file in files_below(&built) {
            let name = file.strip_prefix(&built).unwrap().to_str().unwrap().replace('\\', "/");
            let is_a_models_texture = name.ends_with("_0.xnb");
            let is_listed =
                items(&imported).iter().any(|it| it.destination.as_ref() == Some(&name));
            assert!(is_listed || is_a_models_texture, "{file:?}");
        }
    }
}
