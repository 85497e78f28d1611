//! Reading what was written gives the same value; writing what was read gives the same bytes.

use std::sync::Arc;

use cna_formats::xnb::{self, Container, GameReaders, ReadError, Reader, ReaderEntry};
use cna_formats::*;
use cna_writers::xnb::to_vec;

use crate::arbitrary::{self, Arbitrary, SHARED_COUNT};
use crate::{corpus, file_of};

/// Knows the enumerations of the arbitrary values, and the particle sample's settings.
struct Game;

impl GameReaders for Game {
    fn type_named(&self, name: &TypeName) -> Option<Type> {
        if name.name != "Particle3DSample.ParticleSettings" {
            return arbitrary::enumerations().find(|it| it.name().same_type(name));
        }
        let reader = format!("{READER_NAMESPACE}ReflectiveReader`1[[{name}]]").parse().unwrap();
        Some(Type::Custom(Arc::new(CustomType {
            name: name.clone(),
            reader,
            is_value_type: false,
        })))
    }

    fn type_read_by(&self, _: &TypeName) -> Option<Type> {
        None
    }

    fn read(&self, _: &Arc<CustomType>, reader: &mut Reader<'_>) -> Result<Vec<Field>, ReadError> {
        use Type::*;
        let mut fields = vec![Field::Object(reader.object()?), Field::Object(reader.object()?)];
        let singles = std::iter::repeat_n(Single, 6);
        let types = [Int32, TimeSpan]
            .into_iter()
            .chain(singles.clone())
            .chain([Vector3, Single, Color, Color]);
        for ty in types.chain(singles) {
            fields.push(Field::Raw(reader.raw(&ty)?));
        }
        Ok(fields)
    }
}

fn check_laws(written: &Xnb) {
    let file = to_vec(written).unwrap();
    let read = Container::open(&file).unwrap().read_with(&Game).unwrap();
    assert_eq!(read.header, written.header);
    // As text, because NaN is not equal to itself. Its bits are covered by the second law.
    assert_eq!(
        format!("{:?}", (&read.root, &read.shared)),
        format!("{:?}", (&written.root, &written.shared))
    );
    assert!(to_vec(&read).unwrap() == file, "{written:?}");
}

fn arbitrary_xnb(values: &mut Arbitrary, ty: &Type) -> Xnb {
    let platforms = Platform::ALL.iter().filter(|it| **it != Platform::Xbox360).collect::<Vec<_>>();
    let header = Header {
        platform: *values.rng.choice(platforms).unwrap(),
        version: Version::Xna40,
        profile: *values.rng.choice(Profile::ALL).unwrap(),
        compression: *values.rng.choice(Compression::ALL).unwrap(),
    };
    let shared = (0..SHARED_COUNT).map(|_| values.value(&Type::Object, 1)).collect();
    Xnb { shared, ..Xnb::new(header, values.exactly(ty, 3)) }
}

#[test]
fn both_laws_hold_for_every_simple_type() {
    for (seed, ty) in (0..).zip(Type::SIMPLE) {
        let mut values = Arbitrary::new(seed, true);
        (0..20).for_each(|_| check_laws(&arbitrary_xnb(&mut values, ty)));
    }
}

#[test]
fn both_laws_hold_for_nested_types() {
    for seed in 0..1000 {
        let mut values = Arbitrary::new(seed, true);
        let ty = values.ty(3);
        check_laws(&arbitrary_xnb(&mut values, &ty));
    }
}

#[test]
fn both_laws_hold_for_xbox_360_textures() {
    let mut values = Arbitrary::new(1, true);
    for ty in [Type::Texture2D, Type::TextureCube, Type::Texture3D, Type::SpriteFont]
        .iter()
        .cycle()
        .take(200)
    {
        check_laws(&Xnb::new(
            Header { platform: Platform::Xbox360, ..Header::default() },
            values.exactly(ty, 0),
        ));
    }
}

#[test]
fn xna_3_1_textures_keep_their_own_format_numbers() {
    let header = Header { version: Version::Xna31, ..Header::default() };
    let xnb = Xnb::new(header, crate::texture(SurfaceFormat::Dxt5, 4, 4));
    check_laws(&xnb);
    let file = to_vec(&xnb).unwrap();
    assert_eq!(file[file.len() - 36..][..4], [32, 0, 0, 0]);
}

#[test]
fn a_games_reader_gives_fields_that_write_back_to_xnas_payload() {
    let mut compared = 0;
    for (_, file) in corpus::files()
        .iter()
        .filter(|(name, _)| name.starts_with("pairs/particle3d/xnb/") && name.contains("Settings"))
    {
        assert!(
            to_vec(&Container::open(file).unwrap().read_with(&Game).unwrap()).unwrap() == *file
        );
        compared += 1;
    }
    assert_eq!(compared, 3);
}

#[test]
fn the_width_of_a_games_enumeration_is_found_from_the_table() {
    for ty in arbitrary::enumerations() {
        let root =
            Arbitrary::new(3, false).exactly(&Type::dictionary(Type::Int32, Type::list(ty)), 2);
        let is_found = |root: &Value| {
            xnb::read(&file_of(root.clone(), Compression::None)).unwrap().root == *root
        };
        assert!(is_found(&root), "{root:?}");
    }
}

#[test]
fn a_width_that_cannot_be_found_is_not_called_damage() {
    let Some(Type::Enum(ty)) = arbitrary::enumerations().next() else { panic!() };
    let values = vec![1_u8.into(), 2_i32.into(), Enum { ty, number: 3 }.into()];
    let error =
        xnb::read(&file_of(Value::list(Items::Values(Type::Object, values)), Compression::None))
            .unwrap_err();
    assert!(error.is_unsupported() && error.to_string().contains("ByteKind"), "{error}");
}

#[test]
fn a_song_with_a_raw_duration_keeps_it() {
    let readers = vec![ReaderEntry { name: Type::Song.reader_name().to_string(), version: 0 }];
    let xnb = Xnb {
        readers,
        ..Xnb::new(Header::default(), Song { file: "a.ogg".into(), duration_ms: 7 })
    };
    check_laws(&xnb);
    assert!(to_vec(&xnb).unwrap().ends_with(b"a.ogg\x07\0\0\0"));
}

#[test]
fn values_that_no_runtime_could_load_are_not_written() {
    let short = Texture2D { width: 9, ..crate::texture(SurfaceFormat::Color, 2, 2) };
    let cases = [
        (Value::from('🎮'), "U+1F3AE does not fit"),
        (short.into(), "has 16 bytes, but its size needs 72"),
        (
            Value::list(Items::Values(Type::String, vec![1.into()])),
            "expected String but found Int32",
        ),
    ];
    for (root, message) in cases {
        let mut sink = Vec::new();
        let error =
            cna_writers::xnb::write(&Xnb::new(Header::default(), root), &mut sink).unwrap_err();
        assert!(error.to_string().contains(message) && sink.is_empty(), "{error}");
    }
}
