use std::fs;

use cna_formats::{Glyph, SpriteFont, SurfaceFormat};
use cna_testkit::{corpus, repository};
use serde_json::{Value, json};

use crate::workspace::{Built, Workspace, pairs, read_xnb};

const PRINTABLE: &str = "<CharacterRegions><CharacterRegion><Start>&#32;</Start><End>&#126;</End></CharacterRegion></CharacterRegions>";
const KERNED: &str = "<UseKerning>true</UseKerning>";

fn description(name: &str, size: f32, rest: &str) -> String {
    format!(
        "<XnaContent>\n<Asset Type='Graphics:FontDescription'>\n<FontName>{name}</FontName>\n<Size>{size}</Size>\n{rest}\n</Asset>\n</XnaContent>"
    )
}

/// A project with the example's pixel font, whose em is 8 pixels, as `Fonts/Pebble.ttf`.
fn project() -> Workspace {
    Workspace::new().file(
        "Fonts/Pebble.ttf",
        fs::read(repository().join("testdata/Content/Fonts/Pebble.ttf")).unwrap(),
    )
}

fn build_in(workspace: Workspace, description: impl AsRef<[u8]>, settings: Value) -> Built {
    workspace.file("Fonts/a.spritefont", description).build("font", "Fonts/a.spritefont", settings)
}

fn build(name: &str, size: f32, rest: &str, settings: Value) -> Built {
    build_in(project(), description(name, size, rest), settings)
}

fn printable(name: &str, size: f32, style: &str) -> SpriteFont {
    build(name, size, &format!("{KERNED}<Style>{style}</Style>{PRINTABLE}"), json!({})).value()
}

fn glyph(font: &SpriteFont, character: char) -> Glyph {
    *font.glyphs.iter().find(|glyph| glyph.character == character).unwrap()
}

fn characters(font: &SpriteFont) -> String {
    font.glyphs.iter().map(|glyph| glyph.character).collect()
}

fn advance(glyph: &Glyph) -> f32 {
    glyph.kerning.x + glyph.kerning.y + glyph.kerning.z
}

fn pixels(font: &SpriteFont) -> Vec<[u8; 4]> {
    let texture = &font.texture;
    let bytes = cna_formats::pixels::decode(
        texture.format,
        texture.width,
        texture.height,
        &texture.levels[0],
    )
    .unwrap();
    bytemuck::pod_collect_to_vec(&bytes)
}

fn rows(font: &SpriteFont, atlas: &[[u8; 4]], glyph: &Glyph) -> Vec<Vec<[u8; 4]>> {
    let start = |y: i32| (y * font.texture.width as i32 + glyph.bounds.x) as usize;
    (glyph.bounds.y..glyph.bounds.y + glyph.bounds.height)
        .map(|y| atlas[start(y)..][..glyph.bounds.width as usize].to_vec())
        .collect()
}

fn picture(font: &SpriteFont, character: char) -> String {
    let dot = |pixel: &[u8; 4]| match pixel[3] {
        0 => '.',
        255 => '#',
        _ => '+',
    };
    let rows = rows(font, &pixels(font), &glyph(font, character));
    rows.iter().map(|row| row.iter().map(dot).collect()).collect::<Vec<String>>().join(" ")
}

#[test]
fn arials_twin_has_the_metrics_of_xnas_arial() {
    // The sizes of the last two are those that reproduce their line spacing and cell.
    for (built, size) in [
        ("pairs/character-editor/xnb/gfx/Arial.xnb", 14.0),
        ("xnb/xna/reach-graphics-demo/font.xnb", 28.0),
        ("xnb/xna/reach-graphics-demo/BigFont.xnb", 80.0),
    ] {
        let (xna, ours): (SpriteFont, _) =
            (read_xnb(&corpus(built)), printable("Arial", size, "Regular"));
        assert_eq!(
            (ours.line_spacing, ours.texture.format),
            (xna.line_spacing, xna.texture.format)
        );
        let baseline = |font| glyph(font, 'f').cropping.y + glyph(font, 'f').bounds.height;
        assert_eq!(baseline(&ours), baseline(&xna), "{built}");
        assert_eq!(glyph(&ours, ' ').cropping, glyph(&xna, ' ').cropping, "{built}");
        assert_eq!(glyph(&ours, ' ').kerning, glyph(&xna, ' ').kerning, "{built}");
        for theirs in &xna.glyphs {
            assert_eq!(advance(&glyph(&ours, theirs.character)), advance(theirs), "{built}");
        }
        assert!(glyph(&ours, 'j').kerning.x < 0.0, "an overhang is a negative bearing");
    }
}

