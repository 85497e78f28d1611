//! Shows a texture, a font, an effect or a model.

use std::f32::consts::FRAC_PI_2;

use cna::game::*;
use cna::graphics::*;
use cna::input::{Keys, MouseButton};
use cna::{Color, Matrix, Rectangle, Reload, Vector2, vec2};
use cna_preview::{BACKDROP, Look, Pick, Sheet, Subject, clip_bounds, fit, font_size};

use super::{Open, Opened, Pane, cycle};

const MARGIN: i32 = 16;
const CHECKER_SIDE: f32 = 8.0;
const RADIANS_A_PIXEL: f32 = 0.008;
const ZOOM_A_NOTCH: f32 = 1.2;

/// What is shown of a texture: its name, and how it goes over a checkerboard or over white.
const CHANNELS: [(&str, BlendState); 3] = [
    ("colour and alpha", BlendState::ALPHA_BLEND),
    ("alpha only", BlendState::new(Blend::Zero, Blend::SourceAlpha)),
    ("colour only", BlendState::OPAQUE),
];

pub(super) fn opener(opened: &Opened) -> Option<Open> {
    let (load, name) = (Subject::loader(&opened.value)?, opened.name.clone());
    Some(Box::new(move |host| {
        let greys = [88, 120, 120, 88].map(|it| Color::rgb(it, it, it));
        let mut pane = Picture {
            subject: load(&host.content, &name)?,
            batch: SpriteBatch::new(&host.device)?,
            checker: Texture2D::from_colors(&host.device, 2, 2, &greys)?,
            levels: Vec::new(),
            look: Look::default(),
            channels: 0,
            is_paused: false,
            pan: Vector2::ZERO,
        };
        pane.measure(&host.device)?;
        Ok(Box::new(pane))
    }))
}

struct Picture {
    subject: Subject,
    batch: SpriteBatch,
    checker: Texture2D,
    /// A texture's mipmaps, each with its place: the first, and the rest in a column beside it.
    levels: Vec<(Sheet, Rectangle)>,
    look: Look,
    channels: usize,
    is_paused: bool,
    /// How far something flat has been dragged, in pixels. Its zoom is the orbit's distance.
    pan: Vector2,
}

impl Picture {
    /// Finds what stays the same until the asset or the clip changes.
    fn measure(&mut self, device: &GraphicsDevice) -> GameResult {
        if let Subject::Model(scene) = &self.subject {
            let (scene, look) = (scene.get(), &mut self.look);
            // A reloaded model may have fewer of each.
            let counts = [scene.clips().len(), scene.variants().len(), scene.camera_names().len()];
            for (choice, count) in
                [&mut look.clip, &mut look.variant, &mut look.camera].into_iter().zip(counts)
            {
                choice.take_if(|it| it.index() >= Some(count));
            }
            look.bounds = Some(clip_bounds(&scene, look.clip.as_ref())?);
        }
        self.levels.clear();
        let mut corner = (0, 0);
        for level in 0..self.subject.level_count() {
            let Some(sheet) = self.subject.sheet(device, level)? else { break };
            let area = sheet.bounds().offset(corner.0, corner.1);
            corner = if level == 0 { (area.right() + 1, 0) } else { (area.x, area.bottom() + 1) };
            self.levels.push((sheet, area));
        }
        Ok(())
    }

    /// Takes something flat of this size to where the user has put it.
    fn placing(&self, size: Vector2, window: Rectangle) -> Matrix {
        let middle = window.center().to_vector2().extend(0.0);
        Matrix::from_translation(middle + self.pan.extend(0.0))
            * Matrix::from_scale(Vector2::splat(1.0 / self.look.orbit.distance).extend(1.0))
            * Matrix::from_translation(-middle)
            * fit(size, window.inflate(-MARGIN, -MARGIN))
    }

    fn draw_levels(&mut self, device: &GraphicsDevice) -> GameResult {
        let all = self.levels.iter().map(|it| it.1).fold(Rectangle::EMPTY, Rectangle::union);
        let placing = self.placing(all.size().to_vector2(), device.viewport().bounds);
        let blend_state = CHANNELS[self.channels].1;
        device.clear(BACKDROP)?;
        for (sheet, area) in &self.levels {
            let transform_matrix =
                placing * Matrix::from_translation(area.location().to_vector2().extend(0.0));
            let options = SpriteOptions {
                transform_matrix,
                sampler_state: SamplerState::POINT_WRAP,
                ..Default::default()
            };
            let squares = (area.size().to_vector2() * placing.x_axis.x / CHECKER_SIDE).ceil();
            // Adding the checkerboard often enough makes white.
            let (under, times) = if self.channels == 1 {
                (BlendState::ADDITIVE, 3)
            } else {
                (BlendState::OPAQUE, 1)
            };
            let mut sprites =
                self.batch.begin_with(SpriteOptions { blend_state: under, ..options });
            let squares = Rectangle::of_size(squares.x as u32, squares.y as u32);
            (0..times).for_each(|_| {
                sprites.draw(&self.checker, Sprite::within(sheet.bounds()).source(squares))
            });
            sprites.end()?;
            let mut sprites = self.batch.begin_with(SpriteOptions { blend_state, ..options });
            sheet.draw(&mut sprites);
            sprites.end()?;
        }
        Ok(())
    }
}

