//! The kinds of asset: a project, and each wave bank that it asks for.

use std::io::Write;

use cna_formats::samples;
use cna_formats::xact::{Action, ByteOrder, PackedFormat, Wave, WaveBank};
use cna_importers::audio;
use cna_pipeline::{
    Context, Diagnostic, FileFinder, Importer, Kind, NoSettings, PassThrough, Result, Settings,
    Source, Text, Utf8Path, Utf8PathBuf, paths,
};
use cna_processors::audio::bank_wave;
use cna_writers::xact::{BankWriteError, write_settings, write_sound_bank, write_wave_bank};
use serde::{Deserialize, Serialize};

use crate::project::{Built, EXTENSION, Project, WaveSource, invalid};

/// The name of the kind that builds projects.
pub const KIND: &str = "xact";
const WAVE_BANK_KIND: &str = "xact-wave-bank";
const EXTENSIONS: &[&str] = &["xap", EXTENSION];
/// FNA and MonoGame read only this much of an event's time.
const MAX_PORTABLE_TIME: u32 = u16::MAX as u32;

/// The kinds to give a compiler.
pub fn kinds() -> [Kind; 2] {
    let project = Kind::new(KIND, PassThrough::new(), "xgs", |(), _: &NoSettings, _| Ok(()));
    let waves = Kind::new(WAVE_BANK_KIND, PassThrough::new(), "xwb", write_waves);
    [
        project.importer(EXTENSIONS, ProjectImporter).bundle(members).into(),
        waves.importer_on_request(EXTENSIONS, WaveBankImporter).into(),
    ]
}

/// A project's waves, and the banks beside it that an earlier build by XACT left.
fn members(root: &Utf8Path, source: &Utf8Path) -> Vec<Utf8PathBuf> {
    let Ok(project) = Text::read(root, source).and_then(|text| Project::parse(&text)) else {
        return Vec::new();
    };
    let (finder, folder) = (FileFinder::new(root), source.parent().unwrap_or(source));
    let find = |reference: &str| finder.find(folder, reference).map(|found| found.path);
    let waves = project.wave_banks.iter().flat_map(|bank| &bank.content.waves);
    let waves = waves.filter_map(|wave| spellings(&wave.file).find_map(find));
    waves.chain(outputs(&project).iter().filter_map(|name| find(name))).collect()
}

fn outputs(project: &Project) -> Vec<String> {
    let settings = project.settings.iter().map(|it| format!("{}.xgs", it.stem));
    let sounds = project.sound_banks.iter().map(|it| format!("{}.xsb", it.stem));
    settings
        .chain(sounds)
        .chain(project.wave_banks.iter().map(|it| format!("{}.xwb", it.stem)))
        .collect()
}

/// The paths from the project's folder that a wave's path may mean, best first. The editor writes
/// an absolute path for a wave on another drive or far from the project, which is true only of the
/// author's machine, so each of its endings is tried.
fn spellings(file: &str) -> impl Iterator<Item = &str> {
    let is_absolute = paths::is_absolute(file);
    let endings = file.match_indices(['/', '\\']).map(|(slash, _)| &file[slash + 1..]);
    let endings = endings.filter(move |ending| is_absolute && !ending.starts_with(['/', '\\']));
    Some(file).filter(|_| !is_absolute).into_iter().chain(endings)
}

fn unwritable(error: BankWriteError) -> Diagnostic {
    match error {
        BankWriteError::Io(error) => error.into(),
        BankWriteError::TooLarge { .. } => Diagnostic::error("xact-limit", error),
        BankWriteError::Invalid(_) => invalid(error),
    }
}

struct ProjectImporter;

impl Importer for ProjectImporter {
    type Settings = NoSettings;
    type Output = ();

