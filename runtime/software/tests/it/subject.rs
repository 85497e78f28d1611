//! The renderer that the shared checks run on.

pub use cna_software::SoftwareRenderer as Subject;
use fearless_simd::Level;

pub type Variant = Level;

pub fn open(level: Level) -> Subject {
    Subject::with_instruction_set(level)
}

/// Every instruction set that this processor can run.
pub fn variants() -> Vec<Level> {
    let level = Level::new();
    #[cfg(target_arch = "x86_64")]
    return [
        level.as_avx512().map(Level::Avx512),
        level.as_avx2().map(Level::Avx2),
        level.as_sse2().map(Level::Sse2),
    ]
    .into_iter()
    .flatten()
    .collect();
    #[cfg(not(target_arch = "x86_64"))]
    return vec![level];
}
