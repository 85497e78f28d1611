//! The scenes that real XNA 4.0 drew.

use cna_testkit::{corpus, files_below};

use crate::rig::*;

#[path = "../../examples/xna_scenes/scene.rs"]
mod scene;

on_both! {
    fn every_scene_is_within_one_of_xnas_picture(device) {
        let (scenes, mut faults, mut exact) = (files_below(&corpus("oracle/scenes")), Vec::new(), 0);
        assert_eq!(scenes.len(), 39);
        for path in scenes {
            scene::draw(device, &std::fs::read_to_string(&path)?)?;
            let name = path.file_stem().unwrap().to_string_lossy();
            let reference = Picture::open(&corpus(&format!("oracle/reference/{name}.png")));
            let beyond = |tolerance| picture(device).pixels_apart(&reference, tolerance);
            exact += usize::from(beyond(0) == 0);
            faults.extend((beyond(1) > 0).then(|| format!("{name}: {} pixels", beyond(1))));
        }
        println!("{exact} scenes are exact on {}", device.capabilities().adapter);
        assert!(faults.is_empty(), "{faults:#?}");
    }
}
