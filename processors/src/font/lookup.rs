//! Finds the font file that a description names.

use std::cmp::Reverse;

use cna_importers::font::{FONT_FILE_EXTENSIONS, Face, FontDescription, Style, faces};
use cna_pipeline::{Context, Diagnostic, Result, Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::FontSettings;

/// Free fonts whose characters are exactly as wide as those of a font that comes with Windows.
const METRIC_TWINS: [(&[&str], &[&str]); 7] = [
    (&["Arial", "Helvetica"], &["Liberation Sans", "Arimo"]),
    (&["Arial Narrow"], &["Liberation Sans Narrow"]),
    (&["Times New Roman", "Times"], &["Liberation Serif", "Tinos"]),
    (&["Courier New", "Courier"], &["Liberation Mono", "Cousine"]),
    (&["Calibri"], &["Carlito"]),
    (&["Cambria"], &["Caladea"]),
    (&["Georgia"], &["Gelasio"]),
];

/// The weights that a variable font's name may end in, from 100 to 900.
const WEIGHTS: [&str; 9] =
    ["Thin", "ExtraLight", "Light", "Regular", "Medium", "SemiBold", "Bold", "ExtraBold", "Black"];

/// The face to draw with.
pub struct Choice {
    pub path: Utf8PathBuf,
    pub face: Face,
    /// The style asked for, by `<Style>` or in the name. The face may lack part of it.
    pub style: Style,
    /// What to set a variable font's weight to.
    pub weight: u16,
}

/// Looks in the project, then among the system's fonts, then for a metric twin.
pub fn find(
    description: &FontDescription,
    settings: &FontSettings,
    context: &mut Context,
) -> Result<Choice> {
    let (written, span) = &description.name;
    let substitute = readings(written, description.style).find_map(|(name, style)| {
        let (_, substitute) = settings.substitute_fonts.iter().find(|(key, _)| same(key, name))?;
        Some((substitute.as_str(), style))
    });
    let is_substitute = substitute.is_some();
    let (name, style) = substitute.unwrap_or((written, description.style));

    let mut folders = vec![context.source_folder()];
    folders.extend(settings.font_folders.iter().map(Utf8PathBuf::from));
    let (project, named_file) = project_fonts(&folders, name, context)?;
    if let Some(path) = named_file {
        let font = project.0.iter().find(|font| font.path == path).ok_or_else(|| {
            Diagnostic::error("font-damaged", format!("{path} is not a TrueType or OpenType font"))
                .at(span)
        })?;
        return Ok(project.sibling(font, style));
    }
    if let Some(choice) = project.by_name(name, style) {
        return Ok(choice);
    }

    let system_folders = if settings.system_fonts { system_folders(context) } else { Vec::new() };
    let system = system_fonts(&system_folders, context)?;
    if let Some(choice) = system.by_name(name, style) {
        return Ok(choice);
    }

    let mut twins = readings(name, style)
        .flat_map(|(name, style)| twins(name).map(move |twin| (twin, style)))
        .peekable();
    let first_twin = twins.peek().map(|&(twin, _)| twin);
    for (twin, style) in twins {
        if let Some(choice) = project.by_name(twin, style).or_else(|| system.by_name(twin, style)) {
            let message =
                format!("`{name}` is not installed, so {twin} is used, which has the same metrics");
            let help = format!(
                "put the font's file beside this one, or agree with `substitute-fonts = {{ {name:?} = {twin:?} }}`"
            );
            context
                .report(Diagnostic::warning("font-substituted", message).at(span).with_help(help));
            return Ok(choice);
        }
    }

    let role =
        if is_substitute { format!(", the substitute for `{written}`") } else { String::new() };
    let mut error =
        Diagnostic::error("font-not-found", format!("cannot find the font `{name}`{role}"))
            .at(span);
    for folder in folders.iter().chain(&system_folders) {
        let folder = if folder == "" { "the content folder" } else { folder.as_str() };
        error = error.with_note(format!("searched {folder}"));
    }
    for font in project.0.iter().take(8) {
        error = error.with_note(format!(
            "{} is `{}`",
            font.path,
            font.face.families.first().map_or("", String::as_str)
        ));
    }
    if let Some(twin) = first_twin {
        error = error.with_note(format!("{twin} would serve, but is not installed either"));
    }
    Err(error.with_help(format!(
        "put its .ttf or .otf file beside this one, or name another font in content.toml: `substitute-fonts = {{ {written:?} = \"DejaVu Sans\" }}`"
    )))
}

fn twins(name: &str) -> impl Iterator<Item = &'static str> {
    let rows = METRIC_TWINS
        .iter()
        .filter(move |(originals, _)| originals.iter().any(|original| same(original, name)));
    rows.flat_map(|(_, twins)| twins.iter().copied())
}

