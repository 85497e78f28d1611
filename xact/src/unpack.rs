//! Banks to a project in TOML and WAV files.

use std::fs::{self, File};
use std::io::{self, Read, Write};

use cna_formats::xact::{Bank, ByteOrder, Codec, Header, Wave, WaveBank};
use cna_formats::{WaveFormat, samples};
use cna_importers::audio::Ffmpeg;
use cna_pipeline::{Diagnostic, Result, Text, Utf8Path, Utf8PathBuf};
use cna_writers::export::{riff, wav_file};
use cna_writers::xact::{write_settings, write_sound_bank};
use rayon::prelude::*;

use crate::form::{Banks, raise};
use crate::project::{EXTENSION, Project};

/// What became of a folder's banks. Paths are from the roots.
#[derive(Debug, Default)]
pub struct Unpacked {
    /// Each bank that now has sources, with its project file.
    pub banks: Vec<(Utf8PathBuf, Utf8PathBuf)>,
    /// The banks that have none, and should be copied as they are.
    pub kept: Vec<Utf8PathBuf>,
    /// Why, and what else is worth telling.
    pub diagnostics: Vec<Diagnostic>,
}

/// Unpacks `files`, which lie in one folder below `root`, to the same folder below `output`. It
/// never overwrites a file.
pub fn unpack(root: &Utf8Path, files: &[Utf8PathBuf], output: &Utf8Path) -> Unpacked {
    let mut unpacker = Unpacker { root, output, outcome: Unpacked::default() };
    let (mut settings, mut rest) = (Vec::new(), Group::default());
    for file in files {
        let stem = file.file_stem().unwrap_or_default().to_owned();
        match unpacker.read(file) {
            Ok(Bank::Settings(it)) => settings.push((file.clone(), (stem, it))),
            Ok(Bank::Sounds(it)) => {
                rest.banks.sounds.push((stem, it));
                rest.files.push(file.clone());
            }
            Ok(Bank::Waves(it)) => {
                rest.banks.waves.push((stem, it));
                rest.wave_files.push(file.clone());
            }
            Err(problem) => unpacker.keep([file.clone()], problem),
        }
    }
    // Nothing in a sound bank says which settings it goes with, unless there is no choice.
    let apart = if settings.len() > 1 { settings.len() } else { 0 };
    let mut groups: Vec<_> = (0..apart).map(|_| Group::default()).collect();
    groups.push(rest);
    for (group, (file, settings)) in groups.iter_mut().zip(settings) {
        group.banks.settings = Some(settings);
        group.files.insert(0, file);
    }
    groups.into_iter().for_each(|group| unpacker.group(group));
    unpacker.outcome
}

#[derive(Default)]
struct Group {
    banks: Banks,
    /// The settings and the sound banks.
    files: Vec<Utf8PathBuf>,
    wave_files: Vec<Utf8PathBuf>,
}

struct Unpacker<'a> {
    root: &'a Utf8Path,
    output: &'a Utf8Path,
    outcome: Unpacked,
}

fn kept_raw(reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::warning("kept-raw", format!("kept as it is, because {reason}"))
}

