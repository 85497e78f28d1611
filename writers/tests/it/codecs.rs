//! LZX against two independent implementations, and both codecs through the container.

use cna_formats::lzx::{FRAME_LEN, decompress};
use cna_formats::xnb::Container;
use cna_formats::{Compression, Header};
use cna_writers::lzx::compress;
use fastrand::Rng;

use crate::corpus;

/// Stretches of noise, runs, short periods, few symbols and copies from up to a window back.
fn mixture(seed: u64, len: usize) -> Vec<u8> {
    let (mut rng, mut data) = (Rng::with_seed(seed), vec![0]);
    while data.len() < len {
        let count = 1 + (rng.usize(..40_000) >> rng.u32(..14));
        let offset = match rng.u8(..3) {
            0 => rng.usize(1..20),
            1 => rng.usize(65_525..65_540),
            _ => rng.usize(1..70_000),
        };
        let kind = rng.u8(..4);
        for _ in 0..count {
            data.push(match kind {
                0 => rng.u8(..),
                1 => rng.u16(..).trailing_zeros() as u8,
                _ => data[data.len().saturating_sub(offset)],
            });
        }
    }
    data.truncate(len);
    data
}

fn samples() -> Vec<Vec<u8>> {
    let edges = [
        0,
        1,
        2,
        3,
        9,
        257,
        4096,
        FRAME_LEN - 1,
        FRAME_LEN,
        FRAME_LEN + 1,
        16 * FRAME_LEN,
        16 * FRAME_LEN + 1,
        1_200_000,
    ];
    let mixed =
        (0..).zip(edges.into_iter().chain([100_000; 30])).map(|(seed, len)| mixture(seed, len));
    let mut rng = Rng::with_seed(0);
    mixed.chain([vec![7; 600_000], (0..100_000).map(|_| rng.u8(..)).collect()]).collect()
}

/// Each frame's bytes, and the size that it expands to.
fn frames(mut stream: &[u8]) -> Vec<(&[u8], usize)> {
    let mut frames = Vec::new();
    while stream != [0; 5] {
        let has_size = stream[0] == 0xFF;
        stream = &stream[usize::from(has_size)..];
        let mut size =
            || usize::from(u16::from_be_bytes(stream.split_off(..2).unwrap().try_into().unwrap()));
        let (expanded, stored) = (if has_size { size() } else { FRAME_LEN }, size());
        frames.push((stream.split_off(..stored).unwrap(), expanded));
    }
    frames
}

fn decode_with_lzxd(stream: &[u8]) -> Vec<u8> {
    let mut decoder = lzxd::Lzxd::new(lzxd::WindowSize::KB64);
    frames(stream)
        .into_iter()
        .flat_map(|(stored, len)| decoder.decompress_next(stored, len).unwrap().to_vec())
        .collect()
}

#[test]
fn both_decoders_expand_what_we_compress() {
    for data in samples() {
        let stream = compress(&data);
        assert!(decompress(&stream, data.len()).unwrap() == data, "{}", data.len());
        assert!(decode_with_lzxd(&stream) == data, "{}", data.len());
        assert!(frames(&stream).iter().all(|(stored, _)| stored.len() <= FRAME_LEN + 6144));
    }
}

#[test]
fn we_expand_what_lzxc_compresses() {
    let mut rng = Rng::with_seed(5);
    // Noise makes lzxc use uncompressed blocks, of odd and even length.
    let noise = [70_001, 500].map(|len| (0..len).map(|_| rng.u8(..)).collect());
    for data in (0..6).map(|seed| mixture(seed, 70_000)).chain(noise) {
        let mut encoder = lzxc::Encoder::new(lzxc::WindowSize::KB64);
        let mut stream = Vec::new();
        for chunk in data.chunks(FRAME_LEN) {
            let stored = encoder.encode_chunk(chunk);
            stream.push(0xFF);
            stream.extend(
                [chunk.len(), stored.len()].into_iter().flat_map(|len| (len as u16).to_be_bytes()),
            );
            stream.extend(stored);
        }
        assert!(decompress(&stream, data.len()).unwrap() == data);
    }
}

