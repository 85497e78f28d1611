//! The build graph, with parts of the tests' own: scripts that include files and ask for assets.

use std::io::Write;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use cna_pipeline::*;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
struct Shout {
    shout: bool,
}

impl Settings for Shout {}

/// Runs one command a line, and copies any other line.
struct Script;

static LARGE_NOW: AtomicUsize = AtomicUsize::new(0);

fn expand(text: &Text, context: &mut Context) -> Result<String> {
    let mut result = String::new();
    for line in text.lines() {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["include", reference] => {
                let found = context.find(text.path().parent().unwrap(), reference)?;
                let path = found.ok_or_else(|| Diagnostic::error("no-include", reference))?;
                result += &expand(&context.read_text(path)?, context)?;
            }
            ["list", pattern] => {
                result += &format!("{:?}", context.list(context.source_folder(), pattern)?)
            }
            ["ask", name, source, shout] => {
                context.request_asset(name, source, "script", [("shout", (shout == "loud").into())])
            }
            ["side", path] => context.side_file(path, |out| Ok(out.write_all(b"side")?))?,
            ["large"] => {
                context.reserve(600);
                result += &(LARGE_NOW.fetch_add(1, Ordering::SeqCst) + 1).to_string();
                std::thread::sleep(std::time::Duration::from_millis(5));
                LARGE_NOW.fetch_sub(1, Ordering::SeqCst);
            }
            ["panic"] => panic!("on purpose"),
            _ => result += line,
        }
    }
    Ok(result)
}

impl Importer for Script {
    type Settings = NoSettings;
    type Output = String;
    const RECOGNISE: Option<fn(&str) -> bool> = Some(|head| !head.starts_with("foreign"));

    fn import(&self, source: Source, _: &NoSettings, context: &mut Context) -> Result<String> {
        expand(&source.into_text()?, context)
    }
}

fn write(text: String, settings: &Shout, out: &mut dyn Write) -> Result<()> {
    Ok(out.write_all(if settings.shout { text.to_uppercase() } else { text }.as_bytes())?)
}

struct Folder {
    root: tempfile::TempDir,
    version: &'static str,
    options: Options,
}

impl Folder {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder =
            Self { root: tempfile::tempdir().unwrap(), version: "1", options: Options::default() };
        files.iter().for_each(|(path, text)| folder.write(path, text));
        folder
    }

    fn write(&self, path: &str, text: &str) {
        cna_testkit::write_file(self.root.path().join(path), text);
    }

    fn output(&self, path: &str) -> Option<String> {
        std::fs::read_to_string(self.root.path().join("bin").join(path)).ok()
    }

    /// What a build did, sorted: each output with why it was built, or with its error's code.
    fn build(&self) -> Vec<String> {
        let script = Kind::new("script", PassThrough::new(), "out", write)
            .importer(&["script"], Script)
            .companion("note");
        let note = Kind::new("note", PassThrough::new(), "out", write).importer(&["note"], Script);
        let compiler = Compiler::new(self.version)
            .kind(script)
            .kind(note)
            .dependencies(&["inc"])
            .copied(&["txt", "script"]);
        let project = Project::folder(Utf8Path::from_path(self.root.path()).unwrap());
        let log = Mutex::new(Vec::new());
        let report = |event: Event<'_>| {
            log.lock().unwrap().extend(match event {
                Event::Built { output, reason, .. } => Some(format!("{output}: {reason}")),
                Event::Failed { output, diagnostics, .. } => {
                    Some(format!("{output}! {}", diagnostics[0].code()))
                }
                Event::Diagnostic(diagnostic) => Some(format!("! {}", diagnostic.code())),
                Event::Removed(output) => Some(format!("{output} removed")),
                _ => None,
            });
        };
        Session::new(&compiler, project, self.options.clone()).unwrap().build(&report).unwrap();
        let mut log = log.into_inner().unwrap();
        log.sort();
        log
    }
}

#[test]
fn a_nested_include_rebuilds_exactly_its_dependants() {
    let folder = Folder::new(&[
        ("a.script", "include LIB\\One.inc"),
        ("b.script", "b"),
        ("lib/one.inc", "include ../two.inc"),
        ("two.inc", "2"),
    ]);
    assert_eq!(folder.build().len(), 2);
    folder.write("two.inc", "two");
    assert_eq!(folder.build(), ["a.out: two.inc changed"]);
    assert_eq!(folder.output("a.out").unwrap(), "two");
}

