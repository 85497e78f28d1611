//! The command line of `mgfxc`, MonoGame's effect compiler: one source to one bare effect.

use std::fmt::Write;

use cna_formats::Target;
use cna_fx::pipeline::{self as fx, EffectSettings, Replacement};
use cna_fx::{Includes, SourceFile};
use cna_pipeline::paths::{self, has_extension};
use cna_pipeline::{Diagnostic, FileFinder, Result, Utf8Path, Utf8PathBuf};

use crate::report::Console;

pub(crate) const HELP: &str = "\
Usage: cna-content mgfxc SOURCE.fx [OUTPUT] [/Profile:OpenGL] [/Debug] [/Defines:A;B=2]

OUTPUT is SOURCE.mgfxo in the working directory by default. If it ends in .h, it is a C header.
The word mgfxc may be left out when SOURCE.fx comes first.";

/// The words that are meant for mgfxc, if any are: after `mgfxc`, or from an effect's name on.
pub(crate) fn words(all: &[String]) -> Option<&[String]> {
    let first = all.first()?;
    let is_effect = has_extension(first, "fx") && !cna_projects::is_mgcb_switch(first);
    if first == "mgfxc" { Some(&all[1..]) } else { is_effect.then_some(all) }
}

/// What is asked for.
pub(crate) struct Job {
    source: Utf8PathBuf,
    output: Utf8PathBuf,
    settings: EffectSettings,
}

impl Job {
    /// `None` asks for help.
    pub fn parse(words: &[String]) -> Result<Option<Self>> {
        let usage = |message: String| {
            Diagnostic::error("usage", message).with_help(HELP.lines().next().unwrap_or(HELP))
        };
        let mut settings = EffectSettings { target: Target::MonoGame, ..EffectSettings::default() };
        let mut files = Vec::<Utf8PathBuf>::new();
        for word in words {
            // A word that starts with a slash and is no switch is an absolute path.
            let switch = word.strip_prefix(['/', '-']).unwrap_or_default().trim_start_matches('-');
            let (name, value) = switch.split_once([':', '=']).unwrap_or((switch, ""));
            match name.to_lowercase().as_str() {
                "help" | "h" | "?" => return Ok(None),
                "debug" => settings.optimize = false,
                "defines" => {
                    let defines = cna_projects::defines(value);
                    settings.defines.extend(
                        defines.map(|(name, text)| (name.into(), Replacement::Text(text.into()))),
                    );
                }
                "profile" if value.eq_ignore_ascii_case("OpenGL") => {}
                "profile" => return Err(fx::needs_other_bytecode(value)),
                _ if word.starts_with('-') => {
                    return Err(usage(format!("`{word}` is not a switch of mgfxc")));
                }
                _ => files.push(word.into()),
            }
        }
        let (source, output) = match &files[..] {
            [source] => {
                (source, format!("{}.mgfxo", source.file_stem().unwrap_or_default()).into())
            }
            [source, output] => (source, output.clone()),
            _ => {
                return Err(usage(format!(
                    "expected a source and an output, found {} paths",
                    files.len()
                )));
            }
        };
        if has_extension(&output, "fx") || has_extension(&output, "fxh") {
            return Err(usage(format!("the output `{output}` would replace a source")));
        }
        Ok(Some(Self { source: source.clone(), output, settings }))
    }

    pub fn run(&self, console: &Console) -> Result<()> {
        let mut disk = Disk::default();
        let source = load(&self.source)?;
        let (bytes, remarks) = self.settings.compile(&source, &mut disk)?;
        remarks.iter().for_each(|it| console.diagnostic(it));
        disk.opened.iter().for_each(|path| console.status(&format!("Dependency: {path}")));
        let bytes = match has_extension(&self.output, "h") {
            true => header(self.output.file_stem().unwrap_or_default(), &bytes).into(),
            false => bytes,
        };
        let partial = format!("{}.{}.tmp", self.output, std::process::id());
        let written =
            std::fs::write(&partial, bytes).and_then(|()| std::fs::rename(&partial, &self.output));
        written.map_err(|error| {
            let _ = std::fs::remove_file(&partial);
            Diagnostic::io("write", &self.output, &error)
        })?;
        console.status(&format!("Compiled '{}' to '{}'.", self.source, self.output));
        Ok(())
    }
}

fn load(path: &Utf8Path) -> Result<SourceFile> {
    fx::decode(path, &std::fs::read(path).map_err(|error| Diagnostic::io("read", path, &error))?)
}

/// Finds includes as a build does, in any letter case.
#[derive(Default)]
struct Disk {
    opened: Vec<Utf8PathBuf>,
}

impl Includes for Disk {
    fn open(&mut self, name: &str, from: &str) -> std::result::Result<Option<SourceFile>, String> {
        let folder = Utf8Path::new(from).parent().unwrap_or("".into());
        let Some(found) = FileFinder::new(folder).find("".into(), name) else { return Ok(None) };
        // One file must have one path, however it is reached.
        let path = folder.join(found.path);
        let path = paths::canonical(&path).unwrap_or(path);
        let file = load(&path).map_err(|error| error.message().to_owned())?;
        if !self.opened.contains(&path) {
            self.opened.push(path);
        }
        Ok(Some(file))
    }
}

/// The bytes as a C array, named after the file.
fn header(stem: &str, bytes: &[u8]) -> String {
    let name: String =
        stem.chars().map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).collect();
    let name =
        if name.starts_with(|it: char| it.is_ascii_digit()) { format!("_{name}") } else { name };
    let guard = format!("{}_H", name.to_uppercase());
    let mut text =
        format!("#ifndef {guard}\n#define {guard}\n\nstatic const unsigned char {name}[] = {{");
    for (at, byte) in bytes.iter().enumerate() {
        let _ = write!(text, "{}{byte:#04x},", if at % 16 == 0 { "\n    " } else { " " });
    }
    text + "\n};\n\n#endif\n"
}
