//! Compares with Microsoft's compiler, on the effects of the shared folder's `effects.tsv`.
//!
//! `CNA_EFFECTS` names a folder that has each of them at `OWNER/REPOSITORY/COMMIT/PATH`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use cna_formats::effect::*;
use cna_formats::{Effect, Target};
use cna_fx::{Diagnostic, Includes, Options, Output, SourceFile};

use crate::mojoshader;
use crate::support::{World, compare, reread};

pub struct Listed {
    /// The repository and the path in it.
    pub name: String,
    pub source: PathBuf,
    /// What Microsoft's compiler made of it for Windows.
    binary: Option<Vec<u8>>,
}

pub fn listed() -> Vec<Listed> {
    let root = cna_testkit::Peer::Effects.path();
    let table = std::fs::read_to_string(cna_testkit::shared("effects.tsv")).unwrap();
    let effect = |line: &str| {
        let [repository, commit, path, kind] =
            line.split('\t').collect::<Vec<_>>().try_into().unwrap();
        let folder = root.join(repository).join(commit);
        let binary =
            kind.strip_prefix("fx binary=").filter(|_| !STALE.contains(&path)).and_then(|path| {
                let file = std::fs::read(folder.join(path)).unwrap();
                match &file[..4] {
                    b"XNBx" => None,
                    [b'X', b'N', b'B', _] => Some(
                        Effect::try_from(cna_formats::xnb::read(&file).unwrap().root)
                            .unwrap()
                            .bytecode,
                    ),
                    _ => Some(file),
                }
            });
        (kind.split(' ').next() == Some("fx")).then(|| Listed {
            name: format!("{repository}/{path}"),
            source: folder.join(path),
            binary,
        })
    };
    table.lines().filter_map(effect).collect()
}

pub struct Disk;

pub fn load(path: &Path) -> SourceFile {
    SourceFile::new(
        path.to_str().unwrap(),
        &encoding_rs::UTF_8.decode(&std::fs::read(path).unwrap()).0,
    )
}

impl Includes for Disk {
    fn open(&mut self, name: &str, from: &str) -> Result<Option<SourceFile>, String> {
        let step = |folder: PathBuf, part: &str| match part {
            "." | ".." => Some(folder.join(part)),
            _ => Some(
                folder
                    .read_dir()
                    .ok()?
                    .flatten()
                    .find(|it| it.file_name().eq_ignore_ascii_case(part))?
                    .path(),
            ),
        };
        let parts = name.split(['/', '\\']).filter(|it| !it.is_empty());
        Ok(parts
            .into_iter()
            .try_fold(Path::new(from).parent().unwrap().to_owned(), step)
            .map(|it| load(&it)))
    }
}

impl Listed {
    fn compile(&self, target: Target) -> Result<Output, Diagnostic> {
        cna_fx::compile(&load(&self.source), &Options { target, ..Options::default() }, &mut Disk)
    }
}

/// Each effect with a binary: its name, Microsoft's result and ours.
fn pairs(
    all: impl IntoIterator<Item = Listed>,
) -> impl Iterator<Item = (String, CompiledEffect, CompiledEffect)> {
    all.into_iter().filter_map(|it| {
        let theirs =
            read(it.binary.as_ref()?).unwrap_or_else(|error| panic!("{}: {error}", it.name));
        let ours =
            it.compile(Target::Fna).unwrap_or_else(|_| panic!("{} does not compile", it.name));
        Some((it.name.clone(), theirs, reread(&ours.effect)))
    })
}

fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

/// The effects that do not compile, and the code of the error. `docs/effects.md` gives the reasons.
const EXCLUDED: &[(&str, &str)] = &[
    ("/PostScreenShadowBlur.fx", "effect-unsupported"),
    ("/Shaders/Aura.fx", "effect-name"),
    ("/Shaders/Road_SM3.fx", "effect-name"),
    ("/Shaders/Standard_SM3.fx", "effect-name"),
    ("/Shaders/Surface.fx", "effect-name"),
    ("/Shaders/Terrain_LM_Color.fx", "effect-name"),
    ("/Shaders/Terrain_LM_Edit.fx", "effect-name"),
    ("/EffectPlugin/Content/Bloom.fx", "effect-name"),
];

