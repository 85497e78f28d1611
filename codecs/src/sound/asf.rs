//! Reads the length of a WMA file, so that one can be copied as a song without FFmpeg.

use std::fs::File;
use std::io::{BufReader, Read};
use std::time::Duration;

/// The GUID that every ASF file starts with.
pub(super) const SIGNATURE: &[u8] =
    b"\x30\x26\xb2\x75\x8e\x66\xcf\x11\xa6\xd9\x00\xaa\x00\x62\xce\x6c";
const FILE_PROPERTIES: &[u8] = b"\xa1\xdc\xab\x8c\x47\xa9\xcf\x11\x8e\xe4\x00\xc0\x0c\x20\x53\x65";

/// The playing time that the header states, unless the file is shorter than it also states.
pub(super) fn duration(mut file: BufReader<File>) -> Option<Duration> {
    let mut object = [0; 88];
    let number =
        |object: &[u8], offset: usize| Some(u64::from_le_bytes(*object[offset..].first_chunk()?));
    file.seek_relative(30).ok()?;
    loop {
        file.read_exact(&mut object).ok()?;
        if object.starts_with(FILE_PROPERTIES) {
            break;
        }
        let len = i64::try_from(number(&object, 16)?).ok().filter(|&len| len >= 24)?;
        file.seek_relative(len - object.len() as i64).ok()?;
    }
    let is_whole = number(&object, 40)? <= file.get_ref().metadata().ok()?.len();
    let with_preroll = Duration::from_micros(number(&object, 64)? / 10);
    let duration = with_preroll.checked_sub(Duration::from_millis(number(&object, 80)?))?;
    (is_whole && !duration.is_zero()).then_some(duration)
}
