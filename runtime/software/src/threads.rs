//! Shares work among the cores.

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

    /// Has the threads take items until none is left. Each has one of `scratch` to itself.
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
        let items = Mutex::new(items.into_iter());
        let drain = |scratch: &mut W| {
            while let Some(item) = items.lock().ok().and_then(|mut it| it.next()) {
                work(scratch, item);
            }
        };
        let (own, others) = scratch[..=helpers].split_at_mut(1);
        let Some(pool) = self.0.as_ref().filter(|_| helpers > 0) else {
            return drain(&mut own[0]);
        };
        let mut share = || {
            pool.in_place_scope(|scope| {
                others.iter_mut().for_each(|it| scope.spawn(|_| drain(it)));
                drain(&mut own[0]);
            });
        };
        if rayon::current_thread_index().is_none() {
            return share();
        }
        // While it waited, a pool's thread would run other jobs of that pool, and one of those
        // might wait for the lock that the caller holds on this renderer.
        std::thread::scope(|scope| _ = scope.spawn(share));
    }
}
