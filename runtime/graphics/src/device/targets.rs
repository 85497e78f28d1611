//! Which render targets are drawn to, and clearing them.

use cna_math::{Color, Rectangle, Vector4};
use cna_render::{Clear, Target};
use smallvec::SmallVec;

use super::{Core, State};
use crate::error::require;
use crate::*;

/// What XNA fills a target with when its contents are discarded.
const DISCARDED: Color = Color::rgb(68, 34, 136);

/// What to clear, and to what.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ClearOptions {
    /// The colour of every render target.
    pub color: Option<Vector4>,
    /// The depth, from 0 to 1.
    pub depth: Option<f32>,
    /// The stencil value.
    pub stencil: Option<u8>,
}

#[derive(Default)]
pub(super) struct Targets {
    pub back_buffer: Option<RenderTarget2D>,
    /// Those that the game set, or else the back buffer.
    pub current: SmallVec<[RenderTargetBinding; 4]>,
    is_back_buffer: bool,
    pub bounds: Rectangle,
    pub depth_format: DepthFormat,
    /// The format of a current target that cannot be blended into.
    pub unblendable: Option<SurfaceFormat>,
    /// Most games clear a target as soon as they set it, so discarding waits to see.
    owes_discard: bool,
}

impl Targets {
    fn has_depth(&self) -> bool {
        self.depth_format != DepthFormat::None
    }

    pub fn has_stencil(&self) -> bool {
        self.depth_format == DepthFormat::Depth24Stencil8
    }

    /// Clears all that there is.
    fn everything(&self, color: Color) -> Clear {
        Clear {
            color: Some(color.to_vector4().into()),
            depth: self.has_depth().then_some(1.0),
            stencil: self.has_stencil().then_some(0),
        }
    }
}

impl Core {
    /// Makes the current targets hold what a game expects of them.
    pub fn settle_targets(&mut self) -> Result<()> {
        if std::mem::take(&mut self.targets.owes_discard) {
            self.renderer.clear(&self.targets.everything(DISCARDED))?;
        }
        Ok(())
    }

    /// Brings a target up to date for reading. One that is not current already is.
    pub fn resolve_if_current(&mut self, target: Target) -> Result<()> {
        if self.targets.current.iter().any(|it| it.target() == target) {
            self.settle_targets()?;
            self.renderer.resolve(target)?;
        }
        Ok(())
    }

    /// Goes on with an earlier state, and with the target's contents.
    pub(super) fn resume(&mut self, state: State) {
        (self.state, self.targets.owes_discard) = (state, false);
    }
}

impl GraphicsDevice {
    /// Draws to a target from now on, or with `None` to the back buffer.
    pub fn set_render_target(&self, target: Option<&RenderTarget2D>) -> Result<()> {
        self.set_render_targets(target.map(RenderTargetBinding::from).as_slice())
    }

    /// Draws to these targets from now on, or with none to the back buffer. They must agree in size
    /// and samples, and the first one's depth buffer and usage count. The viewport and the scissor
    /// rectangle become their whole area, unless they are the targets already.
    pub fn set_render_targets(&self, targets: &[RenderTargetBinding]) -> Result<()> {
        let back_buffer = [RenderTargetBinding::from(&self.back_buffer())];
        let bindings = if targets.is_empty() { &back_buffer } else { targets };
        let most = self.capabilities().max_render_targets;
        if bindings.len() > most {
            return Err(GraphicsError::unsupported(format!("more than {most} render targets")));
        }
        let first = bindings[0].texture.storage();
        let (size, options) = (first.layout.size, first.target.unwrap_or_default());
        let mut unblendable = None;
        for (index, binding) in bindings.iter().enumerate() {
            let storage = binding.texture.storage();
            storage.texture.owner.check(self)?;
            let samples = storage.target.map(|it| it.multi_sample_count);
            require!(
                (storage.layout.size, samples) == (size, Some(options.multi_sample_count)),
                Argument,
                "render target {index} differs from the first in size or samples"
            );
            let is_repeat = bindings[..index].iter().any(|it| it.texture == binding.texture);
            require!(!is_repeat, Argument, "render target {index} is given twice");
            unblendable = unblendable.or((!storage.can_blend).then_some(storage.layout.format));
        }

        let core = &mut *self.lock();
        if *core.targets.current == *bindings {
            return Ok(());
        }
        core.settle_targets()?;
        core.targets.current.iter().try_for_each(|it| core.renderer.resolve(it.target()))?;
        let ids: SmallVec<[Target; 4]> = bindings.iter().map(RenderTargetBinding::target).collect();
        core.renderer.set_targets(&ids)?;
        let bounds = Rectangle::of_size(size[0], size[1]);
        core.targets = Targets {
            back_buffer: core.targets.back_buffer.take(),
            current: bindings.into(),
            is_back_buffer: targets.is_empty(),
            bounds,
            depth_format: options.depth_format,
            unblendable,
            owes_discard: options.usage == RenderTargetUsage::DiscardContents,
        };
        (core.state.viewport, core.state.scissor) = (bounds.into(), bounds);
        for slot in &mut core.state.textures {
            slot.take_if(|texture| bindings.iter().any(|it| it.texture == *texture));
        }
        Ok(())
    }

    /// The targets that were set; none for the back buffer.
    pub fn render_targets(&self) -> Vec<RenderTargetBinding> {
        let targets = &self.lock().targets;
        if targets.is_back_buffer { Vec::new() } else { targets.current.to_vec() }
    }

    /// Fills the whole of the targets with a colour, their depth with 1 and their stencil with 0.
    pub fn clear(&self, color: Color) -> Result<()> {
        let core = &mut *self.lock();
        core.targets.owes_discard = false;
        Ok(core.renderer.clear(&core.targets.everything(color))?)
    }

    /// Fills the whole of the chosen buffers, which the targets must have.
    pub fn clear_with(&self, options: ClearOptions) -> Result<()> {
        let ClearOptions { color, depth, stencil } = options;
        let mut core = self.lock();
        require!(
            depth.is_none() || core.targets.has_depth(),
            State,
            "the target has no depth buffer"
        );
        require!(
            stencil.is_none() || core.targets.has_stencil(),
            State,
            "the target has no stencil buffer"
        );
        require!(
            depth.is_none_or(|it| (0.0..=1.0).contains(&it)),
            Argument,
            "a depth is from 0 to 1"
        );
        core.settle_targets()?;
        Ok(core.renderer.clear(&Clear { color: color.map(Into::into), depth, stencil })?)
    }
}
