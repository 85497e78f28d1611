//! `content.toml`.

use cna_formats::{Compression, SurfaceFormat};

use crate::studio::{Studio, contents, read_xnb};

const RULES: &str = "\
output = '../Game'
compress = 'lzx'

[[rule]]
match = 'textures\\**'
format = 'DXT'
mipmaps = true

[[rule]]
match = ['Textures/UI/*', 'other.png']
format = 'color'

[[rule]]
match = 'Raw/**'
as = 'Copy'

[[rule]]
match = '**/*-old.*'
as = 'ignore'
";

fn ruled_studio() -> Studio {
    Studio::with_pictures(&[
        "Textures/a.png",
        "Textures/UI/b.png",
        "Textures/a-old.png",
        "Raw/c.png",
        "other.png",
    ])
}

#[test]
fn later_rules_and_then_flags_override() {
    let studio = ruled_studio();
    studio.write("content.toml", RULES);
    assert_eq!(studio.build(&[]).stderr, "");
    assert!(contents(&studio.path("Game")).keys().eq([
        "Raw/c.png",
        "Textures/UI/b.xnb",
        "Textures/a.xnb",
        "other.xnb"
    ]));
    let facts = |name: &str| {
        let xnb = read_xnb(&studio.path("Game").join(name));
        let texture = cna_formats::Texture2D::try_from(xnb.root).unwrap();
        (xnb.header.compression, texture.format, texture.levels.len())
    };
    assert_eq!(facts("Textures/a.xnb"), (Compression::Lzx, SurfaceFormat::Dxt1, 4));
    assert_eq!(facts("Textures/UI/b.xnb"), (Compression::Lzx, SurfaceFormat::Color, 4));
    studio.build(&["--compress", "none", "--set", "mipmaps=false"]);
    assert_eq!(facts("Textures/a.xnb"), (Compression::None, SurfaceFormat::Dxt1, 1));
}

#[test]
fn the_file_may_be_saved_as_windows_saves_it() {
    let studio = ruled_studio();
    studio.write("content.toml", RULES);
    studio.build(&[]);
    let windows = format!("\u{feff}{}", RULES.replace('\n', "\r\n"));
    studio.delete("content.toml");
    for bytes in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()]
    {
        studio.write("Content.TOML", bytes);
        assert_eq!(studio.build(&[]).summary()["unchanged"], 4);
    }
}

#[test]
fn mistakes_are_refused_with_their_line_before_anything_is_built() {
    let studio = ruled_studio();
    for (text, place, remedy) in [
        ("[[rule]]\nmatch = '**'\nmipmap = true", "3:1", "did you mean `mipmaps`?"),
        ("\ncompres = 'lzx'", "2:1", "did you mean `compress`?"),
        ("[[rules]]\nmatch = '**'", "1:3", "did you mean `rule`?"),
        ("[rule]\nmatch = '**'", "1:1", "two pairs of brackets"),
        ("[[rule]]\nmach = '**'", "2:1", "no `match`"),
        ("[[rule]]\nmatch = '**'\nas = 'sound'", "3:6", "did you mean `sound-effect`?"),
        ("[[rule]]\nmatch = '**'\nformat = 'etc1'", "3:1", "expected one of `auto`, `dxt`"),
        ("mipmaps = 'yes'", "1:1", "expected a boolean"),
        ("color-key = 'pink'", "1:1", "\"#ff00ff\""),
        ("[[rule]]\nmatch = 'a[b'", "2:9", "bad-pattern"),
        ("[[rule]]\nmatch = \"Art\\tiles\"", "2:9", "forward slashes"),
        ("[[rule]]\nmatch = \"Art\\*\"", "2:", "forward slashes"),
        ("\n\ncompress = 'lz4'", "3:1", "FNA cannot load lz4"),
    ] {
        studio.write("content.toml", text);
        studio.try_build(&[]).assert(2, &[&format!("Content/content.toml:{place}"), remedy]);
        assert!(studio.outputs().is_empty());
    }
}

#[test]
fn a_rule_that_does_nothing_is_reported_with_its_line() {
    let studio = ruled_studio();
    studio.write("content.toml", "[[rule]]\nmatch = 'Textures'\nmipmaps = true\n\n[[rule]]\nmatch = '*.png'\nsample-rate = 22050");
    let run = studio.build(&[]);
    run.assert(0, &["content.toml:2:9", "did you mean \"Textures/**\"?", "content.toml:7:1"]);
    assert_eq!(run.codes(), ["unmatched-rule", "unused-setting"]);
}

#[test]
fn settings_that_one_kind_refuses_are_one_error_however_many_assets_they_stop() {
    let studio = ruled_studio();
    studio
        .write("content.toml", "[[rule]]\nmatch = '*.wav'\nencoding = 'keep'\nsample-rate = 8000");
    ["a.wav", "b.wav", "c.wav"].iter().for_each(|name| studio.write(name, ""));
    let run = studio.try_build(&[]);
    run.assert(1, &["cannot go with", "for assets built as `sound-effect`"]);
    assert_eq!((run.codes().len(), run.events("failed").len()), (1, 3));
}

#[test]
fn a_rule_for_a_folder_of_sounds_leaves_its_notes_alone() {
    let studio = Studio::new();
    studio.write(
        "Sounds/rock.mp3",
        std::fs::read(cna_testkit::corpus("audio/tagged/full_test.mp3")).unwrap(),
    );
    studio.write("Sounds/credits.txt", "text");
    studio.build(&[]);
    assert_eq!(studio.outputs(), ["Sounds/credits.txt", "Sounds/rock.ogg", "Sounds/rock.xnb"]);
    studio.write("content.toml", "[[rule]]\nmatch = 'Sounds/**'\nas = 'sound-effect'");
    studio.build(&[]);
    assert_eq!(studio.outputs(), ["Sounds/credits.txt", "Sounds/rock.xnb"]);
    assert!(cna_formats::SoundEffect::try_from(studio.asset("Sounds/rock")).is_ok());
}

#[test]
fn the_manual_lists_every_kind_and_setting() {
    let manual =
        std::fs::read_to_string(cna_testkit::repository().join("docs/settings.md")).unwrap();
    for (kind, settings) in cna_content::compiler().settings() {
        for word in settings.into_keys().chain([kind]) {
            assert!(manual.contains(&format!("`{word}`")), "{word}");
        }
    }
}

#[test]
fn a_rule_may_rename_an_output_inside_the_folder() {
    let studio = Studio::with_pictures(&["a.png", "b.png"]);
    let rule = |pattern, name| format!("[[rule]]\nmatch = '{pattern}'\noutput-name = '{name}'");
    studio.build(&[]);
    studio.write("content.toml", rule("a.png", r"Art\Hero.xnb"));
    studio.build(&[]);
    assert_eq!(studio.outputs(), ["Art/Hero.xnb", "b.xnb"]);
    studio.write("content.toml", rule("*.png", "c.xnb"));
    studio.try_build(&[]).assert(1, &["a.png and b.png would both become c.xnb"]);
    studio.write("content.toml", rule("a.png", "../c.xnb"));
    studio.try_build(&[]).assert(2, &["content.toml:3:15", "not a name inside"]);
}
