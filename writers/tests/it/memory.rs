//! How much memory reading and writing ask for.

use cna_formats::{Compression, Header, SurfaceFormat, Value, Vector3, Xnb, xnb};

use crate::{file_of, texture};

/// The result of `work`, and all the bytes that it allocated on this thread.
pub fn allocated<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let mut result = None;
    let counts = allocation_counter::measure(|| result = Some(work()));
    (result.unwrap(), counts.bytes_total as usize)
}

#[test]
fn large_arrays_are_copied_once_when_read_and_never_when_written() {
    const LEN: usize = 3 << 20;
    for root in [
        texture(SurfaceFormat::Color, 1024, 768).into(),
        Value::list(vec![Vector3::default(); LEN / 12]),
    ] {
        let file = file_of(root.clone(), Compression::None);
        let (read, reading) = allocated(|| xnb::read(&file).unwrap());
        assert!((LEN..LEN + 8192).contains(&reading), "{reading}");
        let xnb = Xnb::new(Header::default(), read.root);
        let ((), writing) =
            allocated(|| cna_writers::xnb::write(&xnb, &mut std::io::sink()).unwrap());
        assert!(writing < 8192, "{writing}");
    }
}
