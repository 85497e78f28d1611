//! Small values that the game and the mixer share without a lock.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::{NoUninit, checked::CheckedBitPattern};

/// A number, flag or enumeration of up to eight bytes.
#[derive(Debug)]
pub struct Atomic<T>(AtomicU64, PhantomData<T>);

impl<T: NoUninit + CheckedBitPattern> Atomic<T> {
    pub fn new(value: T) -> Self {
        Self(AtomicU64::new(pack(value)), PhantomData)
    }

    pub fn get(&self) -> T {
        unpack(self.0.load(Ordering::Acquire))
    }

    pub fn set(&self, value: T) {
        self.0.store(pack(value), Ordering::Release);
    }

    pub fn replace(&self, value: T) -> T {
        unpack(self.0.swap(pack(value), Ordering::AcqRel))
    }

    /// Applies `change` unless that gives `None`, and says whether it did.
    pub fn update(&self, mut change: impl FnMut(T) -> Option<T>) -> bool {
        let change = |bits| change(unpack(bits)).map(pack);
        self.0.fetch_update(Ordering::AcqRel, Ordering::Acquire, change).is_ok()
    }

    /// Sets `to` if the value is `from`, and says whether it was.
    pub fn step(&self, from: T, to: T) -> bool {
        self.0.compare_exchange(pack(from), pack(to), Ordering::AcqRel, Ordering::Acquire).is_ok()
    }
}

impl Atomic<f32> {
    /// Ignores NaN, which would silence the whole mix.
    pub fn set_within(&self, value: f32, least: f32, most: f32) {
        if !value.is_nan() {
            self.set(value.max(least).min(most));
        }
    }
}

impl<T: NoUninit + CheckedBitPattern + Default> Default for Atomic<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

fn pack<T: NoUninit>(value: T) -> u64 {
    let mut bytes = [0; 8];
    bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
    u64::from_le_bytes(bytes)
}

fn unpack<T: CheckedBitPattern>(bits: u64) -> T {
    bytemuck::checked::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()])
}
