//! Pixels of each format, from bit patterns worked out by hand and from real files.

use cna_formats::SurfaceFormat::{self, *};
use cna_formats::{Numbered, Texture2D, Value, pixels, xnb};

fn corpus_texture(path: &str) -> Texture2D {
    match xnb::read(&std::fs::read(cna_testkit::corpus(path)).unwrap()).unwrap().root {
        Value::SpriteFont(font) => font.texture,
        other => other.try_into().unwrap(),
    }
}

#[test]
fn channels_are_where_direct3d_puts_them() {
    let cases: [(SurfaceFormat, &[u8], [u8; 4]); 19] = [
        (Color, &[1, 2, 3, 4], [1, 2, 3, 4]),
        (Bgra32, &[1, 2, 3, 4], [3, 2, 1, 4]),
        (Bgr565, &[0x10, 0xF8], [255, 0, 132, 255]),
        (Bgra5551, &[0x10, 0x7C], [255, 0, 132, 0]),
        (Bgra4444, &[0x21, 0x43], [0x33, 0x22, 0x11, 0x44]),
        (NormalizedByte4, &[0x81, 0, 0x7F, 0x80], [0, 128, 255, 0]),
        (Rgba1010102, &[0xFF, 0x03, 0x08, 0x40], [255, 128, 0, 85]),
        (Rg32, &[0xFF, 0xFF, 0x80, 0x80], [255, 128, 0, 255]),
        (Rgba64, &[1, 1, 2, 2, 3, 3, 4, 4], [1, 2, 3, 4]),
        (Alpha8, &[9], [0, 0, 0, 9]),
        (Single, &[0, 0, 0x80, 0x3E], [64, 0, 0, 255]),
        (HalfVector4, &[0, 0x3C, 0, 0x38, 0, 0xBC, 0, 0x44], [255, 128, 0, 255]),
        (Dxt1, &[0, 0xF8, 0x1F, 0, 1, 0, 0, 0], [0, 0, 255, 255]),
        (Dxt1, &[0, 0, 0x1F, 0, 3, 0, 0, 0], [0, 0, 0, 0]),
        (Dxt3, &[5, 0, 0, 0, 0, 0, 0, 0, 0, 0xF8, 0x1F, 0, 0, 0, 0, 0], [255, 0, 0, 0x55]),
        (Dxt5, &[9, 7, 1, 0, 0, 0, 0, 0, 0, 0xF8, 0x1F, 0, 0, 0, 0, 0], [255, 0, 0, 7]),
        (
            RgbaAtcExplicitAlpha,
            &[5, 0, 0, 0, 0, 0, 0, 0, 0, 0x7C, 0x1F, 0, 0, 0, 0, 0],
            [255, 0, 0, 0x55],
        ),
        // Base colours of 4 bits, and the first table's first modifier, which is 2.
        (RgbEtc1, &[0x80, 0x40, 0x10, 0, 0, 0, 0, 0], [0x8A, 0x46, 0x13, 255]),
        (RgbaPvrtc4Bpp, &[0, 0, 0, 0, 0, 0xFC, 0, 0xFC].repeat(4), [255, 0, 0, 255]),
    ];
    for (format, bytes, expected) in cases {
        assert_eq!(pixels::decode(format, 1, 1, bytes).unwrap(), expected, "{format}");
    }
    assert_eq!(
        pixels::decode_float(HalfVector2, 1, 1, &[0, 0xBC, 0, 0x44]).unwrap(),
        [[-1.0, 4.0, 0.0, 1.0]]
    );
}

#[test]
fn noise_of_any_size_is_decoded_or_refused() {
    let mut rng = fastrand::Rng::with_seed(2);
    for &format in SurfaceFormat::ALL {
        for (width, height) in [(1, 1), (5, 3), (16, 16), (32, 8), (23, 17), (64, 64)] {
            let bytes: Vec<_> = (0..format.level_len(width, height)).map(|_| rng.u8(..)).collect();
            match pixels::decode(format, width, height, &bytes) {
                Ok(rgba) => assert_eq!(rgba.len() as u32, width * height * 4),
                Err(error) => assert!(
                    ["Astc", "Pvrtc"].iter().any(|it| format.name().contains(it)),
                    "{error}"
                ),
            }
            assert!(pixels::decode(format, width, height, &bytes[1..]).is_err());
        }
    }
}

#[test]
fn a_partial_block_is_cropped_row_by_row() {
    let whole = corpus_texture("xnb/xna/skinned-lzx/head_0.xnb");
    let (full, cut) =
        (whole.decode_level(0).unwrap(), Texture2D { width: whole.width - 3, ..whole.clone() });
    let rows = full.chunks(whole.width as usize * 4).flat_map(|row| &row[..row.len() - 12]);
    assert!(rows.eq(&cut.decode_level(0).unwrap()));
}

#[test]
fn an_xbox_360_texture_comes_out_in_the_usual_order() {
    // The sheet is premultiplied, which would not hold with alpha in another byte.
    let rgba = corpus_texture("xnb/xna/xbox360/Textures/defaultText.xnb").decode_level(0).unwrap();
    assert!(rgba.chunks(4).all(|pixel| pixel[..3].iter().all(|it| *it <= pixel[3])));
    assert!(rgba.chunks(4).any(|pixel| pixel[0] < pixel[3]));
}

#[test]
fn a_pvrtc_font_has_its_ink_inside_its_glyphs() {
    let file =
        std::fs::read(cna_testkit::corpus("xnb/monogame/platformer/iOS/Fonts/Hud.xnb")).unwrap();
    let font = cna_formats::SpriteFont::try_from(xnb::read(&file).unwrap().root).unwrap();
    let (rgba, width) = (font.texture.decode_level(0).unwrap(), font.texture.width as i32);
    let ink: Vec<_> = (0..)
        .zip(rgba.chunks(4))
        .filter(|(_, pixel)| pixel[3] > 128)
        .map(|(at, _)| (at % width, at / width))
        .collect();
    let is_inside = |&(x, y): &(i32, i32)| {
        font.glyphs
            .iter()
            .map(|it| it.bounds)
            .any(|it| (it.x..it.x + it.width).contains(&x) && (it.y..it.y + it.height).contains(&y))
    };
    assert!(ink.len() > 2000 && ink.iter().all(is_inside), "{}", ink.len());
}
