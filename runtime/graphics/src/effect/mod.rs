//! Compiled effects.

mod instance;
mod place;
mod program;
mod states;
mod values;

use std::fmt;
use std::sync::Arc;

use arc_swap::ArcSwap;
use cna_formats::EffectKind;
pub(crate) use instance::Instance;
use parking_lot::{Mutex, MutexGuard};
pub(crate) use program::LoadedShader;
use program::Program;
pub use values::{Annotations, EffectValue, Numbers};

use crate::{CompiledEffect, Declaration, GraphicsDevice, GraphicsError, Result, Texture};

/// Anything that sets shaders: an [`Effect`], a stock effect or a
/// [`ShaderEffect`](crate::ShaderEffect).
pub trait AnyEffect {
    /// How many passes it has. Geometry is drawn once after each.
    fn pass_count(&self) -> usize {
        1
    }

    /// Puts a pass's shaders and states, and the present values of the parameters, on the device.
    fn apply_pass(&self, device: &GraphicsDevice, pass: usize) -> Result<()>;

    /// Applies the first pass.
    fn apply(&self, device: &GraphicsDevice) -> Result<()> {
        self.apply_pass(device, 0)
    }

    /// Applies each pass, and calls `draw` after it.
    fn draw(&self, device: &GraphicsDevice, draw: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        (0..self.pass_count())
            .try_for_each(|pass| self.apply_pass(device, pass).and_then(|()| draw()))
    }
}

/// Shaders and states from a `.fx` file, with values for its parameters. A clone has values of
/// its own.
///
/// A parameter is named by a path, such as `World`, `Weights[2]` or `Lights[0].Color`.
pub struct Effect {
    /// Shared with clones, so that hot reload reaches them too.
    program: Arc<ArcSwap<Program>>,
    instance: Mutex<Instance>,
}

impl Effect {
    /// From a Direct3D 9 effect binary, with or without XNA's header.
    pub fn new(device: &GraphicsDevice, binary: &[u8]) -> Result<Self> {
        match EffectKind::of(binary) {
            EffectKind::Xna | EffectKind::Direct3D9 => {
                Self::from_compiled(device, cna_formats::effect::read(binary)?)
            }
            other => Err(GraphicsError::EffectKind(other)),
        }
    }

    /// From an effect that was read, or just compiled.
    pub fn from_compiled(device: &GraphicsDevice, compiled: CompiledEffect) -> Result<Self> {
        let program = Arc::new(Program::new(device, compiled)?);
        let instance = Mutex::new(Instance::new(program.clone()));
        Ok(Self { program: Arc::new(ArcSwap::new(program)), instance })
    }

    fn lock(&self) -> MutexGuard<'_, Instance> {
        let (mut instance, program) = (self.instance.lock(), self.program.load());
        if !Arc::ptr_eq(&program, &instance.program) {
            *instance = instance.migrate(program.clone());
        }
        instance
    }

    pub(crate) fn into_instance(self) -> Instance {
        self.instance.into_inner()
    }

    /// Makes this and all its clones run the code of `newer`. Each keeps its technique and the
    /// values that it was given, where names and types still agree. For hot reload.
    #[doc(hidden)]
    pub fn follow(&self, newer: &Self) {
        self.program.store(newer.program.load_full());
    }

    /// The device that it is on.
    pub fn graphics_device(&self) -> Result<GraphicsDevice> {
        self.program.load().owner.device()
    }

    /// Its parameters with their defaults and annotations, and its techniques with their passes.
    pub fn reflect(&self) -> Arc<CompiledEffect> {
        self.program.load().compiled.clone()
    }

    /// The name and type of a parameter, or of a part of one, if there is such.
    pub fn declaration(&self, path: &str) -> Option<Declaration> {
        let program = self.program.load();
        let place = program.locate(path).ok()?;
        Some(Declaration { elements: place.elements as u32, ..place.declaration.clone() })
    }

    /// Whether there is such a parameter, or part of one.
    pub fn has(&self, path: &str) -> bool {
        self.program.load().locate(path).is_ok()
    }

    /// The name of the first parameter with this semantic, in any letter case.
    pub fn name_by_semantic(&self, semantic: &str) -> Option<String> {
        let compiled = self.reflect();
        let mut declarations = compiled.parameters.iter().map(|it| &it.declaration);
        declarations.find(|it| it.semantic.eq_ignore_ascii_case(semantic)).map(|it| it.name.clone())
    }

    /// Sets a parameter, for the passes that are applied from now on. See [`EffectValue`].
    pub fn set(&self, path: &str, value: impl EffectValue) -> Result<()> {
        self.lock().set(path, value)
    }

    /// A number, vector or matrix.
    pub fn get<N: Numbers>(&self, path: &str) -> Result<N> {
        let instance = self.lock();
        let place = instance.program.locate(path)?;
        let values = values::read(&place, instance.words(place.parameter))?;
        match values[..] {
            [value] => Ok(value),
            _ => Err(place.mismatch("one value")),
        }
    }

    /// The elements of an array. As `f32`, all the numbers of any parameter.
    pub fn get_array<N: Numbers>(&self, path: &str) -> Result<Vec<N>> {
        let instance = self.lock();
        let place = instance.program.locate(path)?;
        values::read(&place, instance.words(place.parameter))
    }

    /// A string.
    pub fn get_string(&self, path: &str) -> Result<String> {
        let program = self.program.load();
        let place = program.locate(path)?;
        let string = values::string(&program.compiled.parameters[place.parameter], place.offset);
        string.map(Into::into).ok_or_else(|| place.mismatch("a string"))
    }

    /// A texture.
    pub fn get_texture(&self, path: &str) -> Result<Option<Texture>> {
        self.lock().texture(path)
    }

    /// The place of the current technique among those of [`reflect`](Self::reflect).
    pub fn current_technique(&self) -> usize {
        self.lock().technique
    }

    /// Chooses the technique whose passes are applied.
    pub fn set_technique(&self, name: &str) -> Result<()> {
        let index = self.reflect().techniques.iter().position(|it| it.name == name);
        self.set_technique_index(
            index.ok_or_else(|| GraphicsError::not_in_effect("technique", name))?,
        )
    }

    /// Chooses a technique by its place, since it need not have a name.
    pub fn set_technique_index(&self, index: usize) -> Result<()> {
        let mut instance = self.lock();
        if index >= instance.program.techniques.len() {
            return Err(GraphicsError::not_in_effect("technique", index));
        }
        instance.technique = index;
        Ok(())
    }

    /// The place of a pass in the current technique.
    pub fn pass_index(&self, name: &str) -> Result<usize> {
        let instance = self.lock();
        let technique = instance.program.compiled.techniques.get(instance.technique);
        let found = technique.and_then(|it| it.passes.iter().position(|pass| pass.name == name));
        found.ok_or_else(|| GraphicsError::not_in_effect("pass", name))
    }
}

impl AnyEffect for Effect {
    fn pass_count(&self) -> usize {
        let instance = self.lock();
        // Without a technique, the first pass is tried and reported missing.
        instance.program.techniques.get(instance.technique).map_or(1, Vec::len)
    }

    fn apply_pass(&self, device: &GraphicsDevice, pass: usize) -> Result<()> {
        self.lock().apply(device, pass)
    }
}

impl Clone for Effect {
    fn clone(&self) -> Self {
        Self { program: self.program.clone(), instance: Mutex::new(self.lock().clone()) }
    }
}

impl fmt::Debug for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let compiled = self.reflect();
        let names: Vec<_> = compiled.parameters.iter().map(|it| &it.declaration.name).collect();
        f.debug_tuple("Effect").field(&names).finish()
    }
}
