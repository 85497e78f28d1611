//! Writes XACT's files as XactBld lays them out.

mod output;
mod settings;
mod sounds;
mod waves;

pub use settings::write_settings;
pub use sounds::write_sound_bank;
pub use waves::write_wave_bank;

/// Why a bank cannot be written.
#[derive(Debug, thiserror::Error)]
pub enum BankWriteError {
    /// A count, a length or a time does not fit its field.
    #[error("{what} is {value}, but XACT's files hold at most {most}")]
    TooLarge {
        /// Which.
        what: String,
        /// What it is.
        value: u64,
        /// What it may be.
        most: u64,
    },
    /// The value contradicts itself, or says what the files cannot.
    #[error("{0}")]
    Invalid(String),
    /// The destination refused the bytes.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

type Result<T> = std::result::Result<T, BankWriteError>;

fn at_most(value: usize, most: u32, what: impl std::fmt::Display) -> Result<u32> {
    let error = || BankWriteError::TooLarge {
        what: what.to_string(),
        value: value as u64,
        most: most.into(),
    };
    u32::try_from(value).ok().filter(|&value| value <= most).ok_or_else(error)
}

fn count_u8(value: usize, what: &str) -> Result<u8> {
    at_most(value, u8::MAX.into(), format_args!("the number of {what}")).map(|value| value as u8)
}

/// The greatest number is kept for an index of nothing.
fn count_u16(value: usize, what: &str) -> Result<u16> {
    at_most(value, u32::from(u16::MAX) - 1, format_args!("the number of {what}"))
        .map(|value| value as u16)
}
