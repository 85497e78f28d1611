//! What `inspect` and `verify` say.

use cna_formats::inspect::inspect;
use cna_formats::verify::verify;
use cna_formats::*;
use serde_json::json;

use crate::{corpus, file_of, texture};

fn codes(file: &[u8]) -> [Vec<&'static str>; 3] {
    [Target::Fna, Target::Xna, Target::MonoGame]
        .map(|target| verify(file, target).findings.iter().map(|it| it.code).collect())
}

fn plain(root: impl Into<Value>) -> Vec<u8> {
    file_of(root, Compression::None)
}

fn real(path: &str) -> Vec<u8> {
    std::fs::read(cna_testkit::corpus(path)).unwrap()
}

#[test]
fn a_description_reads_as_text_and_as_json() {
    let description = inspect(&real("pairs/dpsf-lzx/xnb/Textures/Arrow.xnb")).unwrap();
    assert_eq!(
        description.to_string(),
        "XNA 4.0 content for Windows, reach profile, 670 bytes (lzx, 16561 decompressed)\n\
         asset: {type: Texture2D, format: Color, width: 64, height: 64, depth: 1, levels: 1}\n\
         readers: [Microsoft.Xna.Framework.Content.Texture2DReader]"
    );
    let json = serde_json::to_value(&description).unwrap();
    assert_eq!((&json["compression"], &json["asset"]["width"]), (&json!("lzx"), &json!(64)));
}

#[test]
fn every_real_file_is_described_or_its_unknown_part_named() {
    let unread = corpus::files().into_iter().filter_map(|(_, file)| inspect(&file).unwrap().unread);
    assert_eq!(unread.count(), 19);
}

#[test]
fn text_in_a_file_reaches_the_terminal_escaped() {
    assert!(inspect(&plain("\x1B[2J")).unwrap().to_string().contains(r#""\u{1b}[2J""#));
}

#[test]
fn what_xna_built_for_windows_passes_for_xna() {
    for (name, file) in
        corpus::files().iter().filter(|(name, file)| name.starts_with("pairs/") && file[3] == b'w')
    {
        assert!(codes(file)[1].iter().all(|code| *code == "game-type"), "{name}");
    }
}

#[test]
fn each_target_refuses_what_it_cannot_load() {
    let sound = |format| SoundEffect {
        format,
        data: vec![0; 8],
        loop_start: 0,
        loop_length: 0,
        duration_ms: 0,
    };
    let twice =
        Dictionary { key: Type::Int32, value: Type::Int32, entries: vec![(1.into(), 2.into()); 2] };
    let two_levels =
        Texture2D { levels: vec![vec![0; 64], vec![0; 16]], ..texture(SurfaceFormat::Color, 4, 4) };
    let cases: [(Vec<u8>, [&[&str]; 3]); 11] = [
        (
            file_of(1, Compression::Lz4),
            [&["unsupported-compression"], &["unsupported-compression"], &[]],
        ),
        (plain(texture(SurfaceFormat::Alpha8, 4097, 4)), [&[], &["profile-limit"], &[]]),
        (plain(texture(SurfaceFormat::RgbEtc1, 4, 4)), [&["unsupported-format"]; 3]),
        (plain(two_levels), [&["mipmap-chain"]; 3]),
        (plain(sound(WaveFormat::pcm(1, 96_000, 16))), [&[], &["sound-format"], &[]]),
        (
            plain(Effect { bytecode: b"MGFX".into() }),
            [&["effect-format"], &["effect-format"], &["damaged-file"]],
        ),
        (plain(twice), [&["dictionary-key"]; 3]),
        (plain(ExternalReference("C:\\Art\\a".into())), [&["absolute-reference"]; 3]),
        (plain(1)[..20].into(), [&["damaged-file"]; 3]),
        (
            real("xnb/monogame/monogame-tests/Audio/tone_mono_44khz_imaadpcm.xnb"),
            [&["unsupported-codec"], &["wrong-platform", "unsupported-codec"], &[]],
        ),
        (
            real("xnb/monogame/neon-shooter/desktopgl/Font.xnb"),
            [&["reader-name"], &["wrong-platform", "reader-name"], &[]],
        ),
    ];
    for (index, (file, expected)) in cases.into_iter().enumerate() {
        assert_eq!(codes(&file), expected, "case {index}");
    }
}

#[test]
fn needs_are_the_paths_that_each_runtime_tries() {
    let candidates = |file: &[u8], target| {
        verify(file, target).needs.into_iter().flat_map(|it| it.candidates).collect::<Vec<_>>()
    };
    let song = real("xnb/xna/song/MenuMusic_Loop.xnb");
    assert_eq!(candidates(&song, Target::Xna), ["MenuMusic_Loop.wma"]);
    assert_eq!(
        candidates(&song, Target::Fna),
        ["MenuMusic_Loop.ogg", "MenuMusic_Loop.oga", "MenuMusic_Loop.qoa"]
    );
    let references = vec![ExternalReference("..\\Art\\grass".into()).into(); 2];
    let list = plain(Value::list(Items::Values(Type::Texture2D, references)));
    assert_eq!(candidates(&list, Target::Fna), ["../Art/grass.xnb"]);
}

#[test]
fn profile_rules_are_xnas() {
    use {ProfileViolation::*, SurfaceFormat::*, TextureShape::*};
    let reach = |shape, format, side, has_mipmaps| {
        Profile::Reach.check_texture(shape, format, [side, side, 1], has_mipmaps)
    };
    assert_eq!(reach(Flat, Color, 2047, false), Ok(()));
    assert_eq!(reach(Flat, Color, 100, true), Err(NotPowerOfTwo("mipmaps")));
    assert_eq!(reach(Cube, Color, 1024, false), Err(TooLarge { side: 1024, limit: 512 }));
    assert_eq!(reach(Flat, Single, 4, false), Err(Format(Single)));
    assert_eq!(Profile::HiDef.check_texture(Flat, Dxt1, [120, 60, 1], true), Ok(()));
    assert_eq!(Profile::HiDef.check_texture(Flat, Dxt1, [120, 62, 1], false), Err(PartialBlocks));
}