impl Unpacker<'_> {
    fn bytes(&self, file: &Utf8Path) -> Result<Vec<u8>> {
        fs::read(self.root.join(file))
            .map_err(|error| Diagnostic::io("read", self.root.join(file), &error))
    }

    fn read(&self, file: &Utf8Path) -> Result<Bank> {
        let damaged = |problem: String| {
            Diagnostic::error("damaged-file", problem).with_note("it is kept as it is")
        };
        let bank = Bank::read(&self.bytes(file)?)
            .ok_or_else(|| damaged("the file is not an XACT bank".into()))?;
        let bank = bank.map_err(|error| damaged(error.to_string()))?;
        let mut waves = if let Bank::Waves(it) = &bank { it.waves.iter() } else { [].iter() };
        if waves.any(is_foreign) && Ffmpeg::command("ffmpeg").arg("-version").output().is_err() {
            return Err(kept_raw("only FFmpeg decodes its xWMA or XMA waves")
                .with_help("put `ffmpeg` on PATH"));
        }
        Ok(bank)
    }

    fn keep(&mut self, files: impl IntoIterator<Item = Utf8PathBuf>, problem: Diagnostic) {
        for file in files {
            self.outcome.diagnostics.push(problem.clone().in_file(self.root.join(&file)));
            self.outcome.kept.push(file);
        }
    }

    fn group(&mut self, Group { mut banks, mut files, mut wave_files }: Group) {
        let Some(first) = files.first().or(wave_files.first()) else { return };
        let project = first.with_extension(EXTENSION);
        let (mut text, mut waves) = raise(&banks);
        if let Err(reason) = prove(&banks, &project, &text) {
            self.keep(
                files.drain(..),
                kept_raw(format!("its sources do not give it back: {reason}")),
            );
            (banks.settings, banks.sounds) = Default::default();
            (text, waves) = raise(&banks);
        }
        let folder = self.output.join(project.parent().unwrap_or(&project));
        let mut index = 0;
        while let Some(file) = wave_files.get(index).cloned() {
            let taken =
                waves[index].iter().map(|path| folder.join(path)).find(|path| path.exists());
            let outcome = match &taken {
                Some(path) => Err(kept_raw(format!("{path} is another file of the game"))),
                None => self.waves(&file, &banks.waves[index].1, &folder, &waves[index]),
            };
            match outcome {
                Ok(()) => index += 1,
                Err(problem) => {
                    // The names of the others' waves may depend on this bank's, so they start again.
                    for file in waves[..index + usize::from(taken.is_none())].iter().flatten() {
                        let _ = fs::remove_file(folder.join(file));
                    }
                    self.keep([wave_files.remove(index)], problem);
                    banks.waves.remove(index);
                    ((text, waves), index) = (raise(&banks), 0);
                }
            }
        }
        for (file, (_, bank)) in wave_files.iter().zip(&banks.waves) {
            let converted = bank.waves.iter().filter(|wave| is_foreign(wave)).count();
            if converted > 0 {
                let message =
                    format!("{converted} xWMA or XMA waves were decoded, and will be built as PCM");
                let warning =
                    Diagnostic::warning("xact-converted", message).in_file(self.root.join(file));
                self.outcome
                    .diagnostics
                    .push(warning.with_help("`encoding = \"adpcm\"` makes the bank smaller"));
            }
        }
        files.append(&mut wave_files);
        match if files.is_empty() {
            Ok(())
        } else {
            create(&self.output.join(&project), text.as_bytes())
        } {
            Ok(()) => {
                self.outcome.banks.extend(files.into_iter().map(|file| (file, project.clone())))
            }
            Err(problem) => self.keep(files, problem),
        }
    }

    fn waves(
        &self,
        file: &Utf8Path,
        bank: &WaveBank,
        folder: &Utf8Path,
        paths: &[String],
    ) -> Result<()> {
        let bytes = self.bytes(file)?;
        bank.waves.par_iter().zip(paths).enumerate().try_for_each(|(index, (wave, path))| {
            let data = bytes.get(wave.data.start as usize..wave.data.end as usize);
            let (mut format, mut data) = (
                wave.format.unpack(),
                data.ok_or_else(|| kept_raw("it changed meanwhile"))?.to_vec(),
            );
            if bank.header.byte_order == ByteOrder::Big {
                wave.format.swap_bytes(&mut data);
            }
            let path = folder.join(path);
            if is_foreign(wave) {
                create(&path, &foreign_file(wave, &data))?;
                data = decode(wave, &path).map_err(|error| {
                    kept_raw(format!("wave {index} cannot be decoded: {error}"))
                })?;
                format = WaveFormat::pcm(format.channels, format.sample_rate, 16);
                fs::remove_file(&path)?;
            }
            // A bank's ADPCM always has a loop, which is the whole wave unless it was marked.
            let frames = samples::frames(&format, data.len() as u64) as u32;
            let is_implied = format.tag == WaveFormat::MS_ADPCM
                && (wave.loop_start, wave.loop_length) == (0, frames);
            let looped = (wave.loop_length > 0 && !is_implied)
                .then_some((wave.loop_start, wave.loop_length));
            create(&path, &wav_file(&format, &data, None, looped))
        })
    }
}