/// Binaries that were made from another version of the source beside them. The first lacks the
/// source's `Texture` parameter, and the second its `intensity * 0.5f` terms.
const STALE: [&str; 2] =
    ["Particle3DSample/Content/ParticleEffect.fx", "Effects/Compile/InfernoTrail.fx"];

#[test]
#[ignore = "needs CNA_EFFECTS"]
fn all_compile_but_the_excluded() {
    let (mut faults, mut times) = (Vec::new(), Vec::new());
    for it in listed() {
        let start = Instant::now();
        let outcome = it.compile(Target::Xna);
        times.push(start.elapsed());
        let excluded = EXCLUDED.iter().find(|row| it.name.ends_with(row.0)).map(|row| row.1);
        if outcome.as_ref().err().map(|it| it.code.name()) != excluded {
            faults.push(format!(
                "{} (binary: {}): {:?}",
                it.name,
                it.binary.is_some(),
                outcome.err().map(|it| format!("{}: {}", it.line(), it.message))
            ));
        }
    }
    times.sort();
    println!(
        "{} effects: median {:?}, longest {:?}, total {:?}",
        times.len(),
        times[times.len() / 2],
        times[times.len() - 1],
        times.iter().sum::<std::time::Duration>()
    );
    assert_none(&faults);
}

#[test]
#[ignore = "needs CNA_EFFECTS"]
fn microsofts_binaries_are_valid_and_survive_rewriting() {
    let mut faults = Vec::new();
    for it in listed() {
        let Some(binary) = it.binary else { continue };
        let effect = read(&binary).unwrap_or_else(|error| panic!("{}: {error}", it.name));
        assert!(reread(&effect) == effect, "{}", it.name);
        let verdicts = effect.shaders().filter_map(|it| it.validate().err());
        let is_long = |it: &Violation| {
            matches!(it, Violation::Limit { what: "instruction slots", limit: 512, .. })
        };
        faults.extend(
            verdicts.filter(|it| !is_long(it)).map(|fault| format!("{}: {fault}", it.name)),
        );
        if binary.starts_with(&magic::XNA.to_le_bytes())
            && !cna_writers::effect::to_xna_vec(&effect)
                .unwrap()
                .starts_with(&binary[..usize::from(binary[4]) + 4])
        {
            faults.push(format!("{}: XNA's header differs", it.name));
        }
    }
    assert_none(&faults);
}

/// Everything but the code: a line for each parameter, pass and state, with the samplers' slots.
fn reflection(effect: &CompiledEffect) -> Vec<String> {
    let mut lines = Vec::new();
    for it in &effect.parameters {
        let value = if let ParameterValue::Shaders(_) = it.value { None } else { Some(&it.value) };
        lines.push(format!(
            "{} {} : {} {} = {value:?} {:?}",
            it.declaration, it.declaration.name, it.declaration.semantic, it.shared, it.annotations
        ));
    }
    for technique in &effect.techniques {
        for pass in &technique.passes {
            lines.push(format!(
                "{} {:?} {} {:?}",
                technique.name, technique.annotations, pass.name, pass.annotations
            ));
            lines.extend(pass.states.iter().map(|it| it.to_string().replace("vs_1_1", "vs_2_0")));
        }
    }
    for shader in effect.shaders() {
        let mut samplers = Vec::from_iter(
            shader
                .constants
                .iter()
                .filter(|it| it.set == RegisterSet::Sampler)
                .map(|it| (it.first, &it.declaration.name)),
        );
        samplers.sort();
        lines.push(format!("{samplers:?}"));
    }
    lines
}

