//! The numbers and flags of the files, for their readers and writers.
//!
//! Microsoft documented only wave banks. The rest is as XactBld's output shows it, and as FAudio
//! and MonoGame read it.

#![allow(missing_docs, reason = "the names say what the bits do")]

pub const SETTINGS_SIGNATURE: [u8; 4] = *b"XGSF";
pub const SOUNDS_SIGNATURE: [u8; 4] = *b"SDBK";
pub const WAVES_SIGNATURE: [u8; 4] = *b"WBND";
pub const SETTINGS_TOOL_VERSION: u16 = 42;
pub const SOUNDS_TOOL_VERSION: u16 = 43;

/// An offset to a part that is not there.
pub const ABSENT: u32 = u32::MAX;
/// An index of nothing.
pub const NONE: u16 = u16::MAX;
/// The room for a bank's or a wave's name, with its NUL.
pub const NAME_LEN: usize = 64;

pub const SETTINGS_HEADER_LEN: usize = 77;
pub const CATEGORY_BACKGROUND_MUSIC: u8 = 1;
pub const CATEGORY_PUBLIC: u8 = 2;
pub const VARIABLE_PUBLIC: u8 = 1;
pub const VARIABLE_READ_ONLY: u8 = 2;
pub const VARIABLE_PER_CUE: u8 = 4;
pub const VARIABLE_RESERVED: u8 = 8;

pub const SOUND_HAS_TRACKS: u8 = 1;
pub const SOUND_HAS_CURVES: u8 = 2;
pub const SOUND_HAS_TRACK_CURVES: u8 = 4;
pub const SOUND_HAS_EFFECT_CURVES: u8 = 8;
pub const SOUND_HAS_REVERB: u8 = 0x10;

pub const CUE_COMPLEX: u8 = 1;
pub const CUE_INTERACTIVE: u8 = 2;
pub const CUE_ONE_SOUND: u8 = 4;

pub const TABLE_OF_WAVES: u32 = 0;
pub const TABLE_OF_SOUNDS: u32 = 1;
pub const TABLE_INTERACTIVE: u32 = 3;
pub const TABLE_OF_COMPACT_WAVES: u32 = 4;
pub const TABLE_NEW_ON_LOOP: u32 = 0x40 << 16;

pub const EVENT_STOP: u32 = 0;
pub const EVENT_PLAY: u32 = 1;
pub const EVENT_PLAY_CHOICE: u32 = 3;
pub const EVENT_PLAY_VARIED: u32 = 4;
pub const EVENT_PLAY_VARIED_CHOICE: u32 = 6;
pub const EVENT_PITCH: u32 = 7;
pub const EVENT_VOLUME: u32 = 8;
pub const EVENT_MARKER: u32 = 9;
/// Added to each of the last three.
pub const EVENT_REPEATING: u32 = 9;
/// The bits of an event's time, above the five of its type.
pub const EVENT_TIME_MASK: u32 = (1 << 23) - 1;
/// Set in every event that has been seen.
pub const EVENT_FROM_START: u32 = 1 << 29;

pub const PLAY_BREAK_LOOP: u8 = 1;
pub const PLAY_POSITIONED: u8 = 2;
pub const PLAY_CENTER_SPEAKER: u8 = 4;
pub const PLAY_NEW_POSITION_ON_LOOP: u8 = 8;
pub const STOP_IMMEDIATE: u8 = 1;
pub const STOP_CUE: u8 = 2;
pub const CHANGE_ADD: u8 = 1;
pub const CHANGE_VALUE: u8 = 4;
pub const CHANGE_RANDOM: u8 = 8;

/// The flags that turn on a variation, make it new on each loop, and make it add up.
pub const VARY_PITCH: [u16; 3] = [0x1000, 0x100, 0x4];
pub const VARY_VOLUME: [u16; 3] = [0x2000, 0x200, 0x1];
pub const VARY_FREQUENCY: [u16; 3] = [0x4000, 0x400, 0x10];
pub const VARY_Q: [u16; 3] = [0x8000, 0x800, 0x40];

/// The five segments' offsets and lengths end here.
pub const WAVES_HEADER_LEN: usize = 52;
pub const WAVES_STREAMING: u32 = 1;
pub const WAVES_NAMED: u32 = 0x1_0000;
pub const WAVES_COMPACT: u32 = 0x2_0000;
pub const WAVES_SEEK_TABLES: u32 = 0x8_0000;
/// The bits of a compact entry that hold its offset, in units of the alignment.
pub const COMPACT_OFFSET_BITS: u32 = 21;

/// The checksum is of the bytes from here on.
pub const CHECKED_FROM: usize = 18;

/// The checksum of settings and sound banks: CRC-16/X-25.
pub fn checksum(bytes: &[u8]) -> u16 {
    let shift = |crc: u16, _| (crc >> 1) ^ ((crc & 1) * 0x8408);
    !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u16::from(byte), shift))
}

/// The hash by which XNA looks up cues, categories and variables.
pub fn name_hash(name: &str) -> u16 {
    // XACT adds C's `char`, which is signed.
    let add = |hash: u16, byte: u8| {
        hash.wrapping_mul(3).wrapping_add(hash >> 1).wrapping_add(byte as i8 as u16)
    };
    name.bytes().fold(0, add)
}
