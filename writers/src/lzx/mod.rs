//! Encodes LZX as XNA frames it.
//!
//! The data is cut into chunks at fixed places, so the output does not depend on the number of
//! threads. In each chunk, `candidates` finds earlier occurrences, `parse` picks the cheapest
//! run of tokens, `blocks` decides where the Huffman codes change, and `emit` writes the bits.

mod blocks;
mod candidates;
mod costs;
mod emit;
mod huffman;
mod parse;
mod token;

use cna_formats::lzx::FRAME_LEN;
use rayon::prelude::*;

use blocks::Codes;

const CHUNK_LEN: usize = 16 * FRAME_LEN;
/// The farthest that a match may reach back.
const MAX_OFFSET: usize = 0x10000 - 4;

/// Compresses `data` to the stream of frames that follows an XNB header, on rayon's threads.
pub fn compress(data: &[u8]) -> Vec<u8> {
    let mut stream = Vec::new();
    let mut last_codes = Codes::NONE;
    let starts: Vec<_> = (0..data.len()).step_by(CHUNK_LEN).collect();
    // Tokens take up to four times the room of their data, so only a few chunks are held at once.
    for batch in starts.chunks(4 * rayon::current_num_threads()) {
        let plan = |&start: &usize| {
            let window_start = start.saturating_sub(MAX_OFFSET);
            let end = data.len().min(start + CHUNK_LEN);
            let (tokens, spans) = parse::parse(&data[window_start..end], start - window_start);
            (tokens, blocks::plan(&spans))
        };
        let chunks: Vec<_> = batch.par_iter().map(plan).collect();
        let codes_before = |index: usize| {
            let block = index.checked_sub(1).and_then(|previous| chunks[previous].1.last());
            block.map_or(&last_codes, |block| &block.codes)
        };
        let emit = |(index, (tokens, blocks)): (usize, &(Vec<_>, Vec<_>))| {
            emit::chunk(tokens, blocks, codes_before(index), batch[index] == 0)
        };
        let parts: Vec<_> = chunks.par_iter().enumerate().map(emit).collect();
        parts.iter().for_each(|part| stream.extend_from_slice(part));
        last_codes = codes_before(chunks.len()).clone();
    }
    // XNA ends with the header of an empty frame, at its longest.
    stream.extend([0; 5]);
    stream
}