#[test]
fn without_kerning_small_arial_is_xnas_too() {
    let xna: SpriteFont = read_xnb(&corpus("xnb/xna/monogame-tests/Fonts/DataFont.xnb"));
    let ours: SpriteFont =
        build("Liberation Sans", 11.0, &format!("<Spacing>2</Spacing>{PRINTABLE}"), json!({}))
            .clean();
    assert_eq!((ours.line_spacing, ours.spacing), (xna.line_spacing, xna.spacing));
    for character in [' ', 'H'] {
        let (ours, xna) = (glyph(&ours, character), glyph(&xna, character));
        assert_eq!((ours.cropping, ours.kerning), (xna.cropping, xna.kerning));
    }
    for font in [xna, ours] {
        assert!(
            pixels(&font).iter().all(|pixel| matches!(pixel[3], 0 | 255)),
            "Arial asks not to be smoothed at 15 pixels"
        );
    }
}

#[test]
fn a_compressed_atlas_has_xnas_four_premultiplied_shades() {
    let atlas = pixels(&printable("Liberation Serif", 20.0, "Italic"));
    let shades: std::collections::BTreeSet<u8> = atlas.iter().map(|pixel| pixel[3]).collect();
    assert_eq!(shades, [0, 85, 170, 255].into());
    // A block without both black and white may round its grey to six bits.
    let is_white =
        |pixel: &[u8; 4]| pixel[..3].iter().all(|channel| channel.abs_diff(pixel[3]) <= 2);
    assert!(atlas.iter().all(is_white));

    let settings = json!({ "font-format": "color", "premultiply": false });
    let font: SpriteFont = build("Liberation Serif", 20.0, PRINTABLE, settings).clean();
    assert_eq!(font.texture.format, SurfaceFormat::Color);
    assert!(pixels(&font).iter().all(|pixel| pixel[..3] == [255; 3]));
    assert!(pixels(&font).iter().any(|pixel| pixel[3] % 85 != 0));
}

#[test]
fn a_pixel_font_comes_out_dot_for_dot() {
    for smooth in [true, false] {
        let font: SpriteFont =
            build("Pebble", 6.0, &format!("{KERNED}{PRINTABLE}"), json!({ "smooth": smooth }))
                .clean();
        assert_eq!(picture(&font, 'g'), ".### #..# #..# #..# .### ...# .##.");
        assert_eq!(
            (font.line_spacing, glyph(&font, 'g').cropping.y, advance(&glyph(&font, 'g'))),
            (10, 3, 5.0)
        );
    }
    let between_sizes = |smooth| {
        picture(&build("Pebble", 8.0, PRINTABLE, json!({ "smooth": smooth })).clean(), 'g')
    };
    assert!(between_sizes(true).contains('+') && !between_sizes(false).contains('+'));
}

#[test]
fn glyphs_keep_clear_of_each_other_and_reach_gets_powers_of_two() {
    let font: SpriteFont =
        build("DejaVu Sans", 17.0, PRINTABLE, json!({ "profile": "reach" })).clean();
    let (width, height) = (font.texture.width as i32, font.texture.height as i32);
    assert_eq!((width.count_ones(), height.count_ones()), (1, 1));
    let mut taken = std::collections::HashSet::new();
    for Glyph { bounds, .. } in &font.glyphs {
        for (x, y) in (-1..=bounds.width)
            .flat_map(|x| (-1..=bounds.height).map(move |y| (bounds.x + x, bounds.y + y)))
        {
            assert!((0..width).contains(&x) && (0..height).contains(&y) && taken.insert((x, y)));
        }
    }
}

