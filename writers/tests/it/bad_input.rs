//! Damaged and hostile files give a quick error with its place.

use cna_formats::xnb::{self, MAX_DEPTH, Place, ReadError};
use cna_formats::*;

use crate::arbitrary::{Arbitrary, SHARED_COUNT};
use crate::memory::allocated;
use crate::{corpus, file_of, texture};

fn set_size(file: &mut [u8]) {
    let len = file.len() as u32;
    file[6..10].copy_from_slice(&len.to_le_bytes());
}

/// A file of one reader, one object of it and no shared resources.
fn file_with(reader: &str, object: &[u8]) -> Vec<u8> {
    let len = [reader.len() as u8 | 0x80, (reader.len() >> 7) as u8];
    let mut file =
        [b"XNBw\x05\0....\x01", &len[..], reader.as_bytes(), &[0, 0, 0, 0, 0, 1], object].concat();
    set_size(&mut file);
    file
}

#[track_caller]
fn refused(file: &[u8], message: &str) -> ReadError {
    let (result, bytes) = allocated(|| xnb::read(file));
    let error = result.unwrap_err();
    assert!(error.to_string().contains(message) && error.to_string().contains("offset"), "{error}");
    assert!(bytes < 1 << 20, "{bytes} bytes for {error}");
    error
}

fn valid_files() -> Vec<Vec<u8>> {
    let mut values = Arbitrary::new(4, true);
    let made = Type::SIMPLE.iter().filter(|ty| **ty != Type::SoundEffect).map(|ty| {
        let shared = vec![Value::from(1); SHARED_COUNT];
        cna_writers::xnb::to_vec(&Xnb {
            shared,
            ..Xnb::new(Header::default(), values.exactly(ty, 0))
        })
        .unwrap()
    });
    let sound = SoundEffect {
        format: WaveFormat::pcm(1, 8000, 8),
        data: vec![1; 9],
        loop_start: 0,
        loop_length: 9,
        duration_ms: 1,
    };
    let real =
        corpus::files().into_iter().map(|(_, file)| file).filter(|file| xnb::read(file).is_ok());
    let others = [
        file_of(sound, Compression::None),
        file_of(texture(SurfaceFormat::Color, 9, 9), Compression::Lz4),
    ];
    made.chain(others).chain(real).filter(|file| file.len() < 3000).collect()
}

#[test]
fn every_truncation_is_refused() {
    for file in valid_files() {
        // An LZX stream does not need the empty frame at its end.
        let needed = file.len() - if file[5] & 0x80 == 0 { 0 } else { 5 };
        for len in 0..file.len() {
            let mut cut = file[..len].to_vec();
            assert!(!xnb::read(&cut).unwrap_err().is_unsupported());
            if (10..needed).contains(&len) {
                set_size(&mut cut);
                assert!(xnb::read(&cut).is_err(), "{len} of {}", file.len());
            }
        }
    }
}

#[test]
fn no_changed_byte_causes_a_panic_or_a_large_allocation() {
    let mut rng = fastrand::Rng::with_seed(1);
    for file in valid_files() {
        for _ in 0..200 {
            let mut changed = file.clone();
            changed[rng.usize(..file.len())] =
                rng.choice([0, 1, 0x7F, 0x80, 0xFF, rng.clone().u8(..)]).unwrap();
            let (_, bytes) = allocated(|| {
                (
                    verify::verify(&changed, Target::Xna),
                    inspect::inspect(&changed).map(|it| it.to_string()),
                )
            });
            assert!(bytes < 2 << 20, "{bytes}");
        }
    }
}