    fn import(&self, source: Source, _: &NoSettings, context: &mut Context) -> Result<()> {
        let path = source.path.clone();
        let mut project = Project::parse(&source.into_text()?)?;
        project.warnings.drain(..).for_each(|warning| context.report(warning));
        let mut names: Vec<_> = outputs(&project).iter().map(|name| paths::fold(name)).collect();
        names.sort_unstable();
        if let Some(pair) = names.windows(2).find(|pair| pair[0] == pair[1]) {
            let message = format!("two banks would both become {}", pair[0]);
            return Err(Diagnostic::error("name-clash", message).with_help("give one another file"));
        }

        let folder = paths::parent(context.asset_name()).to_owned();
        let settings = project
            .settings
            .iter()
            .map(|it| (&it.stem, &it.span, "xgs", write_settings(&it.content)));
        let sounds = project
            .sound_banks
            .iter()
            .map(|it| (&it.stem, &it.span, "xsb", write_sound_bank(&it.content)));
        for (stem, span, extension, bytes) in settings.chain(sounds) {
            let bytes = bytes.map_err(|error| unwritable(error).maybe_at(span.as_ref()))?;
            context.side_file(&paths::child(&folder, &format!("{stem}.{extension}")), |file| {
                Ok(file.write_all(&bytes)?)
            })?;
        }
        for Built { content, span, .. } in &project.sound_banks {
            let mut events =
                content.sounds.iter().flat_map(|it| &it.tracks).flat_map(|it| &it.events);
            if let Some(late) = events.find(|event| event.time > MAX_PORTABLE_TIME) {
                let kind =
                    if matches!(late.action, Action::Play(_)) { "a wave" } else { "an event" };
                let message = format!(
                    "FNA and MonoGame mistime {kind} at {} ms, which is over {MAX_PORTABLE_TIME}",
                    late.time
                );
                context.report(
                    Diagnostic::warning("xact-late-event", message).maybe_at(span.as_ref()),
                );
            }
        }
        for (index, bank) in project.wave_banks.iter().enumerate() {
            context.request_asset(
                &paths::child(&folder, &bank.stem),
                &path,
                WAVE_BANK_KIND,
                [("wave-bank", index.into())],
            );
        }
        Ok(())
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
struct WaveBankSettings {
    /// Its place in the project.
    wave_bank: usize,
}

impl Settings for WaveBankSettings {}

struct WaveBankImporter;

impl Importer for WaveBankImporter {
    type Settings = WaveBankSettings;
    type Output = (WaveBank, Vec<Vec<u8>>);

    fn import(
        &self,
        source: Source,
        settings: &WaveBankSettings,
        context: &mut Context,
    ) -> Result<Self::Output> {
        let banks = Project::parse(&source.into_text()?)?.wave_banks;
        let plan = banks
            .into_iter()
            .nth(settings.wave_bank)
            .ok_or_else(|| invalid("the project has no such wave bank"))?
            .content;
        let (mut bank, mut data) = (plan.bank, Vec::new());
        for (source, path) in plan.waves.iter().zip(find_waves(&plan.waves, context)?) {
            let in_wave =
                |error: Diagnostic| error.with_note(format!("the wave is {path}")).at(&source.span);
            let build = |context: &mut Context| {
                bank_wave(audio::read(&path, context)?, source.encoding, context)
            };
            let mut sound = context.about(&path, build).map_err(in_wave)?;
            let format =
                PackedFormat::new(&sound.format).expect("the processor makes only what banks hold");
            let frames = samples::frames(&sound.format, sound.data.len() as u64) as u32;
            if bank.is_compact && ![0, frames].contains(&sound.loop_length) {
                return Err(in_wave(
                    invalid("a compact bank cannot hold the wave's loop")
                        .with_help("make the bank not compact"),
                ));
            }
            if bank.header.byte_order == ByteOrder::Big {
                format.swap_bytes(&mut sound.data);
            }
            let (name, loop_start, loop_length) =
                (source.name.clone(), sound.loop_start, sound.loop_length);
            bank.waves.push(Wave {
                name,
                frames,
                loop_start,
                loop_length,
                ..Wave::new(format, 0..0)
            });
            data.push(sound.data);
        }
        Ok((bank, data))
    }
}

/// Looks for every wave before any is read, so that one error tells of all that are missing.
fn find_waves(waves: &[WaveSource], context: &mut Context) -> Result<Vec<Utf8PathBuf>> {
    const MAX_LISTED: usize = 8;
    let (folder, mut paths, mut missing) = (context.source_folder(), Vec::new(), Vec::new());
    for wave in waves {
        let found = spellings(&wave.file).find_map(|it| context.find(&folder, it).transpose());
        match found.transpose().map_err(|error| error.at(&wave.span))? {
            Some(path) => paths.push(path),
            None => missing.push(wave),
        }
    }
    let Some((first, others)) = missing.split_first() else { return Ok(paths) };
    let mut error =
        Diagnostic::error("xact-wave-missing", format!("there is no wave {}", first.file))
            .at(&first.span);
    if !others.is_empty() {
        let names: Vec<_> = others.iter().take(MAX_LISTED).map(|wave| &*wave.file).collect();
        let rest = if others.len() > MAX_LISTED { ", ..." } else { "" };
        error = error.with_note(format!(
            "its bank lacks {} more: {}{rest}",
            others.len(),
            names.join(", ")
        ));
    }
    Err(error.with_help(
        "put it at that path from the project's folder, or at any ending of an absolute path",
    ))
}

fn write_waves(
    (bank, data): (WaveBank, Vec<Vec<u8>>),
    _: &NoSettings,
    file: &mut dyn Write,
) -> Result<()> {
    write_wave_bank(&bank, &data.iter().map(Vec::as_slice).collect::<Vec<_>>(), file)
        .map_err(unwritable)
}
