//! Textures against what XNA 4.0 built from the same sources.

use std::path::PathBuf;

use cna_formats::Texture2D;
use cna_formats::xnb::Container;
use cna_testkit::corpus;

use crate::studio::{Studio, psnr, read_xnb, worst_difference};

/// The sources and XNA's outputs of the pairs whose settings `wanted` accepts.
fn pairs(wanted: impl Fn(&str) -> bool) -> Vec<(PathBuf, PathBuf)> {
    let all = cna_testkit::xna_pairs().into_iter();
    all.filter(|it| wanted(&it.2)).map(|it| (it.0, it.1)).collect()
}

/// Builds one file, and gives its output's path.
fn build(studio: &Studio, source: &std::path::Path, arguments: &[&str]) -> PathBuf {
    studio.build(&[&[source.to_str().unwrap(), "-o", "Out"], arguments].concat());
    studio.path("Out").join(source.with_extension("xnb").file_name().unwrap())
}

fn texture(path: &std::path::Path) -> Texture2D {
    read_xnb(path).root.try_into().unwrap()
}

#[test]
fn default_textures_and_sounds_equal_xnas_byte_for_byte() {
    let studio = Studio::new();
    let pairs = pairs(|how| {
        (how.starts_with("TextureProcessor") || how.starts_with("SoundEffect"))
            && !how.contains('=')
    });
    assert_eq!(pairs.len(), 26);
    for (source, expected) in pairs {
        let ours = build(&studio, &source, &[]);
        if source.extension().unwrap() == "jpg" {
            let (ours, expected) = (texture(&ours), texture(&expected));
            assert_eq!(ours.layout(), expected.layout());
            assert!(psnr(&ours.levels[0], &expected.levels[0], 0..4) > 45.0);
            continue;
        }
        let [ours, expected] = [ours, expected].map(|path| std::fs::read(path).unwrap());
        let payload = |file| Container::open(file).unwrap().payload;
        assert!(payload(&ours) == payload(&expected), "{}", source.display());
    }
}

#[test]
fn mipmaps_are_close_to_xnas() {
    let studio = Studio::new();
    let [(source, expected)] = &pairs(|how| how.contains("an earlier build"))[..] else {
        panic!("one pair")
    };
    let ours = texture(&build(
        &studio,
        source,
        &["--set=mipmaps=true", "--set=premultiply=false", "--set=alpha-is-data=true"],
    ));
    let expected = texture(expected);
    assert_eq!(ours.layout(), expected.layout());
    assert_eq!(worst_difference(&ours.levels[0], &expected.levels[0]), 0);
    for (ours, expected) in ours.levels.iter().zip(&expected.levels).take(5) {
        assert!(psnr(ours, expected, 0..4) > 45.0);
    }
}

#[test]
fn compressed_textures_have_xnas_layout_and_are_closer_to_their_sources() {
    let studio = Studio::new();
    let pairs = pairs(|how| how.contains("DXT") || how.contains("DxtCompressed"));
    assert_eq!(pairs.len(), 7);
    for (source, expected) in pairs {
        let exact = texture(&build(&studio, &source, &["--set=premultiply=false"]));
        let ours = texture(&build(
            &studio,
            &source,
            &["--set=premultiply=false", "--set=format=dxt", "--set=mipmaps=true"],
        ));
        let expected = texture(&expected);
        assert_eq!(ours.layout(), expected.layout());
        let quality =
            |texture: &Texture2D| psnr(&texture.decode_level(0).unwrap(), &exact.levels[0], 0..4);
        assert!(
            quality(&ours) >= quality(&expected),
            "{}: {} < {}",
            source.display(),
            quality(&ours),
            quality(&expected)
        );
    }
}

/// XNA compressed this one's blocks again, so they are only alike.
#[test]
fn a_cube_map_has_xnas_faces_in_xnas_order() {
    let studio = Studio::new();
    let cube = |path: PathBuf| cna_formats::TextureCube::try_from(read_xnb(&path).root).unwrap();
    let ours = cube(build(&studio, &corpus("textures/formats/dds/SampleCube64DXT1Mips.dds"), &[]));
    let expected = cube(corpus("xnb/xna/monogame-tests/Textures/SampleCube64DXT1Mips.xnb"));
    assert_eq!(ours.layout(), expected.layout());
    let pixels = |levels: &Vec<Vec<u8>>| {
        cna_formats::pixels::decode(ours.format, 64, 64, &levels[0]).unwrap()
    };
    for (face, levels) in ours.faces.iter().enumerate() {
        let likeness =
            expected.faces.each_ref().map(|other| psnr(&pixels(levels), &pixels(other), 0..3));
        assert!(
            likeness[face] > 30.0 && likeness.iter().all(|&other| other <= likeness[face]),
            "{likeness:?}"
        );
    }
}