#[test]
#[ignore = "needs CNA_EFFECTS"]
fn reflection_is_microsofts() {
    let differences = pairs(listed()).filter_map(|(name, theirs, ours)| {
        let (theirs, ours) = (reflection(&theirs), reflection(&ours));
        let at = (0..theirs.len().max(ours.len())).find(|&at| theirs.get(at) != ours.get(at))?;
        Some(format!("{name}: expected {:?}, found {:?}", theirs.get(at), ours.get(at)))
    });
    assert_none(&Vec::from_iter(differences));
    assert_eq!(pairs(listed()).count(), 200);
}

#[test]
#[ignore = "needs CNA_EFFECTS"]
fn outputs_are_microsofts() {
    const TRIALS: u64 = 24;
    let (mut faults, mut shaders, mut judged, mut unjudged) = (Vec::new(), 0, 0, Vec::new());
    for (name, theirs, ours) in pairs(listed()) {
        for (index, (a, b)) in theirs.shaders().zip(ours.shaders()).enumerate() {
            shaders += 1;
            match compare((a, &theirs.parameters), (b, &ours.parameters), TRIALS) {
                Ok(0) => unjudged.push(format!("{name} #{index}")),
                Ok(count) => judged += count,
                Err(fault) => faults.push(format!("{name} #{index}: {fault}")),
            }
        }
    }
    println!(
        "{shaders} shaders; {judged} of {} trials judged; never steady: {unjudged:?}",
        shaders * TRIALS
    );
    assert!(shaders == 333 && judged > 7000);
    assert_none(&faults);
}

/// With `CNA_SHOW` set to part of a name, this also prints both compilers' code for it.
#[test]
#[ignore = "needs CNA_EFFECTS"]
fn code_is_about_as_short_as_microsofts() {
    compare_lengths(listed());
    // Debug builds are not optimised, so the limit must also hold without them.
    let is_release =
        |it: &Listed| it.binary.as_ref().is_some_and(|it| !it.windows(4).any(|tag| tag == b"DBUG"));
    compare_lengths(listed().into_iter().filter(is_release));
}

fn compare_lengths(all: impl IntoIterator<Item = Listed>) {
    let sizes = |effect: &CompiledEffect| {
        effect
            .shaders()
            .fold([0, 0], |[count, slots], it| [count + it.instructions.len(), slots + it.slots()])
    };
    let (mut totals, mut rows) = ([[0; 2]; 2], Vec::new());
    for (name, theirs, ours) in pairs(all) {
        let both = [sizes(&theirs), sizes(&ours)];
        totals = [0, 1].map(|who| [0, 1].map(|what| totals[who][what] + both[who][what]));
        if std::env::var("CNA_SHOW").is_ok_and(|part| part.split(',').any(|it| name.contains(it))) {
            theirs
                .shaders()
                .zip(ours.shaders())
                .for_each(|(a, b)| println!("{name}\n{a}\nours:\n{b}"));
        }
        rows.push((both[0][0] as isize - both[1][0] as isize, both[0][0], name));
    }
    rows.sort();
    println!(
        "{} effects; instructions and slots: Microsoft {:?}, ours {:?}; worst: {:?}",
        rows.len(),
        totals[0],
        totals[1],
        &rows[..8]
    );
    assert!((0..2).all(|what| totals[1][what] * 100 <= totals[0][what] * 115));
}

#[test]
#[ignore = "needs CNA_EFFECTS"]
fn mojoshader_accepts_ours_and_sees_what_it_sees_in_microsofts() {
    let mut faults = Vec::new();
    for it in listed() {
        let Ok(ours) = it.compile(Target::Fna) else {
            continue;
        };
        match (
            mojoshader::load(&ours.effect),
            it.binary.map(|binary| mojoshader::load_bytes(&binary)),
        ) {
            (Err(error), _) | (_, Some(Err(error))) => faults.push(format!("{}: {error}", it.name)),
            (Ok(ours), Some(Ok(theirs))) if ours.reflection != theirs.reflection => {
                faults.push(format!(
                    "{}: {:?}",
                    it.name,
                    theirs.reflection.iter().zip(&ours.reflection).find(|it| it.0 != it.1)
                ));
            }
            _ => {}
        }
    }
    assert_none(&faults);
}

