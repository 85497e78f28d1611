//! Keys and buttons: which are down, and which changed.

use std::fmt;
use std::marker::PhantomData;

/// A key or a button.
pub trait Switch: Copy + fmt::Debug + 'static {
    /// Every one of its kind.
    const ALL: &'static [Self];

    /// Its number.
    fn code(self) -> u8;
}

macro_rules! switches {
    ($(#[$meta:meta])* $name:ident { $($member:ident $(= $code:literal)?),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[allow(missing_docs, reason = "the names are XNA's")]
        pub enum $name { $($member $(= $code)?),* }

        impl $crate::Switch for $name {
            const ALL: &'static [Self] = &[$(Self::$member),*];

            fn code(self) -> u8 {
                self as u8
            }
        }
    };
}

pub(crate) use switches;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Bits([u128; 2]);

impl Bits {
    fn has(self, code: u8) -> bool {
        self.0[usize::from(code / 128)] >> (code % 128) & 1 != 0
    }

    fn set(&mut self, code: u8, is_on: bool) {
        self.0[usize::from(code / 128)] ^= u128::from(self.has(code) != is_on) << (code % 128);
    }
}

/// The state of some keys or buttons. A tap between two updates counts as both pressed and
/// released, so none is missed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Switches<S> {
    down: Bits,
    pressed: Bits,
    released: Bits,
    kind: PhantomData<S>,
}

impl<S> Default for Switches<S> {
    fn default() -> Self {
        let none = Bits::default();
        Self { down: none, pressed: none, released: none, kind: PhantomData }
    }
}

impl<S: Switch> Switches<S> {
    /// Whether it is held now.
    pub fn is_down(&self, switch: S) -> bool {
        self.down.has(switch.code())
    }

    /// Whether it is not held now.
    pub fn is_up(&self, switch: S) -> bool {
        !self.is_down(switch)
    }

    /// Whether it went down since the last update.
    pub fn was_pressed(&self, switch: S) -> bool {
        self.pressed.has(switch.code())
    }

    /// Whether it came up since the last update.
    pub fn was_released(&self, switch: S) -> bool {
        self.released.has(switch.code())
    }

    /// All that are held now.
    pub fn all_down(&self) -> impl Iterator<Item = S> {
        S::ALL.iter().copied().filter(|it| self.is_down(*it))
    }

    /// -1, 0 or 1, by which of two are held.
    pub fn axis(&self, negative: S, positive: S) -> f32 {
        f32::from(self.is_down(positive)) - f32::from(self.is_down(negative))
    }

    pub(crate) fn set(&mut self, switch: S, is_down: bool) {
        if self.is_down(switch) != is_down {
            self.down.set(switch.code(), is_down);
            if is_down { &mut self.pressed } else { &mut self.released }.set(switch.code(), true);
        }
    }

    pub(crate) fn release_all(&mut self) {
        S::ALL.iter().for_each(|it| self.set(*it, false));
    }

    pub(crate) fn end_update(&mut self) {
        *self = Self { down: self.down, ..Self::default() };
    }
}

impl<S: Switch> fmt::Debug for Switches<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.all_down()).finish()
    }
}
