//! Builds canonical Huffman codes of limited length.

/// The length of each symbol's code, at most `limit`. Decoders want every code complete, so at
/// least two symbols get one.
pub(super) fn lengths<const N: usize>(counts: &[u32; N], limit: u8) -> [u8; N] {
    let mut leaves: Vec<(u32, usize)> =
        counts.iter().copied().zip(0..).filter(|(count, _)| *count > 0).collect();
    let unused = (0..N).filter(|&symbol| counts[symbol] == 0).map(|symbol| (1, symbol));
    leaves.extend(unused.take(2_usize.saturating_sub(leaves.len())));
    leaves.sort_unstable();
    // Raising the rarest counts flattens the tree until it fits.
    let mut floor = 1;
    loop {
        let depths = depths(leaves.iter().map(|(count, _)| (*count).max(floor)).collect());
        if depths.iter().all(|&depth| depth <= limit) {
            let mut lengths = [0; N];
            leaves.iter().zip(depths).for_each(|(&(_, symbol), depth)| lengths[symbol] = depth);
            return lengths;
        }
        floor *= 2;
    }
}

/// The depth of each leaf of a Huffman tree, from weights in ascending order.
fn depths(mut weights: Vec<u32>) -> Vec<u8> {
    let leaf_count = weights.len();
    let mut parents = vec![0; 2 * leaf_count - 1];
    // New nodes also come in ascending order, so the lightest is at the head of one of two queues.
    let (mut leaf, mut node) = (0, leaf_count);
    for parent in leaf_count..parents.len() {
        let mut weight = 0;
        for _ in 0..2 {
            let is_leaf = leaf < leaf_count && (node == parent || weights[leaf] <= weights[node]);
            let head = if is_leaf { &mut leaf } else { &mut node };
            parents[*head] = parent;
            weight += weights[*head];
            *head += 1;
        }
        weights.push(weight);
    }
    let mut depths = vec![0; parents.len()];
    for child in (0..parents.len() - 1).rev() {
        depths[child] = depths[parents[child]] + 1;
    }
    depths.truncate(leaf_count);
    depths
}

/// Each symbol's code and its length.
pub(super) fn codes<const N: usize>(lengths: &[u8; N]) -> [(u16, u8); N] {
    let mut next = [0_u32; 18];
    lengths.iter().filter(|&&len| len > 0).for_each(|&len| next[usize::from(len) + 1] += 1);
    for len in 1..next.len() {
        next[len] = (next[len - 1] + next[len]) * 2;
    }
    lengths.map(|len| {
        let code = next[usize::from(len)];
        next[usize::from(len)] += u32::from(len > 0);
        (code as u16, len)
    })
}
