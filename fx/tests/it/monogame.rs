//! Effects in a real MonoGame DesktopGL.

use std::collections::BTreeMap;
use std::path::Path;

use cna_formats::mgfx::{self, Mgfx};
use cna_fx::{Code, SourceFile};
use cna_testkit::{Peer, files_below, monogame_probe};

use crate::mgfx::{FEATURES, assert_glslang_accepts, for_monogame, for_our_renderer};
use crate::real::{Disk, listed, load};
use crate::scene::*;

/// These magnify the last bits of a filter's weights, by chains of dependent reads or a high power.
const SENSITIVE: [&str; 3] =
    ["/DistortSprite.fx", "/MoonstoneDistortion.fx", "EffectsSource/NormalMapping.fx"];

/// Scripts for MonoGame, with the files that they name.
struct Session {
    folder: tempfile::TempDir,
    script: String,
    files: usize,
}

impl Session {
    fn new() -> Self {
        let script =
            (0..PICTURES).map(|it| format!("picture\t{}\n", spaced(picture(it)))).collect();
        Self { folder: tempfile::tempdir().unwrap(), script, files: 0 }
    }

    fn add(&mut self, extension: &str, bytes: &[u8], scene: &Scene, surface: &str) {
        self.files += 1;
        let name = format!("{}.{extension}", self.files);
        std::fs::write(self.folder.path().join(&name), bytes).unwrap();
        self.script += &scene.script(&name, surface);
    }

    fn add_ours(&mut self, effect: &Mgfx, scene: &Scene, surface: &str) {
        self.add("mgfxo", &cna_writers::mgfx::to_vec(effect).unwrap(), scene, surface);
    }

    fn pictures(&self) -> impl Iterator<Item = Result<Vec<u8>, String>> + use<> {
        let byte = |digits: &[u8]| u8::from_str_radix(str::from_utf8(digits).unwrap(), 16).unwrap();
        let answers = monogame_probe(self.folder.path(), &self.script).into_iter();
        answers.map(move |it| it.map(|hex| hex.as_bytes().chunks(2).map(byte).collect()))
    }
}

fn compile(source: &SourceFile) -> Mgfx {
    cna_fx::compile(source, &for_monogame(), &mut Disk).unwrap().mgfx.unwrap()
}

/// Keeps pictures, one above the other, in the folder that `CNA_PICTURES` names.
fn keep(name: &str, pictures: &[&[u8]]) {
    let Some(folder) = std::env::var_os("CNA_PICTURES") else { return };
    let pixels = pictures.concat().as_chunks().0.to_vec();
    let path = Path::new(&folder).join(name.replace('/', "-") + ".png");
    cna_testkit::Picture { width: SIDE as u32, pixels }.save(&path);
}

#[test]
#[ignore = "needs CNA_MONOGAME"]
fn a_texture_is_set_by_either_name_and_both_surfaces_are_the_right_way_up() {
    let source = SourceFile::new("features.fx", FEATURES);
    let (effect, mut session) = (compile(&source), Session::new());
    let mut scene = Scene::new(&effect);
    let ours = scene.draw(&for_our_renderer(&source).unwrap(), &effect).unwrap();
    session.add_ours(&effect, &scene, "target");
    session.add_ours(&effect, &scene, "back");
    scene.textures.iter_mut().find(|it| it.0.name == "Detail").unwrap().0.name =
        "Smooth+Detail".into();
    session.add_ours(&effect, &scene, "target");
    for (at, (theirs, ours)) in session.pictures().zip(ours.iter().cycle()).enumerate() {
        let (mut theirs, ours) = (theirs.unwrap(), ours.as_ref().unwrap());
        keep(&format!("features{at}"), &[ours, &theirs]);
        if at / 2 == 1 {
            // The window has no alpha.
            theirs
                .iter_mut()
                .zip(ours)
                .skip(3)
                .step_by(4)
                .for_each(|(theirs, ours)| *theirs = *ours);
        }
        let wrong = differing(ours, &theirs, 2);
        assert!(is_varied(ours) && wrong <= 4, "picture {at} differs in {wrong} pixels");
    }
}

