//! The mixer beside FAudio, with linear interpolation on one core; and ADPCM encoding beside FFmpeg.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cna_audio::{AudioDevice, Banks, Filter, FilterKind, OfflineMixer, SoundEffect};
use cna_formats::{WaveFormat, samples};
use cna_processors::audio::adpcm;
use cna_testkit::{corpus, write_file};
use cna_writers::export::wav_file;

use super::Row;
use crate::bench::{Bench, CONTENT, OUR_OUTPUT, OURS, output_of};
use crate::meter::Cost;
use crate::race::Contender;
use crate::table::{Figure, Line};

const VOICES: usize = 256;
const SECONDS: usize = 2;
const RATE: usize = 48_000;
/// The numbers by which `faudio.c` knows the effects.
const FILTER: u8 = 1;
const REVERB: u8 = 2;

pub const ROWS: &[Row] = &[
    Row {
        name: "mix-pcm",
        work: "Mix 256 mono voices from 44.1 to 48 kHz for 2 s",
        run: |bench| mix(bench, 1, false, 0, 2.0),
    },
    Row {
        name: "mix-stereo",
        work: "The same in stereo",
        run: |bench| mix(bench, 2, false, 0, 2.0),
    },
    Row {
        name: "mix-adpcm",
        work: "The same in mono MS-ADPCM",
        run: |bench| mix(bench, 1, true, 0, 1.0),
    },
    Row {
        name: "mix-filter",
        work: "The same in PCM, each with a filter",
        run: |bench| mix(bench, 1, false, FILTER, 1.0),
    },
    Row {
        name: "mix-reverb",
        work: "The same, each sent to the reverb",
        run: |bench| mix(bench, 1, false, REVERB, 1.0),
    },
    Row {
        name: "mix-cues",
        work: "The same as XACT cues with a curve, started and mixed",
        run: cues,
    },
    Row {
        name: "adpcm-encode",
        work: "Two minutes of stereo WAV to MS-ADPCM",
        run: |bench| encode(bench, true),
    },
    Row {
        name: "adpcm-retime",
        work: "The same with a length that we resample to whole blocks",
        run: |bench| encode(bench, false),
    },
];

/// The samples of a WAV file of the corpus, whose header is the plain 44 bytes.
fn music(channels: u16) -> Result<Vec<i16>> {
    let name = if channels == 1 { "mono" } else { "stereo" };
    let file = fs::read(corpus(&format!("xact/monogame-rpc-reverb/rock_loop_{name}.wav")))?;
    Ok(file[44..].as_chunks().0.iter().map(|bytes| i16::from_le_bytes(*bytes)).collect())
}

fn bytes(samples: &[i16]) -> Vec<u8> {
    samples.iter().flat_map(|sample| sample.to_le_bytes()).collect()
}

fn mix(
    bench: &Bench,
    channels: u16,
    is_adpcm: bool,
    effects: u8,
    target: f64,
) -> Result<Vec<Line>> {
    let mut music = music(channels)?;
    music.truncate(music.len() / 256 * 256);
    let (format, data) = match is_adpcm {
        true => {
            let read = |_, first: usize, output: &mut [f32]| {
                output
                    .iter_mut()
                    .zip(&music[first..])
                    .for_each(|(to, &from)| *to = f32::from(from) / 32768.0);
            };
            (samples::ms_adpcm_format(1, 44_100, 128), adpcm::encode(1, music.len(), 128, read))
        }
        false => (WaveFormat::pcm(channels, 44_100, 16), bytes(&music)),
    };
    write_file(bench.path("format"), format.to_bytes());
    write_file(bench.path("samples"), &data);
    let sound = SoundEffect::new(cna_formats::SoundEffect {
        format,
        data,
        loop_start: 0,
        loop_length: 0,
        duration_ms: 0,
    })?;

    let ours = Contender::measured(OURS, move || {
        let (device, mut mixer) = AudioDevice::offline(RATE as u32);
        let mut voices: Vec<_> = (0..VOICES).map(|_| sound.create_instance(&device)).collect();
        for voice in &mut voices {
            let filter = Filter { kind: FilterKind::LowPass, frequency: 1000.0, q: 1.0 };
            voice.set_filter((effects & FILTER != 0).then_some(filter));
            voice.set_reverb_send(f32::from(effects & REVERB != 0));
            voice.set_volume(1.0 / VOICES as f32);
            voice.set_looped(true);
            voice.play()?;
        }
        let start = Instant::now();
        render(&mut mixer);
        Ok(Cost { time: start.elapsed(), peak: None })
    });
    race_faudio(bench, ours, &format!("voices {VOICES} {SECONDS} {effects} format samples"), target)
}