#[test]
fn failed_lookups_and_listings_are_dependencies() {
    let folder = Folder::new(&[("a.script", "include x.inc"), ("b.script", "list parts/*.inc")]);
    assert_eq!(folder.build(), ["a.out! no-include", "b.out: not built before"]);
    folder.write("X.inc", "x");
    folder.write("parts/other.bin", "");
    assert_eq!(folder.build(), ["a.out: x.inc appeared or went"]);
    folder.write("parts/1.inc", "");
    assert_eq!(folder.build(), ["b.out: other files match parts/*.inc"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_reference_that_could_mean_two_files_is_an_error() {
    let folder = Folder::new(&[("a.script", "include x.inc"), ("X.inc", "1"), ("x.INC", "2")]);
    assert_eq!(folder.build(), ["a.out! ambiguous-path"]);
    folder.write("x.inc", "exact");
    folder.build();
    assert_eq!(folder.output("a.out").unwrap(), "exact");
}

#[test]
fn an_asset_that_many_ask_for_is_built_once_and_stays_while_any_asks() {
    let ask = "ask shared_0 shared.script loud";
    let folder = Folder::new(&[("a.script", ask), ("b.script", ask), ("shared.script", "text")]);
    assert_eq!(folder.build().len(), 4);
    assert_eq!(
        (folder.output("shared.out").unwrap(), folder.output("shared_0.out").unwrap()),
        ("text".into(), "TEXT".into())
    );
    assert!(folder.build().is_empty());
    folder.write("a.script", "");
    assert_eq!(folder.build(), ["a.out: a.script changed"]);
    folder.write("b.script", "panic");
    assert_eq!(folder.build(), ["b.out! internal"]);
    folder.write("b.script", "");
    assert_eq!(folder.build(), ["b.out: b.script changed", "shared_0.out removed"]);
}

#[test]
fn requests_that_disagree_clash_and_circles_end() {
    let folder = Folder::new(&[
        ("a.script", "ask x x.inc loud"),
        ("b.script", "ask x x.inc soft\nask a x.inc soft"),
        ("x.inc", ""),
    ]);
    assert_eq!(
        folder.build(),
        [
            "! name-clash",
            "! needs-failed-asset",
            "a.out: not built before",
            "b.out: not built before",
            "x.out! name-clash"
        ]
    );
    let folder = Folder::new(&[
        ("a.script", "ask x x.inc soft"),
        ("x.inc", "ask x x.inc soft\nask a a.script soft"),
    ]);
    assert_eq!(folder.build(), ["a.out: not built before", "x.out: not built before"]);
}

#[test]
fn side_files_come_and_go_with_their_asset_and_stay_in_their_place() {
    let folder = Folder::new(&[("a.script", "side one.side"), ("taken.txt", "mine")]);
    folder.build();
    folder.write("a.script", "side two.side");
    folder.build();
    assert_eq!((folder.output("one.side"), folder.output("two.side")), (None, Some("side".into())));
    for (script, error) in
        [("side ../out.side", "a.out! bad-asset-name"), ("side Taken.txt", "a.out! name-clash")]
    {
        folder.write("a.script", script);
        assert_eq!(folder.build(), [error]);
    }
    std::fs::remove_file(folder.root.path().join("a.script")).unwrap();
    assert_eq!(folder.build(), ["a.out removed", "two.side removed"]);
}

#[test]
fn a_companion_gives_way_and_an_unrecognised_file_is_copied() {
    let folder =
        Folder::new(&[("a.note", "note"), ("a.script", "script"), ("b.script", "foreign")]);
    assert_eq!(folder.build(), ["a.out: not built before", "b.script: not built before"]);
    assert_eq!(folder.output("a.out").unwrap(), "script");
}

#[test]
fn another_version_rebuilds_what_it_compiled() {
    let mut folder = Folder::new(&[("a.script", "a"), ("b.txt", "b")]);
    folder.build();
    folder.version = "2";
    assert_eq!(folder.build(), ["a.out: another version of the compiler built it"]);
}

#[test]
fn large_assets_take_turns() {
    let mut folder = Folder::new(&[]);
    (0..16).for_each(|index| folder.write(&format!("{index}.script"), "large"));
    folder.options =
        Options { jobs: NonZeroUsize::new(8), memory: Some(1000), ..Options::default() };
    folder.build();
    (0..16).for_each(|index| assert_eq!(folder.output(&format!("{index}.out")).unwrap(), "1"));
}

#[cfg(windows)]
#[test]
fn an_output_that_a_game_holds_open_stays_until_it_lets_go() {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_READ: u32 = 1;
    let folder = Folder::new(&[("a.script", "old")]);
    folder.build();
    let path = folder.root.path().join("bin/a.out");
    let held = std::fs::File::options().read(true).share_mode(FILE_SHARE_READ).open(path).unwrap();
    folder.write("a.script", "new");
    assert_eq!(folder.build(), ["a.out! io"]);
    assert_eq!(folder.output("a.out").unwrap(), "old");
    drop(held);
    folder.build();
    assert_eq!(folder.output("a.out").unwrap(), "new");
}
