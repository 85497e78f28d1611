//! The current render targets: their passes, clears and resolves.

use cna_formats::SurfaceFormat;
use cna_render::*;

use crate::blit::Blit;
use crate::commands::Pass;
use crate::texture::{Face, Texture};
use crate::{GpuRenderer, formats};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ColorLayout {
    pub format: wgpu::TextureFormat,
    pub has_alpha: bool,
}

/// What a pipeline needs to know of the targets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct TargetLayout {
    colors: [Option<ColorLayout>; 4],
    pub depth: Option<wgpu::TextureFormat>,
    pub samples: u32,
}

impl TargetLayout {
    pub fn colors(&self) -> impl Iterator<Item = ColorLayout> {
        self.colors.into_iter().flatten()
    }
}

#[derive(Default)]
pub struct Targets {
    list: Vec<Target>,
    pub layout: TargetLayout,
}

const NOT_A_TARGET: &str = "only render targets are drawn to";

impl Texture {
    pub(crate) fn face(&mut self, face: u32) -> &mut Face {
        &mut self.target.as_mut().expect(NOT_A_TARGET).faces[face as usize]
    }
}

/// For each channel, how many steps it has; 0 if it is missing, and -1 if none are imposed.
fn steps(format: SurfaceFormat) -> [f32; 4] {
    formats::fields(format).map_or([-1.0; 4], |it| it.map(|(_, len)| ((1 << len) - 1) as f32))
}

impl GpuRenderer {
    pub(crate) fn choose_targets(&mut self, list: &[Target]) {
        let first = &self.textures[list[0].texture.0];
        let target = first.target.as_ref().expect(NOT_A_TARGET);
        let color = |at: usize| {
            let texture = &self.textures[list.get(at)?.texture.0];
            let has_alpha = texture.layout.format.channel_count() == 4;
            Some(ColorLayout { format: texture.storage.format, has_alpha })
        };
        let depth = target.depth.as_ref().map(|it| it.texture().format());
        let targets = &mut self.targets;
        targets.layout =
            TargetLayout { colors: std::array::from_fn(color), depth, samples: target.samples };
        if targets.list != list {
            list.clone_into(&mut targets.list);
            self.commands.end_pass();
        }
    }

    /// Makes sure that the last pass draws to the current targets.
    pub(crate) fn open_pass(&mut self) {
        if self.commands.is_open {
            return;
        }
        let mut pass = Pass::default();
        for (at, target) in self.targets.list.iter().enumerate() {
            let texture = &mut self.textures[target.texture.0];
            texture.used = self.submission;
            let face = texture.face(target.face);
            face.is_resolved = false;
            pass.colors.push(face.canvas.as_ref().unwrap_or(&face.levels[0]).view.clone());
            if let Some(target) = texture.target.as_mut().filter(|_| at == 0) {
                pass.depth_stencil = target.depth.clone();
                if std::mem::take(&mut target.depth_is_new) {
                    (pass.depth, pass.stencil) = (Some(1.0), Some(0));
                }
            }
        }
        self.commands.begin_pass(pass);
        self.commands.is_open = true;
    }

    pub(crate) fn note_clear(&mut self, clear: &Clear) -> Result<()> {
        self.submit_if_full()?;
        if self.commands.passes.last().is_some_and(|it| it.1 < self.commands.list.len()) {
            self.commands.end_pass();
        }
        self.open_pass();
        let (pass, _) = self.commands.passes.last_mut().expect("a pass is open");
        pass.color = clear.color.or(pass.color);
        pass.depth = clear.depth.or(pass.depth);
        pass.stencil = clear.stencil.or(pass.stencil);
        Ok(())
    }

    pub(crate) fn note_resolve(&mut self, target: Target) -> Result<()> {
        let texture = &mut self.textures[target.texture.0];
        let (steps, levels) = (steps(texture.layout.format), texture.layout.level_count);
        let face = texture.face(target.face);
        let first = usize::from(face.canvas.is_none());
        if first == levels || std::mem::replace(&mut face.is_resolved, true) {
            return Ok(());
        }
        for level in first..levels {
            let to = self.textures[target.texture.0].face(target.face).levels[level].view.clone();
            let from = level.checked_sub(1);
            self.blit(Blit { source: target, from, to, halves: level > 0, area: None, steps })?;
        }
        Ok(())
    }

    /// Brings what was written to level 0 of a target to its canvas too.
    pub(crate) fn update_canvas(&mut self, texture: TextureId, region: &Region) -> Result<()> {
        let target = self.textures[texture.0].target.as_ref().filter(|_| region.level == 0);
        let Some(canvas) = target.and_then(|it| it.faces[region.face as usize].canvas.as_ref())
        else {
            return Ok(());
        };
        let ([x, y, _], [width, height, _]) = (region.origin, region.size);
        self.blit(Blit {
            source: Target { texture, face: region.face },
            from: Some(0),
            to: canvas.view.clone(),
            halves: false,
            area: Some(Area { origin: [x, y], size: [width, height] }),
            steps: [-1.0; 4],
        })
    }
}
