//! The first six bytes of a file.

use serde::{Deserialize, Serialize};

use super::{Place, ReadError, ReadErrorKind};
use crate::{Compression, Profile, Target};

macro_rules! platforms {
    ($($name:ident = $letter:literal $title:literal,)*) => {
        /// The platform that a file was built for.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum Platform {
            #[default]
            $(#[doc = $title] $name,)*
        }

        impl Platform {
            /// Every platform.
            pub const ALL: &'static [Self] = &[$(Self::$name,)*];

            /// The header's fourth byte.
            pub fn letter(self) -> u8 {
                match self { $(Self::$name => $letter,)* }
            }

            /// The platform's name, for messages.
            pub fn title(self) -> &'static str {
                match self { $(Self::$name => $title,)* }
            }
        }
    };
}

platforms! {
    Windows = b'w' "Windows",
    Xbox360 = b'x' "Xbox 360",
    WindowsPhone7 = b'm' "Windows Phone 7",
    Ios = b'i' "iOS",
    Android = b'a' "Android",
    DesktopGl = b'd' "DesktopGL",
    MacOs = b'X' "macOS",
    WindowsStore = b'W' "Windows Store",
    NativeClient = b'n' "Native Client",
    Ouya = b'u' "Ouya",
    PlayStationMobile = b'p' "PlayStation Mobile",
    WindowsPhone8 = b'M' "Windows Phone 8",
    RaspberryPi = b'r' "Raspberry Pi",
    PlayStation4 = b'P' "PlayStation 4",
    WindowsGl = b'g' "WindowsGL",
    Linux = b'l' "Linux",
    PlayStation5 = b'5' "PlayStation 5",
    Vita = b'v' "PlayStation Vita",
    XboxOne = b'O' "Xbox One",
    XboxSeries = b's' "Xbox Series",
    Switch = b'S' "Switch",
    Web = b'b' "Web",
    DesktopVk = b'V' "DesktopVK",
    WindowsGdk = b'G' "WindowsGDK",
}

impl Platform {
    /// Whether MonoGame draws with OpenGL there, and so needs effects in GLSL.
    pub fn uses_opengl(self) -> bool {
        use Platform::*;
        matches!(
            self,
            DesktopGl
                | WindowsGl
                | Linux
                | MacOs
                | RaspberryPi
                | Web
                | Android
                | Ios
                | Ouya
                | NativeClient
        )
    }
}

/// The version of the format.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Version {
    /// Version 4.
    #[serde(rename = "3.1")]
    Xna31 = 4,
    /// Version 5, which FNA and MonoGame use too.
    #[default]
    #[serde(rename = "4.0")]
    Xna40 = 5,
}

/// What a file says about itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Header {
    /// The platform that it was built for.
    pub platform: Platform,
    /// The version of the format.
    pub version: Version,
    /// The graphics hardware that it needs.
    pub profile: Profile,
    /// How the payload is stored.
    pub compression: Compression,
}

const HIDEF: u8 = 0x01;
const LZ4: u8 = 0x40;
const LZX: u8 = 0x80;

impl Header {
    /// The header of new content.
    pub fn new(target: Target, profile: Profile, compression: Compression) -> Self {
        Self { platform: target.platform(), version: Version::Xna40, profile, compression }
    }

    /// The bytes before the payload: these six, the file's size and, if compressed, the payload's.
    pub fn stored_len(self) -> usize {
        if self.compression == Compression::None { 10 } else { 14 }
    }

    /// The first six bytes of the file.
    pub fn to_bytes(self) -> [u8; 6] {
        let profile = if self.profile == Profile::HiDef { HIDEF } else { 0 };
        let compression = match self.compression {
            Compression::None => 0,
            Compression::Lzx => LZX,
            Compression::Lz4 => LZ4,
        };
        [b'X', b'N', b'B', self.platform.letter(), self.version as u8, profile | compression]
    }

    /// Reads the start of a file.
    pub fn read(file: &[u8]) -> Result<Self, ReadError> {
        let error = |offset, kind| ReadError::new(Place::File(offset), kind);
        if !b"XNB".starts_with(&file[..file.len().min(3)]) {
            return Err(error(0, ReadErrorKind::NotXnb { looks_like: recognise(file) }));
        }
        let Some(&[_, _, _, letter, version, flags]) = file.first_chunk() else {
            return Err(error(0, ReadErrorKind::Truncated { needed: 6, left: file.len() }));
        };
        let platform = Platform::ALL.iter().copied().find(|it| it.letter() == letter);
        Ok(Self {
            platform: platform.ok_or_else(|| error(3, ReadErrorKind::UnknownPlatform(letter)))?,
            version: match version {
                4 => Version::Xna31,
                5 => Version::Xna40,
                _ => return Err(error(4, ReadErrorKind::UnsupportedVersion(version))),
            },
            profile: if flags & HIDEF == 0 { Profile::Reach } else { Profile::HiDef },
            compression: match flags & !HIDEF {
                0 => Compression::None,
                LZX => Compression::Lzx,
                LZ4 => Compression::Lz4,
                _ => return Err(error(5, ReadErrorKind::UnknownFlags(flags))),
            },
        })
    }
}

/// Names the things that are found under the extension `.xnb` in real games' folders.
fn recognise(file: &[u8]) -> Option<&'static str> {
    let signatures: [(&[u8], _); 7] = [
        (b"\x1F\x8B", "a gzip file; decompress it with `gunzip` first"),
        (b"PK\x03\x04", "a zip archive; extract it first"),
        (b"version https://git-lfs", "a Git LFS pointer; run `git lfs pull`"),
        (b"\x89PNG", "a PNG image"),
        (b"RIFF", "a WAV or other RIFF file"),
        (b"OggS", "an Ogg file"),
        (b"DDS ", "a DDS texture"),
    ];
    signatures.into_iter().find(|(start, _)| file.starts_with(start)).map(|(_, name)| name)
}
