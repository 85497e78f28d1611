//! Against what XactBld made.

use cna_formats::samples;
use cna_formats::xact::*;
use cna_testkit::{corpus, files_below};
use cna_writers::xact::{write_settings, write_sound_bank, write_wave_bank};

use crate::studio::Studio;

fn slices<'a>(bank: &WaveBank, file: &'a [u8]) -> Vec<&'a [u8]> {
    bank.waves.iter().map(|wave| &file[wave.data.start as usize..wave.data.end as usize]).collect()
}

pub fn rewrite(file: &[u8], header: impl Fn(Header) -> Header) -> Vec<u8> {
    match Bank::read(file).unwrap().unwrap() {
        Bank::Settings(it) => {
            write_settings(&GlobalSettings { header: header(it.header), ..it }).unwrap()
        }
        Bank::Sounds(it) => {
            write_sound_bank(&SoundBank { header: header(it.header), ..it }).unwrap()
        }
        Bank::Waves(it) => {
            let (mut output, data) = (Vec::new(), slices(&it, file));
            write_wave_bank(&WaveBank { header: header(it.header), ..it }, &data, &mut output)
                .unwrap();
            output
        }
    }
}

#[track_caller]
fn assert_same(ours: &[u8], theirs: &[u8], name: &str) {
    let first = ours.iter().zip(theirs).skip(10).position(|(a, b)| a != b).map(|it| it + 10);
    assert!(
        ours == theirs,
        "{name} differs at {first:?}; lengths {} and {}",
        ours.len(),
        theirs.len()
    );
}

fn undated(file: &[u8]) -> Vec<u8> {
    rewrite(file, |header| Header { time: 0, ..header })
}

pub fn banks() -> Vec<(String, Vec<u8>)> {
    let files = files_below(&corpus("xact")).into_iter();
    let files =
        files.filter(|path| Bank::EXTENSIONS.iter().any(|it| path.extension().unwrap() == *it));
    files.map(|path| (path.display().to_string(), std::fs::read(path).unwrap())).collect()
}

#[test]
fn every_bank_is_written_back_byte_for_byte_in_either_byte_order() {
    assert_eq!(banks().len(), 27);
    for (name, file) in banks() {
        assert_same(&rewrite(&file, |header| header), &file, &name);
        let swapped = rewrite(&file, |header| Header { byte_order: ByteOrder::Big, ..header });
        assert!(swapped[..4] != file[..4]);
        assert_same(
            &rewrite(&swapped, |header| Header { byte_order: ByteOrder::Little, ..header }),
            &file,
            &name,
        );
    }
}

#[test]
fn every_project_builds_to_what_xactbld_made_of_it() {
    let mut compared = 0;
    for (project, missing) in [
        ("dxsdk-droid", &["droid.xwb"][..]),
        ("dxsdk-play-cue", &[]),
        ("dxsdk-stream", &[]),
        ("dxsdk-variable", &[]),
        ("monogame-rpc-reverb", &[]),
        ("monogame-tests", &[]),
        ("racing-game", &["Wave Bank.xwb"]),
        ("zombie-smashers", &["musicwavs.xwb"]),
    ] {
        let studio = Studio::copy_of(&corpus(&format!("xact/{project}")));
        let theirs: Vec<_> = studio
            .list(".")
            .into_iter()
            .filter(|it| !it.ends_with(".wav") && !it.ends_with(".xap"))
            .collect();
        let codes: Vec<_> =
            studio.build().diagnostics.iter().map(|it| it.code().to_owned()).collect();
        assert_eq!(codes, vec!["xact-wave-missing"; missing.len()], "{project}");
        assert!(
            studio
                .list("bin")
                .iter()
                .all(|name| !name.ends_with(".wav") && !missing.contains(&&**name))
        );
        for name in theirs {
            let ours = studio.read(&format!("bin/{}", name.trim_start_matches("Win/")));
            let mut theirs = undated(&studio.read(&name));
            // The editor built from its own floats, of which the project keeps six decimals.
            if let Ok(mut settings) = GlobalSettings::read(&theirs) {
                for point in settings.curves.iter_mut().flat_map(|curve| &mut curve.points) {
                    [point.x, point.y] =
                        [point.x, point.y].map(|it| format!("{it:.6}").parse().unwrap());
                }
                theirs = write_settings(&settings).unwrap();
            }
            if let Some(Ok(Bank::Waves(bank))) = Bank::read(&theirs) {
                for wave in bank.waves.iter().filter(|wave| wave.format.codec() == Codec::Adpcm) {
                    let range = wave.data.start as usize..wave.data.end as usize;
                    let [a, b] = [&ours, &theirs].map(|file| {
                        samples::decode(&wave.format.unpack(), &file[range.clone()])
                            .unwrap()
                            .remove(0)
                    });
                    let energy = |samples: &[f32]| samples.iter().map(|it| it * it).sum::<f32>();
                    assert!((energy(&a) / energy(&b) - 1.0).abs() < 0.01);
                    theirs[range.clone()].copy_from_slice(&ours[range]);
                }
            }
            assert_same(&ours, &theirs, &format!("{project}/{name}"));
            compared += 1;
        }
    }
    assert_eq!(compared, 23);
}