fn cues(bench: &Bench) -> Result<Vec<Line>> {
    const PROJECT: &str = r#"
        variables = [{ name = "Speed", range = [0, 1] }]
        curves = [{ name = "revs", variable = "Speed", sets = "pitch", points = [[0, 50], [1, 900]] }]
        wave-bank = [{ name = "Waves", waves = ["loop.wav"] }]
        [[sound-bank]]
        name = "Sounds"
        sounds = [{ name = "loop", curves = ["revs"], play.loops = "forever" }]"#;
    let wave = wav_file(&WaveFormat::pcm(1, 44_100, 16), &bytes(&music(1)?), None, None);
    write_file(bench.path(CONTENT).join("loop.wav"), wave);
    write_file(bench.path(CONTENT).join("Game.xact"), PROJECT);
    bench.build(CONTENT, &[]).primed()?;
    let settings = bench.path(OUR_OUTPUT).join("Game.xgs");
    let ours = Contender::measured(OURS, move || {
        let (device, mut mixer) = AudioDevice::offline(RATE as u32);
        let (banks, start) = (Banks::open(&device, &settings)?, Instant::now());
        (0..VOICES).try_for_each(|_| banks.play_cue("loop"))?;
        render(&mut mixer);
        Ok(Cost { time: start.elapsed(), peak: None })
    });
    let files = "ours/Game.xgs ours/Waves.xwb ours/Sounds.xsb";
    race_faudio(bench, ours, &format!("crowd {SECONDS} {VOICES} {files} -- loop"), 1.0)
}

fn render(mixer: &mut OfflineMixer) {
    let mut block = [[0.0; 2]; RATE / 100];
    (0..100 * SECONDS).for_each(|_| mixer.render_into(&mut block));
}

fn race_faudio(bench: &Bench, ours: Contender, arguments: &str, target: f64) -> Result<Vec<Line>> {
    let faudio = match (!bench.alone).then(|| cna_testkit::faudio(bench.folder.path())).flatten() {
        None => Contender::absent("FAudio"),
        Some(program) => {
            let mut command = bench.command(program, arguments.split(' '));
            Contender::measured("FAudio", move || {
                let nanoseconds = output_of(&mut command)?.trim().parse()?;
                Ok(Cost { time: Duration::from_nanos(nanoseconds), peak: None })
            })
        }
    };
    let mut lines = bench.race(vec![ours, faudio.target(target)])?;
    for line in &mut lines {
        line.derive(|seconds| Figure::new((VOICES * SECONDS) as f64 / seconds, " voices a core"));
    }
    Ok(lines)
}

/// Only if the length is a whole number of blocks does neither tool resample, so that their errors
/// can be compared.
fn encode(bench: &Bench, is_whole: bool) -> Result<Vec<Line>> {
    let music = music(2)?.repeat(15);
    let music = &music[..music.len() / 256 * 256 - if is_whole { 0 } else { 100 }];
    let source = format!("{CONTENT}/music.wav");
    write_file(
        bench.path(&source),
        wav_file(&WaveFormat::pcm(2, 44_100, 16), &bytes(music), None, None),
    );
    let convert = ["-v", "error", "-i", &source, "-c:a", "adpcm_ms", "ffmpeg/music.wav"];
    let ffmpeg = Contender::commands("FFmpeg", vec![bench.command("ffmpeg", convert)])
        .only_if(bench.has("ffmpeg"));
    let mut lines = bench.race(vec![
        bench.build(CONTENT, &["--set", "encoding=adpcm"]).cold(bench.path(OUR_OUTPUT)),
        ffmpeg.cold(bench.path("ffmpeg")).target(2.0),
    ])?;

    if !is_whole {
        return Ok(lines);
    }
    let signal_to_noise = |decoded: Vec<f32>| {
        let energy = |(signal, noise), (&sample, decoded): (&i16, f32)| {
            let sample = f64::from(sample) / 32768.0;
            (signal + sample * sample, noise + (sample - f64::from(decoded)).powi(2))
        };
        let (signal, noise) = music.iter().zip(decoded).fold((0.0, 0.0), energy);
        10.0 * f64::log10(signal / noise)
    };
    let mut theirs = None;
    if lines[1].time.is_some() {
        let decoded = bench
            .command("ffmpeg", ["-v", "error", "-i", "ffmpeg/music.wav", "-f", "f32le", "-"])
            .output()?;
        ensure!(decoded.status.success(), "FFmpeg cannot read its own file");
        theirs = Some(signal_to_noise(
            decoded.stdout.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)).collect(),
        ));
        lines[1].others.extend(theirs.map(|decibels| Figure::new(decibels, " dB")));
    }
    let root = cna_formats::xnb::read(&fs::read(bench.path(OUR_OUTPUT).join("music.xnb"))?)?.root;
    let sound = cna_formats::SoundEffect::try_from(root).ok().context("not a sound")?;
    let planes = samples::decode(&sound.format, &sound.data).context("bad ADPCM")?;
    let ours = signal_to_noise(
        planes[0].iter().zip(&planes[1]).flat_map(|(left, right)| [*left, *right]).collect(),
    );
    lines[0]
        .others
        .push(Figure::new(ours, " dB").at_least(theirs.map(|it| (it * 10.0).round() / 10.0)));
    Ok(lines)
}