impl Game for Picture {
    fn update(&mut self, host: &mut Host, time: GameTime) -> GameResult {
        let (keys, mouse) = (host.input.keyboard, host.input.mouse);
        let (orbit, drag) = (
            &mut self.look.orbit,
            mouse.movement * f32::from(mouse.buttons.is_down(MouseButton::Left)),
        );
        let zoom = ZOOM_A_NOTCH.powf(mouse.wheel.y);
        orbit.yaw -= drag.x * RADIANS_A_PIXEL;
        orbit.pitch = (orbit.pitch + drag.y * RADIANS_A_PIXEL).clamp(-FRAC_PI_2, FRAC_PI_2);
        orbit.distance = (orbit.distance / zoom).clamp(1e-3, 20.0);
        self.pan = self.pan * zoom + drag;
        if keys.was_pressed(Keys::Home) {
            (self.look.orbit, self.pan) = (Default::default(), vec2(0.0, 0.0));
        }
        self.is_paused ^= keys.was_pressed(Keys::Space);
        self.look.time += if self.is_paused { 0.0 } else { time.seconds() };
        self.channels = (self.channels + usize::from(keys.was_pressed(Keys::A))) % CHANNELS.len();
        if let Subject::Model(scene) = &self.subject {
            let (scene, look) = (scene.get(), &mut self.look);
            let lists = [
                (Keys::V, &mut look.variant, scene.variants().len()),
                (Keys::C, &mut look.camera, scene.camera_names().len()),
            ];
            for (_, choice, count) in lists.into_iter().filter(|it| keys.was_pressed(it.0)) {
                *choice = Some(number(choice).map_or(0, |it| it + 1))
                    .filter(|it| *it < count)
                    .map(Pick::Index);
            }
            let clip = number(&look.clip).unwrap_or(0);
            let next = cycle(host, [Keys::Left, Keys::Right], clip, scene.clips().len());
            if next != clip {
                (look.clip, look.time) = (Some(Pick::Index(next)), 0.0);
                self.measure(&host.device)?;
            }
        }
        if let Subject::Effect(effect) = &self.subject {
            let effect = effect.get();
            let count = effect.reflect().techniques.len();
            effect.set_technique_index(cycle(
                host,
                [Keys::Left, Keys::Right],
                effect.current_technique(),
                count,
            ))?;
        }
        Ok(())
    }

    fn draw(&mut self, host: &mut Host, _: GameTime) -> GameResult {
        if !self.levels.is_empty() {
            return self.draw_levels(&host.device);
        }
        let window = host.device.viewport().bounds;
        let placing = match &self.subject {
            // A font is shown at its own size, unless that does not fit.
            Subject::Font(font) => self.placing(
                font_size(&font.get())?.max(window.inflate(-MARGIN, -MARGIN).size().to_vector2()),
                window,
            ),
            _ => Matrix::IDENTITY,
        };
        Ok(self.subject.draw_scene(&mut self.batch, &self.look, placing)?)
    }

    fn reloaded(&mut self, host: &mut Host, reload: Reload) -> GameResult {
        reload.result?;
        self.measure(&host.device)
    }
}

/// The viewer chooses by number, since names may be empty or repeated.
fn number(choice: &Option<Pick>) -> Option<usize> {
    choice.as_ref()?.index()
}

impl Pane for Picture {
    fn caption(&self) -> String {
        match (&self.subject, self.levels.first()) {
            (_, Some((sheet, _))) => {
                format!("{sheet}, {} levels; {} (A)", self.levels.len(), CHANNELS[self.channels].0)
            }
            (Subject::Font(font), _) => {
                let font = font.get();
                format!("{} glyphs, lines of {} pixels", font.characters().len(), font.line_spacing)
            }
            (Subject::Effect(effect), _) => {
                let (current, reflected) =
                    (effect.get().current_technique(), effect.get().reflect());
                format!(
                    "technique {} (arrows)",
                    reflected.techniques.get(current).map_or("", |it| &it.name)
                )
            }
            (Subject::Model(scene), _) => {
                let (scene, Look { clip, variant, camera, .. }) = (scene.get(), &self.look);
                let clip = scene
                    .clips()
                    .get(number(clip).unwrap_or(0))
                    .map(|it| format!("clip {} (arrows)", it.name()));
                let variants = scene.variants();
                let variant =
                    number(variant).and_then(|it| variants.get(it)).map_or("none", |it| it);
                let camera =
                    number(camera).and_then(|it| scene.camera_names().nth(it)).unwrap_or("orbit");
                let variant = (!variants.is_empty()).then(|| format!("variant {variant} (V)"));
                let parts = [clip, variant, Some(format!("camera {camera} (C, or drag)"))];
                parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
            }
            _ => String::new(),
        }
    }
}
