//! Compiles effects, and runs their shaders on seeded inputs.

use std::hash::{BuildHasher, Hash};

use cna_formats::effect::interpret::{Detail, Environment, Outputs, Vector, run};
use cna_formats::effect::*;
use cna_fx::{Diagnostic, NoIncludes, Options, Output, SourceFile};

pub fn compile_with(text: &str, options: &Options) -> Result<Output, Diagnostic> {
    cna_fx::compile(&SourceFile::new("test.fx", text), options, &mut NoIncludes)
}

/// The effect as it is read back from its bytes.
pub fn reread(effect: &CompiledEffect) -> CompiledEffect {
    read(&cna_writers::effect::to_xna_vec(effect).unwrap()).unwrap()
}

pub fn compile(text: &str) -> CompiledEffect {
    reread(
        &compile_with(text, &Options::default())
            .unwrap_or_else(|error| panic!("{error}\n{text}"))
            .effect,
    )
}

/// Inputs, parameters and textures that follow from a seed.
#[derive(Clone, Copy)]
pub struct World {
    pub seed: u64,
    /// How far each number is nudged, relative to its size.
    pub jitter: f32,
}

impl World {
    /// From 0 to 1 in even worlds, and from -1 to 2 in odd ones.
    fn number(self, key: impl Hash) -> f32 {
        let mut random = fastrand::Rng::with_seed(
            foldhash::fast::FixedState::with_seed(self.seed).hash_one(key),
        );
        let number =
            if self.seed.is_multiple_of(2) { random.f32() } else { random.f32() * 3.0 - 1.0 };
        number * (1.0 + self.jitter * (random.f32() + 0.5) * if random.bool() { 1.0 } else { -1.0 })
    }

    /// `parameters` with their numbers replaced, except tables of integers.
    pub fn parameters(self, parameters: &[Parameter]) -> Vec<Parameter> {
        let mut parameters = parameters.to_vec();
        for Parameter { declaration, value, .. } in &mut parameters {
            let ParameterValue::Numbers(words) = value else {
                continue;
            };
            let mut words = words.iter_mut().enumerate();
            declaration.lay_out(RegisterSet::Float, &mut 0, &mut |leaf, _, _| {
                let (at, word) = words.next().unwrap();
                let whole =
                    Self { jitter: 0.0, ..self }.number((&declaration.name, at)).abs().fract();
                *word = match leaf.kind {
                    ParameterKind::Bool => (whole > 0.5).into(),
                    ParameterKind::Int if leaf.elements > 0 => *word,
                    ParameterKind::Int => (whole * 4.0) as u32,
                    _ => self.number((&declaration.name, at)).to_bits(),
                };
            });
        }
        parameters
    }

    /// What the first pixel of a block, or a vertex, gives.
    pub fn run(self, shader: &Shader, parameters: &[Parameter]) -> Outputs {
        let [mut first, ..] =
            run::<4>(shader, &Constants::bind(shader, parameters), &Scene { world: self, shader })
                .unwrap();
        // Direct3D 9 clamps the colours that leave a vertex shader below model 3.
        if !shader.model.is_pixel() && shader.model.major < 3 {
            let colors = first.values.iter_mut().filter(|it| it.0.usage == Usage::Color);
            colors.for_each(|(_, color)| {
                *color = color.map(|it| if it > 0.0 { it.min(1.0) } else { 0.0 })
            });
        }
        first
    }
}

struct Scene<'a> {
    world: World,
    shader: &'a Shader,
}

impl Environment for Scene<'_> {
    fn input(&self, invocation: usize, semantic: Semantic) -> Vector {
        std::array::from_fn(|lane| match semantic.usage {
            Usage::BlendIndices => ((self.world.seed as usize + lane) % 4) as f32,
            _ => self.world.number((semantic, lane)) + 0.05 * (invocation * (lane + 1)) as f32,
        })
    }

    /// A smooth image, which differs by the sampler's name.
    fn sample(&self, sampler: u16, shape: TextureShape, at: Vector, detail: Detail) -> Vector {
        let mut samplers = self.shader.constants.iter().filter(|it| it.set == RegisterSet::Sampler);
        let row = samplers
            .find(|it| (it.first..it.first + it.count).contains(&sampler))
            .expect("the sampler is in the table");
        let z = if shape == TextureShape::Flat { 0.0 } else { at[2] };
        let (Detail::Level(level) | Detail::Gradients { bias: level, .. }) = detail;
        std::array::from_fn(|lane| {
            let factor = |axis: u8| {
                self.world.number((&row.declaration.name, sampler - row.first, lane, axis))
            };
            0.5 + 0.5
                * (3.0 * (factor(0) * at[0] + factor(1) * at[1] + factor(2) * z)
                    + level
                    + 6.0 * factor(3))
                .sin()
        })
    }
}

/// The largest difference between two results, relative to their size or to 1.
fn distance(expected: &Outputs, found: &Outputs) -> f32 {
    if expected.discarded || found.discarded {
        return if expected.discarded == found.discarded { 0.0 } else { f32::INFINITY };
    }
    let pairs = expected.values.iter().flat_map(|(semantic, value)| {
        value.iter().zip(found.values.get(semantic).unwrap_or(&[f32::NAN; 4]))
    });
    pairs
        .map(|(a, b)| (a - b).abs() / a.abs().max(1.0))
        .map(|it| if it.is_nan() { f32::INFINITY } else { it })
        .fold(0.0, f32::max)
}

/// Runs two shaders in `trials` worlds and gives how many of those could be judged. A world counts
/// only if the first shader's outputs are finite, and steady when its inputs move by a few units
/// in the last place: elsewhere, the order of rounding decides.
pub fn compare(
    expected: (&Shader, &[Parameter]),
    found: (&Shader, &[Parameter]),
    trials: u64,
) -> Result<u64, String> {
    const TOLERANCE: f32 = 1e-3;
    let outputs = |(shader, parameters): (&Shader, &[Parameter]), world: World| {
        world.run(shader, &world.parameters(parameters))
    };
    let mut judged = 0;
    for seed in 0..trials {
        let world = World { seed, jitter: 0.0 };
        let reference = outputs(expected, world);
        let is_steady = |jitter| {
            distance(&reference, &outputs(expected, World { seed, jitter })) < TOLERANCE / 4.0
        };
        if reference.values.values().flatten().all(|it| it.abs() < 1e20)
            && [1e-6, -1e-6, 4e-6].into_iter().all(is_steady)
        {
            let result = outputs(found, world);
            if distance(&reference, &result) > TOLERANCE {
                return Err(format!("with seed {seed}, expected {reference:?}, found {result:?}"));
            }
            judged += 1;
        }
    }
    Ok(judged)
}
