//! Checks a dictionary's keys: the runtimes refuse a null or a repeated one when they load it.

use std::hash::BuildHasher;

use cna_formats::Value;
use foldhash::{HashSet, HashSetExt};
use rayon::prelude::*;

/// From this many keys, a set of them all outgrows the cache.
const MANY_KEYS: usize = 20_000;
/// The size of the filter. About one key in this many shares its bit with another.
const BITS_A_KEY: usize = 16;

/// The index of the first key that is null or repeats an earlier one.
pub(super) fn first_bad(entries: &[(Value, Value)]) -> Option<usize> {
    if entries.len() < MANY_KEYS {
        first_bad_among(entries, 0..entries.len())
    } else {
        first_bad_among(entries, suspects(entries).into_iter())
    }
}

fn first_bad_among(
    entries: &[(Value, Value)],
    mut indices: impl ExactSizeIterator<Item = usize>,
) -> Option<usize> {
    let mut seen = HashSet::with_capacity(indices.len());
    indices.find(|&index| match &entries[index].0 {
        Value::Null => true,
        key => key.identity().is_some_and(|it| !seen.insert(it)),
    })
}

/// The indices, in order, of the keys that have no identity or whose hashes pick the same bit of a
/// filter as another's.
fn suspects(entries: &[(Value, Value)]) -> Vec<usize> {
    let hasher = foldhash::quality::RandomState::default();
    let len = (entries.len() * BITS_A_KEY).next_power_of_two();
    let hash = |key: &Value| key.identity().map_or(0, |it| hasher.hash_one(it) as u32);
    let hashes: Vec<_> = entries.par_iter().map(|(key, _)| hash(key)).collect();
    let place = |hash: u32| ((hash as usize & (len - 1)) / 64, 1_u64 << (hash % 64));
    // Each word of bits that were picked lies beside the word of those picked again.
    let mut filter = vec![[0_u64; 2]; len / 64];
    for &hash in [0].iter().chain(&hashes) {
        let (word, bit) = place(hash);
        let [once, again] = &mut filter[word];
        *again |= *once & bit;
        *once |= bit;
    }
    let is_suspect = |index: &usize| {
        let (word, bit) = place(hashes[*index]);
        filter[word][1] & bit != 0
    };
    (0..hashes.len()).into_par_iter().filter(is_suspect).collect()
}
