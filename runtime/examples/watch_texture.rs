//! Draws a texture in the terminal, and again whenever it is rebuilt.
//!
//! ```text
//! cna-content watch Content &
//! cargo run -p cna --example watch_texture -- Content/bin Art/hero
//! ```

use std::error::Error;
use std::time::Duration;

use cna::ContentManager;
use cna::formats::Texture2D;

const COLUMNS: u32 = 48;
const FRAME: Duration = Duration::from_millis(16);

fn main() -> Result<(), Box<dyn Error>> {
    let [_, root, name] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: watch_texture CONTENT_FOLDER ASSET_NAME".into());
    };
    let content = ContentManager::with_hot_reload(root)?;
    let texture = content.load::<Texture2D>(name)?;
    draw(&texture.get())?;
    loop {
        for reload in content.reload_changed() {
            match reload.result {
                Ok(()) => draw(&texture.get())?,
                Err(error) => eprintln!("{error}"),
            }
        }
        std::thread::sleep(FRAME);
    }
}

fn draw(texture: &Texture2D) -> Result<(), Box<dyn Error>> {
    let (width, height) = (texture.width, texture.height);
    println!("{width} x {height}, {:?}", texture.format);
    let rgba = texture.decode_level(0)?;
    let step = width.div_ceil(COLUMNS) as usize;
    // A terminal's cells are twice as tall as they are wide.
    for row in rgba.chunks(width as usize * 4).step_by(step * 2) {
        for pixel in row.chunks(4).step_by(step) {
            print!("\x1b[48;2;{};{};{}m ", pixel[0], pixel[1], pixel[2]);
        }
        println!("\x1b[0m");
    }
    Ok(())
}
