//! Writes Direct3D 9 effect binaries: the inverse of [`cna_formats::effect::read`].

mod container;
mod shader;
mod xna;

use cna_formats::effect::CompiledEffect;

/// A table or a preshader is too long for the comment that must hold it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a shader's preshader or constant table is over the format's limit of 128 KiB")]
pub struct TooLong;

/// The bare `fx_2_0` binary, as in an `.fxb` file.
pub fn to_vec(effect: &CompiledEffect) -> Result<Vec<u8>, TooLong> {
    Ok(bytes(&container::write(effect)?))
}

/// The binary behind XNA 4.0's header, as in an `.xnb` file.
pub fn to_xna_vec(effect: &CompiledEffect) -> Result<Vec<u8>, TooLong> {
    Ok(bytes(&[xna::header(effect), container::write(effect)?].concat()))
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The words of a string and its closing NUL.
fn text(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((text.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// Words that are found by their offsets in bytes.
#[derive(Default)]
struct Pool(Vec<u32>);

impl Pool {
    fn add(&mut self, words: &[u32]) -> u32 {
        let offset = 4 * self.0.len() as u32;
        self.0.extend(words);
        offset
    }
}
