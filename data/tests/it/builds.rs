//! The importer in a real build.

use std::io::Write;
use std::sync::Mutex;

use cna_data::XmlImporter;
use cna_formats::Xnb;
use cna_pipeline::*;

use crate::assemblies::GAME;
use crate::document;

const HERO: &str = "schema 1; assembly Game; class Hero { [Optional] byte Lives = 3; }";

struct Folder {
    root: tempfile::TempDir,
    compiler: Compiler,
    settings: Vec<Setting>,
}

fn write(xnb: Xnb, _: &NoSettings, mut out: &mut dyn Write) -> Result<()> {
    cna_writers::xnb::write(&xnb, &mut out).map_err(|error| Diagnostic::error("write", error))
}

impl Folder {
    fn new() -> Self {
        let kind = Kind::new("data", PassThrough::new(), "xnb", write);
        let compiler = Compiler::new("1").kind(kind.importer(&["xml"], XmlImporter::default()));
        Self {
            root: tempfile::tempdir().unwrap(),
            compiler: compiler.copied(&["xml"]).dependencies(&["cnaschema", "png"]),
            settings: Vec::new(),
        }
    }

    fn put(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        cna_testkit::write_file(self.root.path().join("Content").join(path), contents);
        self
    }

    fn output(&self, path: &str) -> Vec<u8> {
        std::fs::read(self.root.path().join("Content/bin").join(path)).unwrap()
    }

    /// How many assets were compiled, and the diagnostics.
    fn build(&self) -> (usize, String) {
        let root = Utf8Path::from_path(self.root.path()).unwrap().join("Content");
        let project = Project { settings: self.settings.clone(), ..Project::folder(&root) };
        let said = Mutex::new(String::new());
        let mut session = Session::new(&self.compiler, project, Options::default()).unwrap();
        let summary = session.build(&|event| {
            for diagnostic in event.diagnostics() {
                *said.lock().unwrap() += &format!("{diagnostic}\n");
            }
        });
        (summary.unwrap().built, said.into_inner().unwrap())
    }
}

#[test]
fn schemas_in_the_project_are_found_and_only_their_users_follow_them() {
    let folder = Folder::new();
    folder.put("hero.xml", document("Hero", "")).put("one.xml", document("int", "1"));
    let (built, said) = folder.build();
    assert_eq!(built, 1);
    assert!(
        said.starts_with("hero.xml:3:1: error[xml-type]: the type `Hero` is not known"),
        "{said}"
    );
    assert!(said.contains("cna-content schema Game.dll"));

    assert_eq!(folder.put("Types/Game.CNASchema", HERO).build(), (1, String::new()));
    assert_eq!(folder.output("hero.xnb").last(), Some(&3));
    assert_eq!(folder.build().0, 0);
    assert_eq!(folder.put("Types/Game.CNASchema", HERO.replace('3', "9")).build().0, 1);
    assert_eq!(folder.output("hero.xnb").last(), Some(&9));

    let said = folder.put("more.cnaschema", HERO).build().1;
    assert!(said.contains("Types/Game.CNASchema describes `Hero` too, and differently"), "{said}");
    let said = folder.put("more.cnaschema", "schema 1;\nclas").build().1;
    assert!(said.starts_with("more.cnaschema:2:1: error[schema-syntax]"), "{said}");
}

#[test]
fn a_setting_names_an_assembly_which_may_come_later() {
    let mut folder = Folder::new();
    folder.settings = vec![Setting::new("schema", r"..\bin\game.dll")];
    folder.put("gold.xml", document("Game.Gold", "<Coins>7</Coins>"));
    assert!(folder.build().1.contains("game.dll is missing; build the game first"));
    let said = folder.put("../bin/Game.dll", &GAME[..2000]).build().1;
    assert!(said.starts_with("../bin/Game.dll: error[bad-assembly]"), "{said}");
    assert_eq!(folder.put("../bin/Game.dll", &*GAME).build(), (1, String::new()));
    assert!(folder.output("gold.xnb").ends_with(&[7, 0, 0, 0]));

    let gold = "schema 1; assembly Game; class Game.Gold { byte Coins; }";
    assert_eq!(folder.put("gold.cnaschema", gold).build(), (1, String::new()));
    assert!(folder.output("gold.xnb").ends_with(&[1, 7]));
}

#[test]
fn a_value_that_is_not_stored_gets_a_warning() {
    let folder = Folder::new();
    folder.put("a.cnaschema", "schema 1; assembly Game; class A { [XmlOnly] int X; }");
    let (built, said) = folder.put("a.xml", document("A", "<X>1</X>")).build();
    assert!(built == 1 && said.contains("warning[xml-unstored]: `A.X` is not stored"), "{said}");
}

#[test]
fn a_reference_keeps_its_spelling_and_warns_while_nothing_has_its_name() {
    let folder = Folder::new();
    let xml = r##"<XnaContent><Asset Type="Microsoft.Xna.Framework.Content.Pipeline.ExternalReference[object]">
        <Reference>#1</Reference></Asset><ExternalReferences>
        <ExternalReference ID="#1">..\ART\Grass [1].xnb</ExternalReference></ExternalReferences></XnaContent>"##;
    let (built, said) = folder.put("Data/a.xml", xml).put("Art/grass 1.png", "").build();
    assert!(
        built == 1 && said.starts_with("Data/a.xml:3:36: warning[missing-reference]"),
        "{said}"
    );
    assert_eq!(folder.put("Art/grass [1].png", "").build(), (1, String::new()));
    assert!(folder.output("Data/a.xnb").ends_with(br"..\ART\Grass [1]"));
    assert_eq!(folder.put("Art/other.png", "").build().0, 0);
}

#[test]
fn ordinary_xml_is_copied() {
    let folder = Folder::new();
    assert_eq!(folder.put("map.xml", "<map/>").build().1, "");
    assert_eq!(folder.output("map.xml"), b"<map/>");
}