#[test]
#[ignore = "needs CNA_EFFECTS and CNA_FNA_PROBE"]
fn fna_draws_the_same_from_either_binary() {
    let folder = tempfile::tempdir().unwrap();
    let draw = |mut effect: CompiledEffect, bytecode: Option<Vec<u8>>| {
        // Most parameters have no default, and zeros would hide the arithmetic.
        let bytecode = bytecode.unwrap_or_else(|| {
            effect.parameters = World { seed: 2, jitter: 0.0 }.parameters(&effect.parameters);
            cna_writers::effect::to_xna_vec(&effect).unwrap()
        });
        let xnb = cna_formats::Xnb::new(
            cna_formats::Header::new(
                Target::Fna,
                cna_formats::Profile::HiDef,
                cna_formats::Compression::None,
            ),
            Effect { bytecode },
        );
        std::fs::write(folder.path().join("effect.xnb"), cna_writers::xnb::to_vec(&xnb).unwrap())
            .unwrap();
        let picture = folder.path().join("effect.png");
        cna_testkit::fna_render(folder.path(), Path::new("effect.xnb"), &picture);
        cna_testkit::Picture::open(&picture).pixels.into_flattened()
    };
    let (mut faults, mut pictures) = (Vec::new(), std::collections::HashSet::new());
    let samples = listed().into_iter().filter(|it| {
        it.name.contains("XNA2DShaderExamples") || it.name.contains("DefaultContentSource/effects")
    });
    for it in samples {
        let Some(binary) = it.binary.clone() else {
            continue;
        };
        let (theirs, ours) = (read(&binary).unwrap(), it.compile(Target::Fna).unwrap().effect);
        if ours.shaders().any(|it| !it.model.is_pixel()) || it.name.ends_with("/Noise.fx") {
            continue;
        }
        let has_numbers =
            ours.parameters.iter().any(|it| matches!(it.value, ParameterValue::Numbers(_)));
        let (expected, found) = (draw(theirs, (!has_numbers).then_some(binary)), draw(ours, None));
        let differing = expected.iter().zip(&found).filter(|(a, b)| a.abs_diff(**b) > 1).count();
        if differing > 0 {
            faults.push(format!("{}: {differing} channels differ", it.name));
        }
        pictures.insert(expected);
    }
    println!("{} different pictures", pictures.len());
    assert!(pictures.len() >= 10);
    assert_none(&faults);
}

/// This also reaches the effects that have no binary to compare with.
#[test]
#[ignore = "needs CNA_EFFECTS"]
fn model_3_without_preshaders_computes_the_same() {
    let (mut faults, mut judged) = (Vec::new(), 0);
    for it in listed() {
        let Ok(usual) = it.compile(Target::Fna) else {
            continue;
        };
        for optimize in [true, false] {
            let options =
                Options { optimize, preshaders: false, lowest_model: 3, ..Options::default() };
            let plain = match cna_fx::compile(&load(&it.source), &options, &mut Disk) {
                Ok(output) => output.effect,
                Err(error) => {
                    faults.push(format!("{}, optimize {optimize}: {}", it.name, error.message));
                    continue;
                }
            };
            for (index, (a, b)) in plain.shaders().zip(usual.effect.shaders()).enumerate() {
                match compare((a, &plain.parameters), (b, &usual.effect.parameters), 4) {
                    Ok(count) => judged += count,
                    Err(fault) => {
                        faults.push(format!("{} #{index}, optimize {optimize}: {fault}", it.name))
                    }
                }
            }
        }
    }
    assert!(judged > 5000, "only {judged} trials were judged");
    assert_none(&faults);
}
