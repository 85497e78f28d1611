//! What the texture settings do.

use cna_formats::{SurfaceFormat, Texture2D};
use cna_testkit::{corpus, files_below};

use crate::studio::{Studio, noise, png, psnr, worst_difference};

const MAGENTA: [u8; 4] = [255, 0, 255, 255];

fn build(source: Vec<u8>, settings: &str) -> Texture2D {
    let studio = Studio::new();
    studio.write("a.png", source);
    studio.write("content.toml", settings);
    studio.build(&[]);
    studio.texture("a")
}

fn pixels(texture: &Texture2D, level: usize) -> Vec<[u8; 4]> {
    texture.decode_level(level).unwrap().as_chunks().0.to_vec()
}

#[test]
fn keying_and_premultiplying_are_each_switchable() {
    let source = || png(3, 1, |x, _| [MAGENTA, [200, 100, 50, 128], [0, 255, 0, 255]][x as usize]);
    for (settings, expected) in [
        ("", [[0; 4], [100, 50, 25, 128], [0, 255, 0, 255]]),
        ("premultiply = false", [[0; 4], [200, 100, 50, 128], [0, 255, 0, 255]]),
        ("color-key = false", [MAGENTA, [100, 50, 25, 128], [0, 255, 0, 255]]),
        ("color-key = '#00ff00'", [MAGENTA, [100, 50, 25, 128], [0; 4]]),
        ("color-key = [200, 100, 50, 128]", [MAGENTA, [0; 4], [0, 255, 0, 255]]),
    ] {
        assert_eq!(pixels(&build(source(), settings), 0), expected, "{settings}");
    }
}

#[test]
fn no_level_of_any_size_shows_the_key_or_the_colour_of_clear_pixels() {
    for (width, height) in [(16, 16), (5, 3), (37, 64), (1, 9), (120, 60)] {
        let source = || {
            png(width, height, |x, y| {
                [[0, 200, 0, 255], MAGENTA, [255, 0, 0, 0]][(x / 2 + y) as usize % 3]
            })
        };
        for settings in
            ["", "power-of-two = true", "premultiply = false", "premultiply = false\nsquare = true"]
        {
            let texture = build(source(), &format!("mipmaps = true\n{settings}"));
            assert_eq!(texture.levels.len(), texture.layout().full_level_count());
            let visible = (0..texture.levels.len())
                .flat_map(|level| pixels(&texture, level))
                .filter(|pixel| pixel[3] > 0);
            for [red, green, blue, alpha] in visible {
                let expected = if settings.contains("premultiply") {
                    200.0
                } else {
                    f32::from(alpha) * 200.0 / 255.0
                };
                assert!(
                    red == 0 && blue == 0 && (f32::from(green) - expected).abs() <= 2.0,
                    "{width}x{height} {settings}"
                );
            }
        }
    }
}

#[test]
fn an_odd_sized_mipmap_counts_every_pixel() {
    let texture =
        build(png(5, 1, |x, _| [if x == 4 { 250 } else { 0 }, 0, 0, 255]), "mipmaps = true");
    assert_eq!(
        [pixels(&texture, 1), pixels(&texture, 2)].concat(),
        [[0, 0, 0, 255], [100, 0, 0, 255], [50, 0, 0, 255]]
    );
}

#[test]
fn resizing_stretches() {
    let source = || png(5, 3, |x, _| [if x < 2 { 0 } else { 255 }, 9, 9, 255]);
    for (settings, size) in [
        ("power-of-two = true", (8, 4)),
        ("square = true", (5, 5)),
        ("power-of-two = true\nsquare = true", (8, 8)),
    ] {
        let texture = build(source(), settings);
        let pixels = pixels(&texture, 0);
        assert_eq!(
            ((texture.width, texture.height), pixels[0], pixels[pixels.len() - 1]),
            (size, [0, 9, 9, 255], [255, 9, 9, 255])
        );
    }
}

#[test]
fn alpha_chooses_among_formats() {
    use SurfaceFormat::*;
    for (alpha, expected) in [(255, [Dxt1, Bgr565]), (0, [Dxt5, Bgra5551]), (99, [Dxt5, Bgra4444])]
    {
        let source = || png(4, 4, |x, _| [9, 9, 9, if x == 0 { alpha } else { 255 }]);
        assert_eq!(
            ["dxt", "16-bit"].map(|format| build(source(), &format!("format = '{format}'")).format),
            expected
        );
    }
}

