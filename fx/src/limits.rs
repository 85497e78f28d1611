//! Bounds on the work that one effect may ask for. `docs/limits.md` states them.

/// Bytes in one source file.
pub const FILE_BYTES: usize = 16 << 20;
/// Files open at once.
pub const INCLUDE_DEPTH: usize = 32;
/// Tokens read from files or made by macros.
pub const TOKENS: usize = 2_000_000;
/// Levels of expressions, statements, macro arguments and inlined calls.
pub const NESTING: usize = 200;
/// Levels of structs and arrays in a type.
pub const TYPE_DEPTH: usize = 16;
/// Numbers in one variable.
pub const COMPONENTS: usize = 16_384;
/// Numbers in all global variables.
pub const GLOBAL_COMPONENTS: usize = 1 << 20;
/// Scalars and vectors that a shader takes as inputs, or that one kept branch or loop changes.
pub const REGISTERS: usize = 16_384;
/// Expressions evaluated and values copied, over all of an effect's shaders.
pub const WORK: usize = 8_000_000;
/// Scalar operations in one shader, before dead ones are removed.
pub const NODES: usize = 200_000;
/// Passes through a loop that is unrolled.
pub const UNROLLED: usize = 1024;
