//! Which runtime a game has. All three use the header of Windows, so other signs must tell.

use std::fs::File;
use std::io::Read;

use cna_formats::{Compression, Header, Platform, Target};
use cna_pipeline::paths::has_extension;
use rayon::prelude::*;

use crate::commands::listing::Listing;

/// Enough for a header, an effect's reader and the signature of its code.
const START_LEN: u64 = 256;

/// Without a sign it is FNA, which takes any size and format, and so stands for XNA too.
pub(super) fn of_game(listing: &Listing) -> Target {
    let has_mgfx = listing.compiled.par_iter().any(|file| {
        let mut start = Vec::new();
        let read = File::open(listing.root.join(file))
            .map(|it| it.take(START_LEN).read_to_end(&mut start));
        let has = |word: &[u8]| start.windows(word.len()).any(|it| it == word);
        read.is_ok() && has(b"MGFX") && has(b"EffectReader")
    });
    let has = |extensions: [&str; 2]| {
        listing.loose.iter().any(|file| extensions.iter().any(|it| has_extension(file, it)))
    };
    match has_mgfx {
        true => Target::MonoGame,
        false if has(["wma", "wmv"]) && !has(["ogg", "ogv"]) => Target::Xna,
        false => Target::Fna,
    }
}

/// The target to build a file with this header for, in a game of that runtime.
pub(super) fn of_file(header: Header, game: Target) -> Target {
    match (header.platform, header.compression) {
        (_, Compression::Lz4) => Target::MonoGame,
        (Platform::Windows, _) => game,
        (Platform::Xbox360 | Platform::WindowsPhone7, _) if game == Target::Xna => game,
        (Platform::Xbox360 | Platform::WindowsPhone7, _) => Target::Fna,
        _ => Target::MonoGame,
    }
}
