//! Every image format, against the decoders of ImageMagick and FFmpeg.

use std::path::Path;
use std::process::Command;

use cna_formats::{SurfaceFormat, Texture2D, Texture3D, TextureCube};
use cna_testkit::{corpus, files_below};

use crate::studio::{Studio, encoded, png, psnr, read_xnb, worst_difference};

const UNPROCESSED: [&str; 3] =
    ["--set=premultiply=false", "--set=color-key=false", "--set=format=color"];

/// The file's first image as ImageMagick decodes it, with its samples unconverted.
fn reference(file: &Path) -> Vec<u8> {
    let first = format!("{}[0]", file.display());
    let arguments = ["-auto-orient", "-set", "colorspace", "sRGB", "-depth", "8", "rgba:-"];
    let is_cmyk = first.contains("cmyk");
    let conversion = if is_cmyk { &["-colorspace", "sRGB"][..] } else { &[] };
    let output = Command::new("convert")
        .arg(&first)
        .args(conversion)
        .args(arguments)
        .output()
        .expect("ImageMagick is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn the_corpus_decodes_as_imagemagick_has_it() {
    let studio = Studio::new();
    let mut wrong = Vec::new();
    let files = files_below(&corpus("textures/formats"));
    assert_eq!(files.len(), 203);
    for file in files {
        let name = file.file_name().unwrap().to_str().unwrap();
        let run =
            studio.try_build(&[&[file.to_str().unwrap(), "-o", "Out"], &UNPROCESSED[..]].concat());
        if name.contains("TEXTURE2DArray") {
            run.assert(1, &["XNA has no texture arrays"]);
            continue;
        }
        if name == "rgbf.tif" {
            run.assert(1, &["it is a compiled XNB file"]);
            continue;
        }
        run.succeeded();
        let built = read_xnb(&studio.path("Out").join(Path::new(name).with_extension("xnb"))).root;
        // Cubes, volumes, floats and BC5 have tests of their own.
        let has_own_test = name.ends_with(".hdr") || name == "cat_n.dds";
        let Some(texture) = Texture2D::try_from(built).ok().filter(|_| !has_own_test) else {
            continue;
        };
        let expected = match name {
            // ImageMagick drops this one's alpha, and widens this one's four bits by shifting.
            "V5_A8_R8_G8_B8_Rgb.bmp" => ffmpeg(&file, "rgba"),
            "V3_A4_R4_G4_B4.bmp" => reference(&file).iter().map(|byte| (byte >> 4) * 17).collect(),
            _ => reference(&file),
        };
        let ours = &texture.levels[0];
        let is_right = match file.extension().unwrap().to_str().unwrap() {
            "jpg" => psnr(ours, &expected, 0..4) > 40.0,
            // Decoders differ in how they round when they widen or narrow a sample.
            _ => worst_difference(ours, &expected) <= 1,
        };
        if !is_right {
            wrong.push(format!(
                "{name}: off by {}, {:.1} dB",
                worst_difference(ours, &expected),
                psnr(ours, &expected, 0..4)
            ));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn dds(studio: &Studio, name: &str) -> Vec<u8> {
    let file = std::fs::read(corpus(&format!("textures/formats/dds/{name}.dds"))).unwrap();
    studio.write(&format!("{name}.dds"), &file);
    file[128..].to_vec()
}

#[test]
fn dds_blocks_faces_and_mipmaps_pass_through() {
    let studio = Studio::new();
    let [flat, cube, volume] =
        ["LogoOnly_64px-mipmaps", "LobbyCube", "smallnoise3d"].map(|name| dds(&studio, name));
    studio.build(&UNPROCESSED[..2]);
    let texture = studio.texture("LogoOnly_64px-mipmaps");
    assert!(
        (texture.format, texture.levels.len(), texture.levels.concat())
            == (SurfaceFormat::Dxt3, 7, flat)
    );
    assert!(
        TextureCube::try_from(studio.asset("LobbyCube")).unwrap().faces.concat().concat() == cube
    );
    let texture = Texture3D::try_from(studio.asset("smallnoise3d")).unwrap();
    let rgba = volume
        .as_chunks()
        .0
        .iter()
        .flat_map(|&[blue, green, red, alpha]| [red, green, blue, alpha]);
    assert!(texture.depth == 32 && rgba.eq(texture.levels.concat()));
}

#[test]
fn dds_gets_the_mipmaps_that_it_lacks_and_keeps_its_blocks() {
    let studio = Studio::new();
    let [tree, cube, _] = ["tree01S", "LobbyCube", "smallnoise3d"].map(|name| dds(&studio, name));
    assert!(studio.build(&["--set=mipmaps=true"]).codes().is_empty(), "the tree is premultiplied");
    let texture = studio.texture("tree01S");
    assert!(
        (texture.format, texture.levels.len(), &texture.levels[0])
            == (SurfaceFormat::Dxt3, 9, &tree)
    );
    let faces = TextureCube::try_from(studio.asset("LobbyCube")).unwrap().faces;
    assert!(
        faces.iter().all(|levels| levels.len() == 9)
            && faces.map(|mut levels| levels.remove(0)).concat() == cube
    );
    let levels = Texture3D::try_from(studio.asset("smallnoise3d")).unwrap().levels;
    assert!(
        levels.iter().map(Vec::len).eq([32, 16, 8, 4, 2, 1].map(|side| side * side * side * 4))
    );
}

#[test]
fn kept_blocks_with_straight_alpha_get_a_warning() {
    let studio = Studio::new();
    let mut file = std::fs::read(corpus("textures/formats/dds/LogoOnly_64px.dds")).unwrap();
    // The first block: clear, and white.
    file[128..144].copy_from_slice(&[[0; 8], [255, 255, 0, 0, 0, 0, 0, 0]].concat());
    studio.write("a.dds", file);
    assert_eq!(studio.build(&[]).codes(), ["texture-not-premultiplied"]);
    assert!(studio.build(&["--set=format=color"]).codes().is_empty());
    assert_eq!(studio.texture("a").levels[0][..4], [0; 4]);
}

fn ffmpeg(file: &Path, pixel_format: &str) -> Vec<u8> {
    cna_testkit::ffmpeg(|it| {
        it.arg("-i").arg(file).args(["-f", "rawvideo", "-pix_fmt", pixel_format, "-"])
    })
}

#[test]
fn blocks_that_xna_lacks_are_decoded_as_ffmpeg_does() {
    let studio = Studio::new();
    dds(&studio, "cat_n");
    assert_eq!(studio.build(&[]).codes(), ["texture-decoded"]);
    let texture = studio.texture("cat_n");
    assert_eq!((texture.format, texture.levels.len()), (SurfaceFormat::Color, 9));
    assert!(
        psnr(&texture.levels[0], &ffmpeg(&corpus("textures/formats/dds/cat_n.dds"), "rgba"), 0..2)
            > 48.0
    );
}

#[test]
fn hdr_keeps_its_range_unless_told_otherwise() {
    let studio = Studio::new();
    let file = corpus("textures/formats/hdr/image1.hdr");
    studio.write("sky.hdr", std::fs::read(&file).unwrap());
    studio.build(&[]);
    let texture = studio.texture("sky");
    assert_eq!(texture.format, SurfaceFormat::Vector4);
    let floats = texture.levels[0].as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
    assert!(floats.clone().any(|value| value > 1.0));
    let clamped: Vec<_> = floats.map(|value| (value * 255.0).round() as u8).collect();
    assert!(worst_difference(&clamped, &reference(&file)) <= 1);

    studio.write("sky.hdr", b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x83");
    studio.build(&["--set=format=half-vector4"]);
    let texture = studio.texture("sky");
    assert_eq!(
        cna_formats::pixels::decode_float(texture.format, 1, 1, &texture.levels[0]).unwrap(),
        [[4.0, 2.0, 1.0, 1.0]]
    );
    assert_eq!(studio.build(&["--set=format=color"]).codes(), ["texture-clipped"]);
}

#[test]
fn lossless_formats_agree_at_an_odd_width() {
    use image::ImageFormat::{Bmp, Png, Tga, Tiff, WebP};
    let studio = Studio::new();
    let pixel = |x: u32, y: u32| [x as u8, (y * 50) as u8, (x * y) as u8, (255 - x) as u8];
    let formats = [("png", Png), ("bmp", Bmp), ("tga", Tga), ("tif", Tiff), ("webp", WebP)];
    formats.iter().for_each(|&(name, format)| {
        studio.write(&format!("{name}.{name}"), encoded(format, 129, 3, pixel))
    });
    studio.build(&UNPROCESSED);
    let expected: Vec<_> = (0..129 * 3).flat_map(|index| pixel(index % 129, index / 129)).collect();
    formats
        .iter()
        .for_each(|(name, _)| assert!(studio.texture(name).levels[0] == expected, "{name}"));
}

#[test]
fn files_that_are_cut_short_or_scrambled_fail_cleanly() {
    let studio = Studio::new();
    let samples = [
        "bmp/pal8rle.bmp",
        "dds/SampleCube64DXT1Mips.dds",
        "dds/cat_n.dds",
        "hdr/image1.hdr",
        "jpg/portrait_2.jpg",
        "jpg/cat.jpg",
        "other/LogoOnly_64px.gif",
        "png16/RGBA16.png",
        "tga/rocket_proj.tga",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for (index, sample) in samples.iter().enumerate() {
        let (file, extension) = (
            std::fs::read(corpus(&format!("textures/formats/{sample}"))).unwrap(),
            &sample[sample.len() - 3..],
        );
        for part in 0..10 {
            studio
                .write(&format!("cut/{index}-{part}.{extension}"), &file[..file.len() * part / 10]);
            let mut scrambled = file.clone();
            scrambled[random.usize(..128)] ^= 1 << random.u8(..8);
            studio.write(&format!("scrambled/{index}-{part}.{extension}"), scrambled);
        }
    }
    let run = studio.try_build(&[]);
    assert!(run.status == 1 && !run.codes().contains(&"internal".to_owned()), "{}", run.stderr);
    assert!(!studio.output("cut").exists(), "{:?}", run.built());
}

#[test]
fn an_impossible_size_is_refused_before_it_is_allocated() {
    let studio = Studio::new();
    studio.write("huge.ppm", "P6 60000 60000 255 ");
    studio.try_build(&[]).assert(1, &["image-too-large", "32768"]);
}

#[test]
fn a_picture_builds_alike_in_each_layout_that_programs_save() {
    let studio = Studio::new();
    studio.write("a.png", png(5, 3, |x, y| [200, 50 * x as u8, 100 * y as u8, 51]));
    let convert = |options: &str| {
        let mut command = Command::new("convert");
        let status = command.current_dir(studio.source("")).arg("a.png").args(options.split(' '));
        assert!(status.status().unwrap().success());
    };
    convert("-type TrueColorAlpha -define tiff:alpha=associated associated.tif");
    convert("-type TrueColorAlpha tiff64:big.tif");
    convert("-type TrueColorAlpha whole.bmp");
    studio.write("bare.dib", &std::fs::read(studio.source("whole.bmp")).unwrap()[14..]);
    studio.build(&[]);
    for name in ["associated", "big", "bare"] {
        assert_eq!(studio.texture(name).levels, studio.texture("a").levels, "{name}");
    }
    convert("-type TrueColor -interlace plane -define tiff:tile-geometry=16x16 planes.tif");
    convert("-alpha off -type Palette palette.tif");
    assert_eq!(studio.try_build(&[]).codes(), ["image-unsupported"; 2]);
}

#[test]
fn a_webp_is_turned_whether_or_not_its_exif_has_jpegs_mark() {
    const TURNED: &[u8] = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let studio = Studio::new();
    for (name, mark) in [("plain", &b""[..]), ("marked", b"Exif\0\0")] {
        let mut file = Vec::new();
        let mut encoder = image::codecs::webp::WebPEncoder::new_lossless(&mut file);
        image::ImageEncoder::set_exif_metadata(&mut encoder, [mark, TURNED].concat()).unwrap();
        encoder.encode(&[7; 6], 2, 1, image::ExtendedColorType::Rgb8).unwrap();
        studio.write(&format!("{name}.webp"), file);
        studio.build(&[]);
        assert_eq!(studio.texture(name).height, 2, "{name}");
    }
}

#[test]
fn a_luminance_dds_is_read_whatever_its_masks() {
    const LUMINANCE: u32 = 0x2_0000;
    let mut header = [0; 31];
    header[..4].copy_from_slice(&[124, 0x1007, 1, 1]);
    header[18..26].copy_from_slice(&[32, LUMINANCE, 0, 8, 0xFF, 0xFF, 0xFF, 0xFF]);
    let studio = Studio::new();
    studio.write("a.dds", [b"DDS ", header.map(u32::to_le_bytes).as_flattened(), &[90]].concat());
    studio.build(&["--set=quality=low"]);
    assert_eq!(studio.texture("a").levels, [[90, 90, 90, 255]]);
}