/// The name as written, then with each style word at its end moved into the style: "Arial Bold"
/// may be Arial in bold.
fn readings(name: &str, style: Style) -> impl Iterator<Item = (&str, Style)> {
    std::iter::successors(Some((name, style)), |&(name, style)| {
        let (family, word) = name.rsplit_once([' ', '-'])?;
        Some((family, style | Style::from_word(word)?))
    })
}

/// Compares names without regard to letter case and word breaks.
fn same(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars()
            .filter(|c| !c.is_whitespace() && !matches!(c, '-' | '_'))
            .flat_map(char::to_lowercase)
    }
    letters(a).eq(letters(b))
}

struct Font {
    path: Utf8PathBuf,
    face: Face,
}

struct Fonts(Vec<Font>);

impl Fonts {
    fn by_name(&self, name: &str, style: Style) -> Option<Choice> {
        readings(name, style).find_map(|(name, style)| {
            let has = |names: &[String]| names.iter().any(|other| same(other, name));
            let is_file = |path: &Utf8Path| {
                [path.file_stem(), path.file_name()].into_iter().flatten().any(|it| same(it, name))
            };
            let wide = || self.best(style, |font| has(&font.face.wide_families));
            let single = || {
                self.best(Style::default(), |font| has(&font.face.own_names) || is_file(&font.path))
            };
            self.best(style, |font| has(&font.face.families))
                .or_else(wide)
                .map(|font| choose(font, style))
                .or_else(|| single().map(|font| self.sibling(font, style)))
                .or_else(|| self.by_weight(name, style))
        })
    }

    /// A variable font, for a name such as "Inter SemiBold".
    fn by_weight(&self, name: &str, style: Style) -> Option<Choice> {
        let (family, word) = name.rsplit_once([' ', '-'])?;
        let weight = 100 * (1 + WEIGHTS.iter().position(|weight| same(weight, word))? as u16);
        let font = self.best(style, |Font { face, .. }| {
            face.has_weight_axis
                && face.families.iter().chain(&face.wide_families).any(|it| same(it, family))
        })?;
        Some(Choice {
            weight: if style.bold { weight.max(700) } else { weight },
            ..choose(font, style)
        })
    }

    /// `font` itself, unless another of its family has more of `style`.
    fn sibling(&self, font: &Font, style: Style) -> Choice {
        let style = style | font.face.style;
        let is_related =
            |other: &Font| other.face.families.iter().any(|name| font.face.families.contains(name));
        let better = self
            .best(style, is_related)
            .filter(|other| distance(&other.face, style) < distance(&font.face, style));
        choose(better.unwrap_or(font), style)
    }

    /// The nearest to `style`. Ties go to the newest version, whatever order the files are in.
    fn best(&self, style: Style, wanted: impl Fn(&Font) -> bool) -> Option<&Font> {
        self.0.iter().filter(|font| wanted(font)).min_by_key(|Font { face, .. }| {
            (
                distance(face, style),
                face.width.abs_diff(5),
                face.weight.abs_diff(usual_weight(style)),
                Reverse(face.revision),
            )
        })
    }
}

/// Bold and italic can be imitated but not taken away, and bold is imitated better.
fn distance(face: &Face, style: Style) -> [bool; 3] {
    let has = face.style;
    [
        has | style != style,
        style.italic && !has.italic,
        style.bold && !has.bold && !face.has_weight_axis,
    ]
}

