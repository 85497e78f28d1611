//! Shares work among the cores.

use std::collections::VecDeque;
use std::sync::Mutex;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// The threads that help the caller. They are the renderer's own, so that no frame waits behind
/// a game's other work.
pub struct Threads(Option<ThreadPool>);

impl Threads {
    /// With the caller, as many as the current `rayon` pool has. If they cannot be started, the
    /// caller works alone.
    pub fn new() -> Self {
        let helpers = rayon::current_num_threads() - 1;
        let builder = ThreadPoolBuilder::new()
            .num_threads(helpers)
            .thread_name(|it| format!("cna-software {it}"));
        Self((helpers > 0).then(|| builder.build().ok()).flatten())
    }

    pub fn for_each<T: Send>(&self, items: Vec<T>, work: impl Fn(T) + Sync) {
        self.for_each_with(items, &mut Vec::new(), |(), item| work(item));
    }

    /// Each thread has one of `scratch` to itself. It starts on a share of its own, which its cache
    /// may hold from the last frame, and then helps with the others.
    pub fn for_each_with<T: Send, W: Default + Send>(
        &self,
        items: Vec<T>,
        scratch: &mut Vec<W>,
        work: impl Fn(&mut W, T) + Sync,
    ) {
        let helpers = self
            .0
            .as_ref()
            .map_or(0, ThreadPool::current_num_threads)
            .min(items.len().saturating_sub(1));
        scratch.resize_with(scratch.len().max(helpers + 1), W::default);
        let (each, mut items) = (items.len().div_ceil(helpers + 1), items.into_iter());
        let share = |_| Mutex::new(items.by_ref().take(each).collect::<VecDeque<_>>());
        let shares: Vec<_> = (0..=helpers).map(share).collect();
        let drain = |thread: usize, scratch: &mut W| {
            for (turn, share) in shares.iter().cycle().skip(thread).take(shares.len()).enumerate() {
                let take = if turn == 0 { VecDeque::pop_front } else { VecDeque::pop_back };
                while let Some(item) = share.lock().ok().and_then(|mut it| take(&mut it)) {
                    work(scratch, item);
                }
            }
        };
        let (own, others) = scratch[..=helpers].split_at_mut(1);
        let Some(pool) = self.0.as_ref().filter(|_| helpers > 0) else {
            return drain(0, &mut own[0]);
        };
        let mut together = || {
            pool.in_place_scope(|scope| {
                for (thread, scratch) in (1..).zip(others.iter_mut()) {
                    scope.spawn(move |_| drain(thread, scratch));
                }
                drain(0, &mut own[0]);
            });
        };
        if rayon::current_thread_index().is_none() {
            return together();
        }
        // While it waited, a pool's thread would run other jobs of that pool, and one of those
        // might wait for the lock that the caller holds on this renderer.
        std::thread::scope(|scope| _ = scope.spawn(together));
    }
}
