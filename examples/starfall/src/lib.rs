//! Starfall: a robot gathers fallen stars on an island in the sky.
//!
//! Read this file first. It loads the content, and has the two methods of every game: `update`
//! moves the world on, and `draw` shows it. Every asset is held by a [`Handle`], so whatever is
//! saved in `testdata/Content` changes in the running game.

mod robot;
mod sky;
mod stars;

use cna::audio::Banks;
use cna::game::*;
use cna::graphics::*;
use cna::input::{Buttons, Keys};
use cna::media::{MediaPlayer, Song};
use cna::scene::{Light, Lighting, Scene};
use cna::{Asset, Color, Handle, Reload, Vector2, Vector3, matrix, vec2, vec3};
use robot::Robot;
use sky::Sky;
use stars::Stars;

/// The size that the game draws at, whatever the window's.
const SCREEN: Vector2 = vec2(1280.0, 720.0);

/// The window, and how the loop runs.
pub fn options() -> GameOptions {
    let mut options = GameOptions::new("Starfall", SCREEN.x as u32, SCREEN.y as u32);
    // The world is drawn to a render target, which has the depth buffer.
    options.window.back_buffer.depth_format = DepthFormat::None;
    options
}

/// `Levels/Island.xml`. The fields are in the order of `Starfall.cnaschema`.
#[derive(Asset)]
struct Level {
    name: String,
    walk_speed: f32,
    stars: Vec<Vector2>,
}

/// The game.
pub struct Starfall {
    level: Handle<Level>,
    island: Handle<Scene>,
    font: Handle<SpriteFont>,
    dusk: Handle<Effect>,
    sounds: Banks,
    music: MediaPlayer,
    batch: SpriteBatch,
    /// The world, before `dusk` is laid over it.
    frame: RenderTarget2D,
    lighting: Lighting,
    sky: Sky,
    robot: Robot,
    stars: Stars,
}

impl Starfall {
    /// Loads the content.
    pub fn load(host: &mut Host) -> GameResult<Self> {
        let Host { content, device, .. } = &*host;
        let level = content.load::<Level>("Levels/Island")?;
        let music = MediaPlayer::new(host.audio());
        music.set_repeating(true);
        music.set_volume(0.4);
        music.play(&content.load::<Song>("Music/Evening")?.get())?;
        let with_depth =
            RenderTargetOptions { depth_format: DepthFormat::Depth24, ..Default::default() };
        Ok(Self {
            island: content.load("Models/Island")?,
            font: content.load("Fonts/Title")?,
            dusk: content.load("Shaders/Dusk")?,
            sounds: content.open_banks(host.audio(), "Audio/Game")?,
            batch: SpriteBatch::new(device)?,
            frame: RenderTarget2D::new(device, SCREEN.x as u32, SCREEN.y as u32, with_depth)?,
            lighting: Lighting {
                lights: vec![Light::directional(vec3(0.6, -0.7, -0.5), vec3(1.0, 0.8, 0.6), 2.8)],
                sky_color: vec3(0.25, 0.24, 0.45),
                ground_color: vec3(0.35, 0.2, 0.2),
                ..Lighting::default()
            },
            sky: Sky::load(content)?,
            robot: Robot::load(content)?,
            stars: Stars::load(content, &level.get().stars)?,
            level,
            music,
        })
    }

    /// How many stars have been caught.
    pub fn score(&self) -> usize {
        self.stars.caught()
    }

    /// The camera leans after the robot.
    fn camera(&self) -> Matrices {
        let target = vec3(0.25 * self.robot.position.x, -0.1, 0.0);
        Matrices {
            view: matrix::look_at(target + vec3(0.0, 4.3, 10.2), target, Vector3::Y),
            projection: matrix::perspective_field_of_view(0.68, SCREEN.x / SCREEN.y, 2.0, 30.0),
            ..Matrices::default()
        }
    }