#[test]
#[ignore = "needs CNA_MONOGAME and CNA_MONOGAME_TESTS"]
fn monogames_own_test_effects_draw_as_its_published_files_do() {
    let (folder, mut session, mut expected) =
        (Peer::MonoGameTests.path(), Session::new(), Vec::new());
    for path in files_below(&folder.join("OpenGL")) {
        let (file, name) =
            (std::fs::read(&path).unwrap(), path.file_stem().unwrap().to_str().unwrap());
        let source = load(&folder.join(name).with_extension("fx"));
        // The published `RainbowH` is of a source whose colours were parameters.
        let source = SourceFile::new(&source.path, &source.text.replace("static ", ""));
        let effect = compile(&source);
        let mut scene = Scene::new(&effect);
        let ours = scene.draw(&for_our_renderer(&source).unwrap(), &effect).unwrap();
        session.add_ours(&effect, &scene, "target");
        // The published files are of an older source, whose first sampler had another name.
        scene.textures.retain(|it| it.1 != 0);
        // MonoGame's compiler drops defaults.
        scene.values.extend(
            effect
                .parameters
                .iter()
                .filter(|it| it.kind.is_number())
                .map(|it| (it.clone(), bytemuck::cast_slice(&it.value).to_vec())),
        );
        session.add("xnb", &file, &scene, "target");
        expected.push((name.to_owned(), ours.into_iter().next().unwrap().unwrap()));
    }
    let pictures: Vec<_> = session.pictures().map(Result::unwrap).collect();
    assert!(expected.len() >= 9 && pictures.len() == 2 * expected.len());
    for ((name, ours), [built, published]) in expected.iter().zip(pictures.as_chunks().0) {
        keep(name, &[ours, built, published]);
        let wrong = [differing(built, published, 0), differing(built, ours, 2)];
        assert!(is_varied(built) && wrong[0] == 0 && wrong[1] <= 4, "{name}: {wrong:?}");
    }
    for name in ["ParserTest", "Instancing", "Mobile/test"] {
        compile(&load(&folder.join(name).with_extension("fx")));
    }
}

#[test]
#[ignore = "needs CNA_MONOGAME_TESTS"]
fn published_files_of_every_profile_are_written_as_they_were_read() {
    let mut profiles = std::collections::BTreeSet::new();
    for path in files_below(&Peer::MonoGameTests.path()) {
        let file = std::fs::read(&path).unwrap();
        let root = cna_formats::xnb::read(&file).map(|it| cna_formats::Effect::try_from(it.root));
        let binary = if let Ok(Ok(effect)) = root { effect.bytecode } else { file.clone() };
        if binary.starts_with(&mgfx::MAGIC) {
            let effect = mgfx::read(&binary).unwrap();
            assert!(cna_writers::mgfx::to_vec(&effect).unwrap() == binary, "{path:?}");
            let findings =
                cna_formats::verify::verify(&file, cna_formats::Target::MonoGame).findings;
            assert_eq!(findings, [], "{path:?}");
            profiles.insert(effect.profile);
        }
    }
    assert_eq!(profiles.len(), 3);
}

#[test]
#[ignore = "needs CNA_MONOGAME and CNA_EFFECTS"]
fn listed_effects_draw_as_on_our_renderer_or_meet_a_limit_of_the_runtime() {
    let (mut session, mut effects, mut shots) = (Session::new(), Vec::new(), Vec::new());
    let mut refusals = BTreeMap::<_, usize>::new();
    for it in listed() {
        let source = load(&it.source);
        let compiled = for_our_renderer(&source);
        let effect = match cna_fx::compile(&source, &for_monogame(), &mut Disk) {
            Ok(output) => output.mgfx.unwrap(),
            Err(error) => {
                assert!(error.code == Code::MonoGame || compiled.is_err(), "{error}");
                *refusals.entry(error.message).or_default() += 1;
                continue;
            }
        };
        let scene = Scene::new(&effect);
        session.add_ours(&effect, &scene, "target");
        let ours: Vec<_> = match compiled {
            Ok(compiled) => scene.draw(&compiled, &effect).unwrap().into_iter().map(Some).collect(),
            Err(_) => scene.shots.iter().map(|_| None).collect(),
        };
        let names =
            scene.shots.iter().map(|shot| format!("{} {} {}", it.name, shot.technique, shot.pass));
        shots.extend(names.zip(ours));
        effects.push(effect);
    }
    println!("{} effects compile; refused: {refusals:#?}", effects.len());
    assert_glslang_accepts(&effects);
    let (mut compared, mut varied, mut alike, mut failures) = (0, 0, 0, Vec::new());
    for ((name, ours), theirs) in shots.iter().zip(session.pictures()) {
        let theirs = theirs.unwrap_or_else(|error| panic!("{name}: {error}"));
        let ours = match ours {
            // It hashes with frac(43758 sin x), which shows the last bit of the sine.
            _ if name.contains("/Noise.fx") => continue,
            None => continue,
            Some(Err(error)) if error.to_string().contains("which XNA 4.0 lacks") => continue,
            Some(ours) => ours.as_ref().unwrap(),
        };
        let wrong = differing(ours, &theirs, 3);
        compared += 1;
        varied += usize::from(is_varied(ours));
        alike += usize::from(wrong == 0);
        // MonoGame's half pixel is 63/128, which moves edges and steps over 1% of the centres.
        let distance: usize =
            ours.iter().zip(&theirs).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        let is_close_on_average =
            SENSITIVE.iter().any(|it| name.contains(it)) && distance < ours.len();
        if wrong > SIDE * SIDE / 100 && !is_close_on_average {
            keep(name, &[ours, &theirs]);
            failures.push(format!("{name}: {wrong} pixels"));
        }
    }
    println!(
        "{} passes, {compared} compared: {varied} pictures are varied, {alike} within 3 throughout",
        shots.len()
    );
    assert!(varied > 600);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
