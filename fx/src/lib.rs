//! An optimising compiler from HLSL effects (`.fx`) to Direct3D 9 effects, as XNA and FNA load them,
//! and to MonoGame's for OpenGL.
//!
//! ```
//! use cna_fx::{NoIncludes, Options, SourceFile, compile};
//!
//! let text = "float4 Tint = 1;
//!     float4 Main(float4 color : COLOR0) : COLOR0 { return color * Tint; }
//!     technique Tinted { pass { PixelShader = compile ps_2_0 Main(); } }";
//! let output = compile(&SourceFile::new("tint.fx", text), &Options::default(), &mut NoIncludes)?;
//! assert_eq!(output.effect.parameters[0].declaration.name, "Tint");
//! let bytes = cna_writers::effect::to_xna_vec(&output.effect)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Module | Its job |
//! | --- | --- |
//! | `syntax` | Preprocesses and parses |
//! | `lower` | Checks types, inlines and unrolls |
//! | `ir` | Holds a shader as a graph of scalar operations, and simplifies it as it grows |
//! | `backend` | Hoists preshaders, forms vector instructions and allocates registers |
//! | `effect` | Assembles parameters, states and techniques, and holds shaders to the profile |
//! | `mgfx` | Makes the effect into MonoGame's, with its shaders in GLSL |

mod backend;
mod diagnostic;
mod effect;
mod ir;
mod limits;
mod lower;
mod mgfx;
#[cfg(feature = "pipeline")]
pub mod pipeline;
mod syntax;
mod types;

use cna_formats::effect::CompiledEffect;
use cna_formats::mgfx::Mgfx;
use cna_formats::{Profile, Target};
pub use diagnostic::{Code, Diagnostic, SourceFile};

/// How to compile.
#[derive(Debug, Clone)]
pub struct Options {
    /// For XNA a shader must fit its model and the profile; for others it may be promoted.
    /// MonoGame has model 3 only, no preshaders, and macros of its own.
    pub target: Target,
    /// Which shader models XNA allows.
    pub profile: Profile,
    /// Macros, by name and replacement.
    pub defines: Vec<(String, String)>,
    /// Whether to simplify arithmetic and fuse instructions.
    pub optimize: bool,
    /// Whether arithmetic on parameters alone may move to preshaders.
    pub preshaders: bool,
    /// The lowest shader model to make: 2 or 3.
    pub lowest_model: u8,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target: Target::Fna,
            profile: Profile::HiDef,
            defines: Vec::new(),
            optimize: true,
            preshaders: true,
            lowest_model: 2,
        }
    }
}

impl Options {
    fn for_monogame(&self) -> Self {
        let names = mgfx::DEFINES.into_iter().chain((!self.optimize).then_some("DEBUG"));
        let defines = names.map(|it| (it.into(), "1".into())).chain(self.defines.iter().cloned());
        Self { defines: defines.collect(), preshaders: false, lowest_model: 3, ..*self }
    }
}

/// Finds the files that `#include` names.
pub trait Includes {
    /// The file that `name` means beside the file whose path is `from`, or `None` if there is none.
    /// It is asked for each open file in turn, innermost first. An error is shown to the user.
    fn open(&mut self, name: &str, from: &str) -> Result<Option<SourceFile>, String>;
}

/// Has no files.
#[derive(Debug, Clone, Copy)]
pub struct NoIncludes;

impl Includes for NoIncludes {
    fn open(&mut self, _: &str, _: &str) -> Result<Option<SourceFile>, String> {
        Ok(None)
    }
}

/// Files in memory, found by their exact paths.
impl Includes for &[SourceFile] {
    fn open(&mut self, name: &str, _: &str) -> Result<Option<SourceFile>, String> {
        Ok(self.iter().find(|it| *it.path == *name).cloned())
    }
}

/// An effect that compiled.
#[derive(Debug, Clone)]
pub struct Output {
    /// The effect, which `cna_writers::effect` turns into bytes.
    pub effect: CompiledEffect,
    /// The same for `cna_writers::mgfx`, if the target is MonoGame.
    pub mgfx: Option<Mgfx>,
    /// What its author should know.
    pub remarks: Vec<Diagnostic>,
}

/// Compiles an effect. The result depends on nothing but the arguments.
pub fn compile(
    source: &SourceFile,
    options: &Options,
    includes: &mut dyn Includes,
) -> Result<Output, Diagnostic> {
    let is_monogame = options.target == Target::MonoGame;
    let options = &if is_monogame { options.for_monogame() } else { options.clone() };
    let (arena, mut files) = (bumpalo::Bump::new(), Vec::new());
    let built = syntax::preprocess(&arena, &mut files, source, &options.defines, includes)
        .and_then(|tokens| {
            let unit = syntax::parse(&arena, &tokens)?;
            let module = lower::Module::new(&arena, &unit, options)?;
            let (effect, mut remarks) = effect::assemble(&module, options)?;
            let mgfx = is_monogame.then(|| {
                let key = mgfx::key(tokens.iter().map(|it| it.text), options.optimize);
                mgfx::convert(&effect, &module, key, &mut remarks)
            });
            Ok((mgfx.transpose()?, effect, remarks))
        });
    let (mgfx, effect, remarks) = built.map_err(|fault| fault.resolve(&files))?;
    Ok(Output { effect, mgfx, remarks: remarks.into_iter().map(|it| it.resolve(&files)).collect() })
}

/// The source of `PbrEffect` and `SkinnedPbrEffect`, which the runtime and the build both compile.
pub fn pbr_source() -> SourceFile {
    SourceFile::new("Pbr.fx", include_str!("Pbr.fx"))
}