#[test]
fn every_folder_unpacks_and_builds_back() {
    let mut folders: Vec<_> = banks()
        .iter()
        .map(|(name, _)| std::path::Path::new(name).parent().unwrap().to_owned())
        .collect();
    folders.sort();
    folders.dedup();
    for folder in folders.iter().filter(|folder| !folder.ends_with("banks")) {
        let original = Studio::copy_of(folder);
        let (sources, outcome) = original.unpack(".");
        assert!(outcome.diagnostics.is_empty() && !outcome.banks.is_empty(), "{outcome:#?}");
        sources.build_cleanly();
        for (bank, _) in outcome.banks {
            assert_same(
                &sources.read(&format!("bin/{bank}")),
                &undated(&original.read(bank.as_str())),
                bank.as_str(),
            );
        }
    }
}

#[test]
fn xwma_is_converted_and_streamed_adpcm_is_kept() {
    let original = Studio::copy_of(&corpus("xact/banks"));
    let (sources, outcome) = original.unpack(".");
    assert_eq!(
        outcome.diagnostics.iter().map(|it| it.code()).collect::<Vec<_>>(),
        ["xact-converted"]
    );
    sources.build_cleanly();
    let name = "WaveBankADPCM.xwb";
    let [Bank::Waves(old), Bank::Waves(new)] =
        [original.bank(name), sources.bank(&format!("bin/{name}"))]
    else {
        panic!()
    };
    assert!(
        old.waves == new.waves
            && slices(&old, &original.read(name))
                == slices(&new, &sources.read(&format!("bin/{name}")))
    );

    // Both banks hold the same three pieces.
    let (file, old_file) = (sources.read("bin/WaveBankxWMA.xwb"), original.read(name));
    let Bank::Waves(converted) = sources.bank("bin/WaveBankxWMA.xwb") else { panic!() };
    let level = |wave: &Wave, data| {
        let samples = samples::decode(&wave.format.unpack(), data).unwrap().remove(0);
        10.0 * (samples.iter().map(|it| f64::from(it * it)).sum::<f64>() / samples.len() as f64)
            .log10()
    };
    for (index, wave) in converted.waves.iter().enumerate() {
        assert!(
            wave.format.codec() == Codec::Pcm
                && wave.frames.abs_diff(old.waves[index].frames) < 8192
        );
        let [ours, theirs] = [
            level(wave, slices(&converted, &file)[index]),
            level(&old.waves[index], slices(&old, &old_file)[index]),
        ];
        assert!((ours - theirs).abs() < 1.0, "{ours} {theirs}");
    }
}

#[test]
fn big_endian_banks_without_a_project_give_up_their_cues_and_waves() {
    let original = Studio::copy_of(&corpus("xact/zombie-smashers/Win"));
    let (sources, _) = original.unpack(".");
    let text = String::from_utf8(sources.read("sfxproj.xact")).unwrap();
    sources.write("sfxproj.xact", format!("big-endian = true\n{text}")).build_cleanly();
    assert!(sources.read("bin/sfxsnds.xsb").starts_with(b"KBDS"));
    let (again, _) = sources.unpack("bin");
    assert!(again.read("sfxproj.xact").ends_with(text.split_once('\n').unwrap().1.as_bytes()));
    assert!(
        text.contains("\"revol\"")
            && again.read("sfxwavs/revol.wav") == sources.read("sfxwavs/revol.wav")
    );
}

#[test]
fn replacing_one_wave_leaves_the_others_unchanged() {
    let original = Studio::copy_of(&corpus("xact/monogame-tests/Win"));
    let (sources, _) = original.unpack(".");
    sources.build_cleanly().wave("Tests/blast_mono.wav", &[7; 33], None);
    assert_eq!(sources.build().built, ["Tests.xwb"]);
    let [Bank::Waves(old), Bank::Waves(new)] =
        [original.bank("Tests.xwb"), sources.bank("bin/Tests.xwb")]
    else {
        panic!()
    };
    assert_eq!(new.waves[0].frames, 33);
    assert!(
        slices(&old, &original.read("Tests.xwb"))[1..]
            == slices(&new, &sources.read("bin/Tests.xwb"))[1..]
    );
    assert_same(
        &sources.read("bin/Tests.xsb"),
        &undated(&original.read("Tests.xsb")),
        "the sound bank",
    );
}
