//! Runs the example as its user would, and loads what it makes.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use cna::formats::Texture2D;
use cna::{ContentManager, Rectangle};
use cna_testkit::write_file;

#[derive(cna::Asset)]
struct SpriteSheet {
    texture: Texture2D,
    sprites: HashMap<String, Rectangle>,
}

/// A picture of one grey.
fn picture(folder: &Path, name: &str, [width, height]: [usize; 2], grey: u8) {
    let header = format!("P5 {width} {height} 255\n").into_bytes();
    let path = folder.join(format!("Content/Hero/{name}.pgm"));
    write_file(path, [header, vec![grey; width * height]].concat());
}

/// The exit status and all that was printed.
fn build(folder: &Path, options: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sprite-sheet"));
    command.env_remove("CNA_CONTENT_CACHE");
    let run = command.arg("build").args(options).current_dir(folder).output().unwrap();
    let printed = String::from_utf8([run.stdout, run.stderr].concat()).unwrap();
    (run.status.code().unwrap(), printed)
}

/// Checks that each sprite's rectangle has its size and holds its grey.
fn check(output: &Path, expected: &[(&str, [i32; 2], u8)]) {
    let sheet = ContentManager::new(output).unwrap().load::<SpriteSheet>("hero").unwrap().get();
    let pixels = sheet.texture.levels[0].as_chunks::<4>().0;
    assert_eq!(sheet.sprites.len(), expected.len());
    for &(name, size, grey) in expected {
        let Rectangle { x, y, width, height } = sheet.sprites[name];
        assert_eq!([width, height], size);
        for row in y..y + height {
            let line = &pixels[(row * sheet.texture.width as i32 + x) as usize..][..width as usize];
            assert!(line.iter().all(|it| *it == [grey, grey, grey, 255]), "{name}");
        }
    }
}

#[test]
fn a_folder_becomes_a_sheet_that_follows_its_sprites() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, output) = (folder.path(), folder.path().join("Content/bin"));
    let manifest = "padding = 1\n[[rule]]\nmatch = 'Hero/**'\nas = 'ignore'\n";
    write_file(folder.join("Content/content.toml"), manifest);
    write_file(folder.join("Content/hero.sheet"), "Hero/*.pgm\n");
    let (status, printed) = build(folder, &[]);
    assert!(
        status == 1 && printed.contains("no-sprites") && printed.contains("hero.sheet:1:1"),
        "{printed}"
    );

    let mut sprites = vec![("idle", [5, 9], 10), ("run", [12, 4], 20), ("jump", [7, 7], 30)];
    for (name, size, grey) in &sprites {
        picture(folder, name, size.map(|it| it as usize), *grey);
    }
    assert_eq!(build(folder, &["--cache", "cache"]).0, 0);
    check(&output, &sprites);
    let (_, printed) = build(folder, &["--json"]);
    assert!(printed.contains(r#""built":0"#), "{printed}");
    let (_, printed) = build(folder, &["--json", "--cache", "cache", "-o", "other"]);
    assert!(printed.contains(r#""cached":1"#), "{printed}");

    picture(folder, "fall", [3, 3], 40);
    picture(folder, "run", [12, 4], 50);
    sprites[1].2 = 50;
    sprites.push(("fall", [3, 3], 40));
    assert_eq!(build(folder, &[]).0, 0);
    check(&output, &sprites);

    write_file(folder.join("Content/Hero/run.pgm"), "damaged");
    let (status, printed) = build(folder, &[]);
    assert!(status == 1 && printed.contains("Hero/run.pgm"), "{printed}");
    check(&output, &sprites);
}
