//! Measures LZX both ways on one core: `cargo run --release -p cna-writers --example lzx_speed -- FOLDER...`
//!
//! Every `.xnb` below the folders is measured; with `--lzx`, only those that came as LZX, which are
//! then decoded as they came and compared in size.

use std::path::Path;

use cna_formats::xnb::Container;
use cna_formats::{Compression, lzx::decompress};
use cna_writers::lzx::compress;

/// The processor seconds of the quickest of several runs, which other work on the machine disturbs least.
fn quickest<T>(work: impl Fn() -> T) -> f64 {
    let time = |_| {
        let start = cpu_time::ThreadTime::now();
        std::hint::black_box(work());
        start.elapsed().as_secs_f64()
    };
    (0..9).map(time).fold(f64::INFINITY, f64::min)
}

fn report(name: &str, [payload, theirs, ours, encoding, decoding]: [f64; 5]) {
    let (encoding, decoding) = (payload / encoding / 1e6, payload / decoding / 1e6);
    let percent = 100.0 * ours / theirs;
    println!(
        "{payload:>9} {theirs:>9} {ours:>9} {percent:>6.1}% {encoding:>7.1} {decoding:>7.0}  {name}"
    );
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()?;
    let (flags, folders): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|it| it == "--lzx");
    println!("  payload    before     after   ratio  encode  decode  (bytes, MB/s)");
    let mut totals = [0.0; 5];
    for path in folders
        .iter()
        .flat_map(|folder| cna_testkit::files_below(Path::new(folder)))
    {
        let file = std::fs::read(&path)?;
        let Ok(Container { header, payload }) = Container::open(&file) else {
            continue;
        };
        let is_lzx = header.compression == Compression::Lzx;
        if !is_lzx && !flags.is_empty() {
            continue;
        }
        let ours = compress(&payload);
        assert!(decompress(&ours, payload.len())? == *payload);
        let stream = if is_lzx {
            &file[header.stored_len()..]
        } else {
            &ours
        };
        let row = [
            payload.len() as f64,
            file.len() as f64,
            (ours.len() + 14) as f64,
            quickest(|| compress(&payload)),
            quickest(|| decompress(stream, payload.len())),
        ];
        report(&path.file_name().unwrap_or_default().to_string_lossy(), row);
        totals = std::array::from_fn(|column| totals[column] + row[column]);
    }
    report("all", totals);
    Ok(())
}