fn choose(font: &Font, style: Style) -> Choice {
    Choice { path: font.path.clone(), face: font.face.clone(), style, weight: usual_weight(style) }
}

fn usual_weight(style: Style) -> u16 {
    if style.bold { 700 } else { 400 }
}

fn font_files(below: &str) -> String {
    format!("{below}*.{{{}}}", FONT_FILE_EXTENSIONS.join(","))
}

/// The fonts in `folders`, and the file that `name` is a path to, if it is one.
fn project_fonts(
    folders: &[Utf8PathBuf],
    name: &str,
    context: &mut Context,
) -> Result<(Fonts, Option<Utf8PathBuf>)> {
    let has_extension =
        FONT_FILE_EXTENSIONS.iter().any(|known| cna_pipeline::paths::has_extension(name, known));
    let file_names: Vec<String> = match has_extension {
        true => vec![name.to_owned()],
        false => {
            FONT_FILE_EXTENSIONS.iter().map(|extension| format!("{name}.{extension}")).collect()
        }
    };
    let mut named_file = None;
    for folder in folders.iter().map(|folder| folder.as_str()).chain([""]) {
        for file_name in &file_names {
            if named_file.is_none() {
                named_file = context.find(folder, file_name)?;
            }
        }
    }
    let mut paths: Vec<_> = named_file.iter().cloned().collect();
    for folder in folders {
        paths.extend(
            context
                .list(folder, &font_files(""))?
                .into_iter()
                .filter(|path| Some(path) != named_file.as_ref()),
        );
    }
    let mut fonts = Vec::new();
    for path in paths {
        let faces = faces(&context.depend_on(&path)?);
        fonts.extend(faces.into_iter().map(|face| Font { path: path.clone(), face }));
    }
    Ok((Fonts(fonts), named_file))
}

/// The list of files is an input, and so is the one that is chosen. The others are not: hashing
/// them all would take seconds, to notice only a font that changes its name but not its path.
fn system_fonts(folders: &[Utf8PathBuf], context: &mut Context) -> Result<Fonts> {
    let mut paths = Vec::new();
    for folder in folders {
        paths.extend(context.list(folder, &font_files("**/"))?);
    }
    let files: Vec<_> = paths.into_iter().map(|path| (context.peek(&path), path)).collect();
    let fonts = files.par_iter().flat_map_iter(|(file, path)| {
        faces(file).into_iter().map(|face| Font { path: path.clone(), face })
    });
    Ok(Fonts(fonts.collect()))
}

fn system_folders(context: &mut Context) -> Vec<Utf8PathBuf> {
    let mut below =
        |variable: &str, folder: &str| Some(format!("{}/{folder}", context.variable(variable)?));
    let mut folders = Vec::new();
    if cfg!(windows) {
        folders.extend(
            [below("LOCALAPPDATA", "Microsoft/Windows/Fonts"), below("WINDIR", "Fonts")]
                .into_iter()
                .flatten(),
        );
    } else if cfg!(target_os = "macos") {
        folders.extend(below("HOME", "Library/Fonts"));
        folders.extend(["/Library/Fonts", "/System/Library/Fonts"].map(String::from));
    } else {
        folders.extend(
            below("XDG_DATA_HOME", "fonts").or_else(|| below("HOME", ".local/share/fonts")),
        );
        folders.extend(below("HOME", ".fonts"));
        let shared =
            context.variable("XDG_DATA_DIRS").unwrap_or_default() + ":/usr/local/share:/usr/share";
        folders.extend(
            shared
                .split(':')
                .filter(|folder| !folder.is_empty())
                .map(|folder| format!("{}/fonts", folder.trim_end_matches('/'))),
        );
    }
    let mut unique = Vec::new();
    for folder in folders.into_iter().map(Utf8PathBuf::from) {
        if folder.is_absolute() && !unique.contains(&folder) {
            unique.push(folder);
        }
    }
    unique
}