#[test]
fn a_font_beside_the_description_is_found_by_any_of_its_names() {
    let expected = printable("Pebble", 12.0, "Regular");
    for name in [
        "pebble.TTF",
        "Pebble Pixel",
        "pebble\u{a0}pixel",
        "PebblePixel-Regular",
        r"..\fonts\Pebble",
    ] {
        assert!(printable(name, 12.0, "Regular") == expected, "{name}");
    }
    let shadowing =
        project().file("Fonts/Arial.ttf", fs::read(project().path("Fonts/Pebble.ttf")).unwrap());
    let font: SpriteFont =
        build_in(shadowing, description("Arial", 12.0, &format!("{KERNED}{PRINTABLE}")), json!({}))
            .clean();
    assert!(font == expected);
}

#[test]
fn styles_choose_real_faces_and_are_imitated_when_there_is_none() {
    assert!(printable("Arial Bold", 14.0, "Regular") == printable("Liberation Sans", 14.0, "Bold"));
    assert!(
        printable("LiberationSans-Bold", 14.0, "Italic")
            == printable("Liberation Sans", 14.0, "Bold, Italic")
    );
    assert!(
        printable("Liberation Sans", 14.0, "Bold") != printable("Liberation Sans", 14.0, "Regular")
    );

    let bold = printable("Pebble", 6.0, "Bold");
    assert_eq!(
        (picture(&bold, '+').as_str(), advance(&glyph(&bold, '+'))),
        ("..##.. ..##.. ###### ..##.. ..##..", 7.0)
    );
    let italic = picture(&printable("Pebble", 6.0, "Italic"), '|');
    assert!(italic.starts_with('.') && italic.ends_with('.'), "{italic} does not lean right");
}

#[test]
fn a_missing_font_falls_to_its_twin_or_a_substitute_or_lists_the_places_searched() {
    for name in ["Arial", "Times New Roman", "Courier New"] {
        let twin = build(name, 12.0, PRINTABLE, json!({}));
        assert_eq!(
            twin.codes(),
            ["font-substituted"],
            "these tests expect Liberation's fonts and not Microsoft's"
        );
    }
    let error = build("Segoe UI Mono", 12.0, PRINTABLE, json!({})).error();
    assert_eq!((error.code(), error.location().unwrap().line), ("font-not-found", 3));
    assert!(
        ["searched Fonts", "searched /usr/share/fonts"]
            .iter()
            .all(|note| error.notes().iter().any(|it| it == note))
    );
    assert!(error.help().unwrap().contains("substitute-fonts = { \"Segoe UI Mono\" = "));

    let settings = json!({ "substitute-fonts": { "segoe ui mono": "Fonts/Pebble.ttf" } });
    let font: SpriteFont =
        build("Segoe UI Mono Bold", 12.0, &format!("{KERNED}{PRINTABLE}"), settings).clean();
    assert!(font == printable("Pebble", 12.0, "Bold"));
    assert_eq!(
        build("DejaVu Sans", 12.0, PRINTABLE, json!({ "system-fonts": false })).error().code(),
        "font-not-found"
    );
}