#[test]
fn uncompressed_blocks_are_padded_to_words_and_set_the_recent_offsets() {
    let block =
        |header: [u8; 4], bytes: &[u8]| [&header[..], &[1, 0, 0, 0].repeat(3), bytes].concat();
    let stored =
        [block([0x00, 0x30, 0x30, 0x00], b"abc\0"), block([0x00, 0x60, 0x40, 0x00], b"de")]
            .concat();
    let stream = [&[0xFF, 0, 5, 0, stored.len() as u8], &stored[..]].concat();
    assert_eq!(decompress(&stream, 5).unwrap(), b"abcde");
}

#[test]
fn the_corpus_decodes_as_in_lzxd_and_recompresses_to_within_two_percent() {
    let (mut theirs, mut ours, mut count) = (0, 0, 0);
    for (name, file) in corpus::files() {
        let Container { header, payload } = Container::open(&file).unwrap();
        if header.compression == Compression::Lzx {
            assert!(decode_with_lzxd(&file[14..]) == *payload, "{name}");
            let stream = compress(&payload);
            assert!(decode_with_lzxd(&stream) == *payload, "{name}");
            (theirs, ours, count) = (theirs + file.len(), ours + 14 + stream.len(), count + 1);
        }
    }
    assert_eq!(count, 22);
    assert!(ours * 100 <= theirs * 102, "{ours} bytes against XNA's {theirs}");
}

#[test]
fn the_number_of_threads_does_not_change_the_stream() {
    let data = mixture(9, 2_700_000);
    let with = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| compress(&data))
    };
    let alone = with(1);
    assert!(alone == with(3));
    assert!(decompress(&alone, data.len()).unwrap() == data);
}

#[test]
fn any_payload_survives_either_codec() {
    for (data, &compression) in
        samples().into_iter().step_by(2).zip(Compression::ALL.iter().cycle())
    {
        let container =
            Container { header: Header { compression, ..Header::default() }, payload: data.into() };
        let mut file = Vec::new();
        cna_writers::xnb::write_container(&container, &mut file).unwrap();
        assert!(Container::open(&file).unwrap() == container);
    }
}

#[test]
#[ignore = "needs FNA"]
fn fna_expands_awkward_streams() {
    use sha2::Digest;
    let folder = tempfile::tempdir().unwrap();
    let mut digests = Vec::new();
    for (index, mut pixels) in samples().into_iter().enumerate() {
        pixels.resize(pixels.len().next_multiple_of(1024).max(1024), 0);
        digests.push(format!("{:x}", sha2::Sha256::digest(&pixels)));
        let (format, height) = (cna_formats::SurfaceFormat::Color, pixels.len() as u32 / 1024);
        let texture = cna_formats::Texture2D { format, width: 256, height, levels: vec![pixels] };
        std::fs::write(
            folder.path().join(format!("{index:02}.xnb")),
            crate::file_of(texture, Compression::Lzx),
        )
        .unwrap();
    }
    let rows = cna_testkit::fna_probe(folder.path());
    assert_eq!(
        rows.iter().map(|row| row["sha256"].as_str().unwrap_or("")).collect::<Vec<_>>(),
        digests
    );
}

#[test]
#[ignore = "needs MGCB"]
fn we_expand_the_lz4_that_mgcb_writes() {
    let folder = tempfile::tempdir().unwrap();
    let source = cna_testkit::corpus("pairs/dpsf-lzx/src/Textures/Ball.png");
    std::fs::copy(source, folder.path().join("a.png")).unwrap();
    let build = |output: &str, more: &[&str]| {
        let mut command = std::process::Command::new(cna_testkit::Peer::Mgcb.path());
        command.current_dir(folder.path()).arg(format!("/outputDir:{output}")).args(more);
        assert!(command.args(["/rebuild", "/build:a.png"]).output().unwrap().status.success());
        cna_formats::xnb::read(&std::fs::read(folder.path().join(output).join("a.xnb")).unwrap())
            .unwrap()
    };
    let (plain, packed) = (build("plain", &[]), build("packed", &["/compress"]));
    assert_eq!(packed.header.compression, Compression::Lz4);
    assert!(plain.root == packed.root);
}
