//! Effects as assets of a project.

use std::io::Write;
use std::sync::Mutex;

use cna_formats::{Effect, Value};
use cna_fx::pipeline::{EXTENSIONS, EffectImporter, EffectProcessor, INCLUDE_EXTENSIONS};
use cna_pipeline::{
    Compiler, Diagnostic, Event, Kind, NoSettings, Options, Project, Result, Session, Utf8Path,
};
use cna_testkit::write_file;

const MAIN: &str = "#include \"..\\Shared\\COMMON.fxh\"\n#include <empty.fxh>\nfloat4 f() : COLOR { return Tint; }\ntechnique { pass { PixelShader = compile ps_2_0 f(); } }";

fn write(value: Value, _: &NoSettings, out: &mut dyn Write) -> Result<()> {
    Ok(out.write_all(&Effect::try_from(value).unwrap().bytecode)?)
}

/// Gives the default of `Tint` in the output, and the diagnostics.
fn build(root: &Utf8Path) -> (f32, Vec<Diagnostic>) {
    let kind =
        Kind::new("effect", EffectProcessor, "fxb", write).importer(EXTENSIONS, EffectImporter);
    let compiler = Compiler::new("test").kind(kind).dependencies(INCLUDE_EXTENSIONS);
    let diagnostics = Mutex::new(Vec::new());
    let report = |event: Event| diagnostics.lock().unwrap().extend_from_slice(event.diagnostics());
    Session::new(&compiler, Project::folder(root), Options::default())
        .unwrap()
        .build(&report)
        .unwrap();
    let effect =
        cna_formats::effect::read(&std::fs::read(root.join("bin/Effects/main.fxb")).unwrap())
            .unwrap();
    let cna_formats::effect::ParameterValue::Numbers(words) = &effect.parameters[0].value else {
        panic!("{effect:?}")
    };
    (f32::from_bits(words[0]), diagnostics.into_inner().unwrap())
}

#[test]
fn includes_are_found_as_people_write_and_save_them_and_are_tracked() {
    let folder = tempfile::tempdir().unwrap();
    let root = Utf8Path::from_path(folder.path()).unwrap();
    write_file(
        root.join("Effects/main.fx"),
        Vec::from_iter(format!("\u{feff}{MAIN}").encode_utf16().flat_map(u16::to_le_bytes)),
    );
    write_file(root.join("Effects/empty.fxh"), "");
    write_file(
        root.join("shared/Common.fxh"),
        "\u{feff}#pragma once\r\n#include \"common.fxh\"\r\n#include \"inner.fxh\"",
    );
    write_file(root.join("shared/inner.fxh"), b"// \xA9 2010\r\nfloat4 Tint = 2; // no newline");
    assert_eq!(build(root), (2.0, Vec::new()));

    write_file(root.join("shared/inner.fxh"), "float4 Tint = 3;");
    assert_eq!(build(root), (3.0, Vec::new()));

    write_file(root.join("shared/inner.fxh"), "/* one\ntwo */\nfloat4 Tint = oops;");
    let (kept, diagnostics) = build(root);
    let place = diagnostics[0].location().unwrap();
    assert_eq!(
        (kept, diagnostics[0].file(), place.line, &place.excerpt[place.highlight.clone()]),
        (3.0, Some("shared/inner.fxh"), 3, "oops")
    );
}