    fn draw_text(&mut self) -> GameResult {
        let (font, level) = (self.font.get(), self.level.get());
        let score = format!("{} / {}", self.stars.caught(), level.stars.len());
        let hint = if self.stars.are_all_caught() {
            "Well done! Press Space to play again"
        } else {
            "Gather the stars with the arrow keys"
        };
        let mut sprites = self.batch.begin();
        // Each line has the point of its own box that goes to the same point of the screen.
        for (text, anchor) in
            [(&*level.name, vec2(0.0, 0.0)), (&score, vec2(1.0, 0.0)), (hint, vec2(0.5, 1.0))]
        {
            let place = (32.0 + anchor * (SCREEN - 64.0 - font.measure_string(text)?)).round();
            sprites.draw_string(&font, text, Sprite::at(place + 3.0).color(Color::BLACK * 0.4));
            sprites.draw_string(&font, text, Sprite::at(place).color(Color::CORNSILK));
        }
        Ok(sprites.end()?)
    }
}

/// A place on the ground, in the world.
fn on_ground(place: Vector2, height: f32) -> Vector3 {
    vec3(place.x, height, place.y)
}

impl Game for Starfall {
    fn update(&mut self, host: &mut Host, time: GameTime) -> GameResult {
        let (keys, pad, level) = (host.input.keyboard, host.input.gamepads[0], self.level.get());
        if keys.was_pressed(Keys::Escape) || pad.buttons.was_pressed(Buttons::Back) {
            host.exit();
        }
        host.window.is_full_screen ^= keys.was_pressed(Keys::F11);
        if keys.was_pressed(Keys::M) {
            self.music.set_muted(!self.music.is_muted());
        }
        if keys.was_pressed(Keys::Space) || pad.buttons.was_pressed(Buttons::A) {
            self.stars.scatter(&level.stars);
        }

        let push = vec2(keys.axis(Keys::Left, Keys::Right), keys.axis(Keys::Up, Keys::Down))
            + pad.left_stick() * vec2(1.0, -1.0);
        let velocity = push.clamp_length_max(1.0) * level.walk_speed;
        if self.robot.update(velocity, self.stars.are_all_caught(), time.seconds())? {
            self.sounds.play_cue("Step")?;
        }
        if self.stars.update(self.robot.position, time.seconds()) {
            // A curve in `Game.xact` raises the chime with this.
            let progress = self.stars.caught() as f32 / level.stars.len() as f32;
            self.sounds.engine().set_global_variable("Progress", progress)?;
            self.sounds.play_cue(if self.stars.are_all_caught() { "Cheer" } else { "Star" })?;
        }

        self.sounds.engine().update();
        for (file, result) in self.sounds.reload_changed() {
            result.unwrap_or_else(|error| eprintln!("{}: {error}", file.display()));
        }
        Ok(())
    }

    fn draw(&mut self, host: &mut Host, time: GameTime) -> GameResult {
        let (device, camera, seconds) = (&host.device, self.camera(), time.total.as_secs_f32());
        device.set_render_target(Some(&self.frame))?;
        self.sky.draw(&mut self.batch, seconds)?;
        self.island.get().draw(device, None, camera, &self.lighting)?;
        self.robot.draw(device, camera, &self.lighting)?;
        self.stars.draw(&mut self.batch, camera, seconds)?;

        device.set_render_target(None)?;
        let dusk = self.dusk.get();
        let (place, age) = self.stars.last_catch();
        let center =
            device.viewport().project(place, camera.projection * camera.view).truncate() / SCREEN;
        // An artist may be editing the shader, and take a parameter out.
        if let Err(error) = dusk.set("RippleCenter", center).and(dusk.set("RippleAge", age)) {
            host.window.title = format!("Starfall: {error}");
        }
        let finish = SpriteOptions {
            effect: Some(&*dusk),
            blend_state: BlendState::OPAQUE,
            ..Default::default()
        };
        let mut sprites = self.batch.begin_with(finish);
        sprites.draw(&self.frame, Vector2::ZERO);
        sprites.end()?;
        self.draw_text()
    }

    fn reloaded(&mut self, _: &mut Host, reload: Reload) -> GameResult {
        match reload.result {
            Ok(()) if reload.name == self.level.name() => {
                self.stars.scatter(&self.level.get().stars)
            }
            Ok(()) => {}
            Err(error) => eprintln!("{error}"),
        }
        Ok(())
    }
}