#[test]
fn uncompressed_formats_store_the_bits_that_xna_defines() {
    let one = 1f32.to_le_bytes();
    for (format, expected) in [
        ("bgr565", &0xF810u16.to_le_bytes()[..]),
        ("bgra5551", &0xFC10u16.to_le_bytes()),
        ("bgra4444", &0xFF08u16.to_le_bytes()),
        ("rgba1010102", &(3 << 30 | 530 << 20 | 1023u32).to_le_bytes()),
        ("alpha8", &[255]),
        ("rg32", &[255, 255, 0, 0]),
        ("rgba64", &[255, 255, 0, 0, 132, 132, 255, 255]),
        ("normalized-byte4", &[127, 129, 4, 127]),
        ("single", &one),
        ("vector4", &[one, [0; 4], (132f32 / 255.0).to_le_bytes(), one].concat()),
        ("half-vector2", &[0, 0x3C, 0, 0]),
    ] {
        assert_eq!(
            build(png(1, 1, |_, _| [255, 0, 132, 255]), &format!("format = '{format}'")).levels[0],
            expected,
            "{format}"
        );
    }
}

#[test]
fn every_flat_colour_survives_dxt_within_one_level() {
    let source =
        || png(1024, 4, |x, _| [(x / 4) as u8, (x / 4 * 7) as u8, (255 - x / 4) as u8, 255]);
    let exact = build(source(), "color-key = false");
    for format in ["dxt1", "dxt3", "dxt5"] {
        let texture = build(source(), &format!("color-key = false\nformat = '{format}'"));
        assert!(
            worst_difference(&texture.decode_level(0).unwrap(), &exact.levels[0]) <= 1,
            "{format}"
        );
    }
}

#[test]
fn clear_and_opaque_pixels_stay_so_in_every_dxt_format() {
    let mut random = fastrand::Rng::with_seed(5);
    let source = png(120, 60, |_, _| {
        [random.u8(..), 0, 0, random.choice([0, 255, random.clone().u8(..)]).unwrap()]
    });
    let exact = pixels(&build(source.clone(), ""), 0);
    for format in ["dxt1", "dxt3", "dxt5"] {
        let texture = build(source.clone(), &format!("mipmaps = true\nformat = '{format}'"));
        assert!(
            texture
                .levels
                .iter()
                .enumerate()
                .all(|(level, bytes)| bytes.len() == texture.layout().level_len(level))
        );
        for (ours, exact) in
            pixels(&texture, 0).iter().zip(&exact).filter(|(_, exact)| matches!(exact[3], 0 | 255))
        {
            assert_eq!(ours[3], exact[3], "{format}");
        }
    }
}

#[test]
fn dxt_is_better_than_mgcbs_on_real_textures() {
    let studio = Studio::new();
    let folder = corpus("textures/bench");
    let build = |name: &str, settings: &[&str]| {
        studio.build(&[&[folder.to_str().unwrap(), "-o", name], settings].concat());
        let files = files_below(&studio.path(name))
            .into_iter()
            .filter(|file| file.extension().unwrap() == "xnb");
        let textures =
            files.map(|file| Texture2D::try_from(crate::studio::read_xnb(&file).root).unwrap());
        textures.map(|texture| texture.decode_level(0).unwrap()).collect::<Vec<_>>()
    };
    let exact = build("Exact", &[]);
    assert_eq!(exact.len(), 24);
    for (quality, least) in [("default", 39.89), ("best", 40.5)] {
        let ours = build(quality, &["--set=format=dxt", &format!("--set=quality={quality}")]);
        let mean =
            ours.iter().zip(&exact).map(|(ours, exact)| psnr(ours, exact, 0..3)).sum::<f64>()
                / 24.0;
        assert!(mean >= least, "{quality}: {mean} dB");
    }
}

#[test]
fn profile_limits_are_errors_only_for_xna() {
    let studio = Studio::new();
    studio.write("wide.png", png(2052, 4, |_, _| [0; 4]));
    studio.write("odd.png", noise(12, 0));
    studio.build(&["--profile=reach", "--set=mipmaps=true"]);
    studio.build(&["--target=xna", "--set=mipmaps=true"]);
    let run = studio.try_build(&["--target=xna", "--profile=reach", "--set=mipmaps=true"]);
    run.assert(
        1,
        &[
            "limit of 2048",
            "scale the image down",
            "powers of two for mipmaps",
            "set `power-of-two = true`",
        ],
    );
}