#[test]
fn a_count_larger_than_the_file_is_refused_where_it_stands() {
    let count = [0xFF, 0xFF, 0xFF, 0x7F];
    for ty in [
        Type::list(Type::Matrix),
        Type::array(Type::String),
        Type::dictionary(Type::Byte, Type::Byte),
        Type::Effect,
        Type::Model,
        Type::SoundEffect,
    ] {
        let file = file_with(&ty.reader_name().to_string(), &count);
        assert_eq!(refused(&file, "a count of 2147483647").place, Place::File(file.len() - 4));
    }
    refused(
        &file_with(&Type::String.reader_name().to_string(), &[0xFF, 0xFF, 0xFF, 0xFF, 7]),
        "ends early",
    );
    let huge = [0_u32, 60_000, 60_000, 1, 4, 0].map(u32::to_le_bytes).concat();
    refused(
        &file_with(&Type::Texture2D.reader_name().to_string(), &huge),
        "its size needs 14400000000",
    );
}

#[test]
fn a_decompression_bomb_is_refused_before_room_is_made() {
    for compression in [Compression::Lzx, Compression::Lz4] {
        let mut file = file_of(1, compression);
        file[10..14].copy_from_slice(&u32::MAX.to_le_bytes());
        refused(&file, "over the limit");
        file[10..14].copy_from_slice(&1_000_000_000_u32.to_le_bytes());
        refused(&file, "data is damaged");
    }
    let mut file =
        [&b"XNBw\x05\x80...."[..], &(1_u32 << 30).to_le_bytes(), &[0, 2, 0, 0].repeat(1 << 15)]
            .concat();
    set_size(&mut file);
    refused(&file, "too short for the size that it claims");
    // Frames that could hold their 16 MiB, but are noise.
    let frame = [&[0, 32][..], &[0x55; 32]].concat();
    let mut file =
        [&b"XNBw\x05\x80...."[..], &(1_u32 << 24).to_le_bytes(), &frame.repeat(1 << 9)].concat();
    set_size(&mut file);
    refused(&file, "data is damaged");
}

#[test]
fn runaway_nesting_is_refused() {
    let reader = Type::list(Type::Object).reader_name().to_string();
    let nested = |depth: usize| {
        file_with(&reader, &[[1, 0, 0, 0, 1].repeat(depth - 1), vec![0; 4]].concat())
    };
    let deepest = xnb::read(&nested(MAX_DEPTH)).unwrap();
    assert!(cna_writers::xnb::to_vec(&deepest).is_ok());
    refused(&nested(MAX_DEPTH + 1), "nested over 128 deep");
    refused(&nested(1_000_000), "nested over 128 deep");
    let too_deep = Value::list(Items::Values(Type::Object, vec![deepest.root]));
    assert!(cna_writers::xnb::to_vec(&Xnb::new(Header::default(), too_deep)).is_err());
    refused(&file_with(&"A`1[[".repeat(3000), &[]), "more than 64 types");
    refused(&file_with(&format!("A{}", "[]".repeat(3000)), &[]), "more than 64 types");
}

#[test]
fn a_bone_above_itself_is_refused() {
    let reader = Type::Model.reader_name().to_string();
    let bones =
        |links: &[u8]| file_with(&reader, &[&[2, 0, 0, 0][..], &[0; 130], links, &[0; 6]].concat());
    assert!(xnb::read(&bones(&[2, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1])).is_ok());
    refused(&bones(&[2, 0, 0, 0, 0, 1, 0, 0, 0, 0]), "do not form a tree");
    refused(&bones(&[0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0]), "do not form a tree");
    refused(&bones(&[3, 0, 0, 0, 0, 0, 0, 0, 0, 0]), "bone 3 is named, but the file has 2");
}

#[test]
fn other_things_under_the_extension_are_named() {
    refused(b"\x1F\x8B\x08\0\0\0\0\0\0\0", "a gzip file");
    refused(b"version https://git-lfs.github.com/spec/v1\n", "Git LFS");
    refused(b"XNBw\x03\0\x0A\0\0\0", "version 3 (XNA 3.0)");
    refused(b"XNB?\x05\0\x0A\0\0\0", "platform letter `?`");
    refused(b"", "ends early");
    refused(&file_of("hello", Compression::None)[..20], "the file is cut short");
}
