//! Enumerations that files store as numbers and people read as names.

/// One of the framework's enumerations, with the numbers and names that .NET gives it.
pub trait Numbered: Copy + 'static {
    /// The enumeration's own name.
    const NAME: &'static str;
    /// Every member.
    const ALL: &'static [Self];

    /// The number stored in files.
    fn code(self) -> i32;

    /// The member's name.
    fn name(self) -> &'static str;

    /// The member with this number.
    fn from_code(code: i32) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| it.code() == code)
    }

    /// The member with this name.
    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| it.name() == name)
    }
}

macro_rules! numbered {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $member:ident = $code:literal,)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$doc])* #[doc = concat!("\n\nStored as ", $code, ".")] $member = $code,)*
        }

        impl $crate::Numbered for $name {
            const NAME: &'static str = stringify!($name);
            const ALL: &'static [Self] = &[$(Self::$member,)*];

            fn code(self) -> i32 {
                self as i32
            }

            fn name(self) -> &'static str {
                match self {
                    $(Self::$member => stringify!($member),)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str($crate::Numbered::name(*self))
            }
        }
    };
}
