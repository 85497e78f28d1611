//! Draws each `NAME.scene` of a folder to `NAME.png`, to compare with what XNA 4.0 drew.
//!
//! `xna_scenes SCENES_DIR OUT_DIR software|gpu`

mod scene;

use std::error::Error;
use std::fs::{self, File};
use std::path::Path;

use cna::graphics::{GraphicsDevice, PresentationParameters};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [scenes, output, renderer] = &arguments[..] else {
        eprintln!("usage: xna_scenes SCENES_DIR OUT_DIR software|gpu");
        std::process::exit(2);
    };
    let device = GraphicsDevice::new(renderer.parse()?, PresentationParameters::new(1, 1))?;
    fs::create_dir_all(output)?;
    for entry in fs::read_dir(scenes)? {
        let path = entry?.path();
        let Some(name) = path.file_name().filter(|_| path.extension() == Some("scene".as_ref()))
        else {
            continue;
        };
        let drawn = scene::draw(&device, &fs::read_to_string(&path)?);
        drawn.map_err(|error| format!("{}: {error}", path.display()))?;
        let picture = Path::new(output).join(name).with_extension("png");
        device.back_buffer().save_as_png(File::create(picture)?)?;
    }
    Ok(())
}