/// Checks that the text builds the same settings and sound banks.
fn prove(banks: &Banks, path: &Utf8Path, text: &str) -> std::result::Result<(), String> {
    let project =
        Project::parse(&Text::new(path, text)).map_err(|error| error.message().to_owned())?;
    let same = |a: std::result::Result<Vec<u8>, _>, b: std::result::Result<_, _>| match (a, b) {
        (Ok(a), Ok(b)) if a == b => Ok(()),
        (Err(error), _) | (_, Err(error)) => {
            Err(cna_writers::xact::BankWriteError::to_string(&error))
        }
        _ => Err("the bytes differ".to_owned()),
    };
    let header = Header::default();
    for ((_, old), new) in banks.settings.iter().zip(project.settings) {
        let [old, new] = [old.clone(), new.content]
            .map(|it| write_settings(&cna_formats::xact::GlobalSettings { header, ..it }));
        same(old, new)?;
    }
    for ((_, old), new) in banks.sounds.iter().zip(project.sound_banks) {
        let [old, new] = [old.clone(), new.content]
            .map(|it| write_sound_bank(&cna_formats::xact::SoundBank { header, ..it }));
        same(old, new)?;
    }
    Ok(())
}

fn create(path: &Utf8Path, bytes: &[u8]) -> Result<()> {
    let written = fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| File::create_new(path)?.write_all(bytes));
    written.map_err(|error| Diagnostic::io("write", path, &error))
}

fn is_foreign(wave: &Wave) -> bool {
    matches!(wave.format.codec(), Codec::Xma | Codec::Xwma)
}

/// The wave in the container that Microsoft's encoder would have written.
fn foreign_file(wave: &Wave, data: &[u8]) -> Vec<u8> {
    const XMA_PACKET_LEN: usize = 2048;
    let format = wave.format.unpack();
    if wave.format.codec() == Codec::Xwma {
        let packets = bytemuck::cast_slice(&wave.seek_table);
        return riff(
            b"XWMA",
            &[(b"fmt ", &format.to_bytes()), (b"dpds", packets), (b"data", data)],
        );
    }
    // The rest of `XMA2WAVEFORMATEX`: streams, speakers, frames, bytes in a block, the regions that
    // play and loop, the count of loops, the encoder's version, and the count of blocks.
    let blocks = wave.seek_table.len().max(1);
    let block_len = data.len().div_ceil(blocks).next_multiple_of(XMA_PACKET_LEN) as u32;
    let streams = format.channels.div_ceil(2).to_le_bytes();
    let numbers = [(1 << format.channels) - 1, wave.frames, block_len, 0, wave.frames, 0, 0];
    let rest = [&streams, bytemuck::cast_slice(&numbers), &[0, 4], &(blocks as u16).to_le_bytes()]
        .concat();
    riff(b"WAVE", &[(b"fmt ", &format.with_codec_data(&rest).to_bytes()), (b"data", data)])
}

/// The samples of a [`foreign_file`] as 16-bit PCM.
fn decode(wave: &Wave, path: &Utf8Path) -> io::Result<Vec<u8>> {
    let demuxer = if wave.format.codec() == Codec::Xwma { "xwma" } else { "wav" };
    let mut command = Ffmpeg::command("ffmpeg");
    Ffmpeg::read_from(&mut command, demuxer, path);
    let (mut ffmpeg, _) = Ffmpeg::start(command.args(["-f", "s16le", "pipe:1"]))?;
    let mut samples = Vec::new();
    ffmpeg.read_to_end(&mut samples)?;
    if samples.is_empty() { Err(io::Error::other("FFmpeg found no samples")) } else { Ok(samples) }
}