#[test]
fn characters_come_from_the_games_text() {
    let resx = "<root><data name='k'><value>&#252;r</value><comment>z</comment></data><data name='p' type='Bitmap'><value>q</value></data></root>";
    let workspace = project()
        .file("Strings.resx", resx)
        .file("Text/a.txt", "\u{feff}ba\r\n")
        .file("Text/fr/b.json", r#"{"c": ["\u00e9"]}"#)
        .file("Text/c.xml", "<t a='1'>&lt;</t>");
    let description =
        description("Pebble", 6.0, "<ResourceFiles><Resx>..\\strings.resx</Resx></ResourceFiles>");
    let font = build_in(
        workspace,
        description,
        json!({ "characters-from": ["Text/**"], "characters": "0" }),
    )
    .clean();
    assert_eq!(characters(&font), "01<abcréü");
    let error = build("Pebble", 6.0, PRINTABLE, json!({ "characters-from": ["Txet/*"] })).error();
    assert_eq!(error.code(), "font-text-missing");
}

#[test]
fn characters_that_cannot_be_drawn_are_named() {
    let built = build(
        "Pebble",
        6.0,
        "<DefaultCharacter>?</DefaultCharacter>",
        json!({ "characters": "a中😀\u{85}" }),
    );
    assert_eq!(built.codes(), ["font-character-range", "font-missing-glyphs"]);
    assert!(built.diagnostics[0].message().ends_with("'😀' (U+1F600)"));
    assert_eq!(built.diagnostics[1].message(), "Pebble.ttf lacks '中' (U+4E2D)");
    let font = built.value();
    assert_eq!(characters(&font), "?a\u{85}中");
    assert_eq!(
        (glyph(&font, '中').bounds, font.default_character),
        (glyph(&font, '?').bounds, Some('?'))
    );

    for (default, code) in [("中", "U+4E2D"), ("😀", "U+1F600")] {
        let error = build(
            "Pebble",
            6.0,
            &format!("<DefaultCharacter>{default}</DefaultCharacter>"),
            json!({}),
        )
        .error();
        assert!(error.code() == "font-default-character" && error.message().contains(code));
    }
}

#[test]
fn an_atlas_over_the_limit_is_an_error_with_a_remedy() {
    let error =
        build("DejaVu Sans", 300.0, PRINTABLE, json!({ "target": "xna", "profile": "reach" }))
            .error();
    assert!(error.code() == "font-atlas-limit" && error.message().contains("2048 x 2048"));
    assert!(error.help().unwrap().contains("characters-from"));
    let font: SpriteFont =
        build("DejaVu Sans", 300.0, PRINTABLE, json!({ "target": "xna" })).clean();
    assert!(font.texture.width.max(font.texture.height) <= 4096);
}

#[test]
fn mistakes_in_a_description_are_reported_at_their_line() {
    for (rest, words) in [
        ("<Spaceing>1</Spaceing>", "does not belong"),
        ("<Spacing>1,5</Spacing>", "should be a number"),
        ("<Style>Heavy</Style>", "should be Regular"),
        ("<Size>3</Size>", "given twice"),
        (
            "<CharacterRegions><CharacterRegion><Start>z</Start><End>a</End></CharacterRegion></CharacterRegions>",
            "after its end",
        ),
        ("<Style>Bold</Stile>", "not valid XML"),
    ] {
        let error = build("Pebble", 6.0, rest, json!({})).error();
        assert!(
            error.message().contains(words) && error.location().unwrap().line == 5,
            "{error:?}"
        );
    }
    assert_eq!(build("Pebble", 0.0, PRINTABLE, json!({})).error().location().unwrap().line, 4);
}

#[test]
fn damaged_font_files_never_panic() {
    let original = fs::read(project().path("Fonts/Pebble.ttf")).unwrap();
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..40 {
        let mut bytes = original.clone();
        for _ in 0..8 {
            bytes[random.usize(..1500)] = random.u8(..);
        }
        bytes.truncate(if round % 4 == 0 {
            random.usize(..original.len())
        } else {
            original.len()
        });
        let built = build_in(
            Workspace::new().file("Fonts/b.ttf", bytes),
            description("b", 12.0, PRINTABLE),
            json!({}),
        );
        assert!(
            built.codes().iter().all(|code| code.starts_with("font-")),
            "{:?}",
            built.diagnostics
        );
    }
}

#[test]
fn bitmap_fonts_have_xnas_metrics_and_pixels() {
    let pairs = pairs("FontTextureProcessor");
    assert_eq!(pairs.len(), 3);
    for (source, built) in pairs {
        let name = source.file_name().unwrap().to_str().unwrap();
        let ours: SpriteFont = Workspace::new()
            .file(name, fs::read(&source).unwrap())
            .build("bitmap-font", name, json!({}))
            .clean();
        let essence = |font: &SpriteFont| {
            let atlas = pixels(font);
            let glyphs = font
                .glyphs
                .iter()
                .map(|it| (it.character, it.cropping, it.kerning, rows(font, &atlas, it)));
            (
                (font.texture.format, font.line_spacing, font.spacing, font.default_character),
                glyphs.collect::<Vec<_>>(),
            )
        };
        let (ours, xna) = (essence(&ours), essence(&read_xnb(&built)));
        assert_eq!((ours.0, ours.1.len()), (xna.0, xna.1.len()), "{name}");
        for (ours, xna) in ours.1.iter().zip(&xna.1) {
            assert_eq!((ours.0, ours.1, ours.2), (xna.0, xna.1, xna.2), "{name}");
            let shape = |rows: &[Vec<[u8; 4]>]| (rows.len(), rows[0].len());
            assert_eq!(shape(&ours.3), shape(&xna.3), "{name}");
            // XNA's decoder corrects this PNG's stated gamma of 0.45 to 1/2.2; ours does not.
            let slack = u8::from(name == "NetRumbleFont.png");
            for (a, b) in ours.3.concat().iter().zip(xna.3.concat()) {
                assert!(
                    a[3] == b[3] && (0..3).all(|channel| a[channel].abs_diff(b[channel]) <= slack),
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn a_sheets_cells_can_be_given_other_characters() {
    let workspace = Workspace::new()
        .file("a.png", fs::read(repository().join("testdata/Content/Fonts/Score.png")).unwrap());
    let build = |settings| workspace.build("bitmap-font", "a.png", settings);
    let plain: SpriteFont = build(json!({})).clean();
    assert_eq!(characters(&plain), (' '..='~').collect::<String>());
    assert_eq!(
        build(json!({ "first-character": "а" })).clean::<SpriteFont>().glyphs[1].character,
        'б'
    );

    let reversed: SpriteFont =
        build(json!({ "sheet-characters": (' '..='~').rev().collect::<String>() })).clean();
    assert_eq!(
        (characters(&reversed), glyph(&reversed, '}').bounds),
        (characters(&plain), glyph(&plain, '!').bounds)
    );
    let error = build(json!({ "sheet-characters": "abc" })).error();
    assert!(error.code() == "font-sheet" && error.message().contains("95"));
    assert_eq!(
        build(json!({ "default-character": "中" })).error().code(),
        "font-default-character"
    );
}

#[test]
#[ignore = "needs FNA"]
fn fna_measures_our_arial_as_it_does_xnas() {
    let source = fs::read(corpus("pairs/character-editor/src/gfx/Arial.spritefont")).unwrap();
    let workspace = Workspace::new().file("a.spritefont", source);
    workspace.build("font", "a.spritefont", json!({})).value::<SpriteFont>();
    let [ours, xna] =
        [workspace.path("bin/a.xnb"), corpus("pairs/character-editor/xnb/gfx/Arial.xnb")].map(
            |file| {
                let mut facts = cna_testkit::fna_probe(file).remove(0);
                facts["asset"].take();
                facts
            },
        );
    assert_eq!(ours, xna);
}

#[test]
#[cfg(target_os = "linux")]
fn installing_the_real_font_rebuilds_what_used_its_twin() {
    let Some(home) = crate::workspace::with_empty_folder_in("XDG_DATA_HOME") else {
        return;
    };
    let workspace = Workspace::new().file("a.spritefont", description("Arial", 6.0, PRINTABLE));
    let build = || workspace.build("font", "a.spritefont", json!({}));
    assert_eq!(build().codes(), ["font-substituted"]);
    assert!(!build().was_built());
    cna_testkit::write_file(
        home.join("fonts/ms/arial.TTF"),
        fs::read(project().path("Fonts/Pebble.ttf")).unwrap(),
    );
    assert_eq!(picture(&build().clean(), '-'), "####");
}
