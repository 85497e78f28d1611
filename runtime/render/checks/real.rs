//! Runs the shaders that Microsoft's compiler made for the effects in `effects.tsv`.

use std::path::PathBuf;

use cna_formats::Effect;
use cna_formats::effect::{self, CompiledEffect};

use super::shaders::{run_pixel_shader, run_vertex_shader};
use super::support::*;

fn read(file: &[u8]) -> Option<CompiledEffect> {
    match cna_formats::xnb::read(file) {
        Ok(xnb) => effect::read(&Effect::try_from(xnb.root).ok()?.bytecode).ok(),
        Err(_) => effect::read(file).ok(),
    }
}

#[test]
#[ignore = "needs the listed effects"]
fn microsofts_shaders_agree_with_the_interpreter() {
    let root = cna_testkit::Peer::Effects.path();
    let (mut random, mut count, mut failures) = (fastrand::Rng::with_seed(1), 0, Vec::new());
    // These hash with frac(43758 sin x), which shows the last bit of the sine.
    let is_chaotic = |path: &PathBuf| path.ends_with("Noise.fxb") || path.ends_with("Squares.fxb");
    for path in cna_testkit::files_below(&root).into_iter().filter(|it| !is_chaotic(it)) {
        let Some(effect) = read(&std::fs::read(&path).unwrap()) else { continue };
        for (at, mut shader) in bind(&effect).into_iter().enumerate() {
            // Most parameters start at 0, which would hide the arithmetic.
            let is_defined = |index| {
                shader.0.definitions.iter().any(|it| it.0 == effect::RegisterFile::Const.at(index))
            };
            for (_, register) in (0..).zip(&mut shader.1.floats).filter(|it| !is_defined(it.0)) {
                *register = register.map(|_| 0.25 + random.f32());
            }
            let run = if shader.0.model.is_pixel() { run_pixel_shader } else { run_vertex_shader };
            let pairs = run(variants()[0], &shader);
            let is_number = |it: &Vector| it.iter().all(|it| it.abs() < 1e30);
            let wrong: Vec<_> = pairs
                .iter()
                .filter(|(found, expected)| {
                    is_number(expected) && !is_close(*found, *expected, 1e-3)
                })
                .collect();
            failures.extend(
                wrong
                    .first()
                    .map(|it| format!("{} #{at}: {} like {it:?}", path.display(), wrong.len())),
            );
            count += 1;
        }
    }
    println!("{count} shaders");
    assert!(count > 100, "only {count} shaders were found");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
