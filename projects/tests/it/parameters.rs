//! Importers, processors and parameters, as kinds and settings.

use cna_formats::Target;
use serde_json::{Value, json};

use crate::folder::{Folder, code_and_line, items, mgcb, table};

fn translated(lines: &str) -> Value {
    let imported = mgcb(lines).unwrap();
    let item = &items(&imported)[0];
    assert_eq!(item.refusal, None);
    json!([item.kind, table(&item.settings)])
}

#[test]
fn parameters_become_settings() {
    for (lines, expected) in [
        (
            "/p:TextureProcessor|/P:ColorKeyColor={R:1 G:2 B:3 A:4}|/P:GenerateMipmaps=True|\
             /P:PremultiplyAlpha=false|/P:ResizeToPowerOfTwo=True|/P:MakeSquare=True|\
             /P:TextureFormat=Compressed|/b:a.png",
            json!(["texture", {
                "color-key": [1, 2, 3, 4], "mipmaps": true, "premultiply": false,
                "power-of-two": true, "square": true, "format": "dxt",
            }]),
        ),
        (
            "/p:MGTextureProcessor|/P:ColorKeyEnabled=False|/P:ColorKeyColor=1, 2, 3, 4|/b:a.png",
            json!(["texture", { "color-key": false }]),
        ),
        (
            "/p:PassThroughProcessor|/b:a.png",
            json!(["texture", { "color-key": false, "premultiply": false, "format": "source" }]),
        ),
        (
            "/p:ModelTextureProcessor|/P:GenerateMipmaps=False|/b:a.png",
            json!(["texture", { "format": "dxt", "mipmaps": false }]),
        ),
        (
            "/p:FontTextureProcessor|/P:FirstCharacter= |/P:TextureFormat=Color|/b:a.png",
            json!(["bitmap-font", { "first-character": " ", "font-format": "color" }]),
        ),
        (
            "/i:XmlImporter|/p:FontDescriptionProcessor|/b:a.xml",
            json!(["font", { "font-format": "dxt3" }]),
        ),
        ("/p:SongProcessor|/P:Quality=Medium|/b:a.wav", json!(["song", { "quality": "medium" }])),
        ("/P:TextureFormat=Color|/b:a.DDS", json!(["texture", { "format": "auto" }])),
        (
            "/P:Scale=0.5|/P:RotationX=-90|/P:DefaultEffect=SkinnedEffect|/P:SwapWindingOrder=True|\
             /P:GenerateMipmaps=False|/P:PremultiplyTextureAlpha=False|/b:a.fbx",
            json!(["model", {
                "scale": 0.5, "rotation-x": -90.0, "default-effect": "skinned", "swap-winding": true,
                "texture-mipmaps": false, "texture-premultiply": false, "texture-format": "dxt",
                "texture-color-key": [0, 0, 0, 0], "texture-number": 0, "fbx-like": "mgcb",
            }]),
        ),
        ("/p:PassThroughProcessor|/b:a.xml", json!(["data", {}])),
    ] {
        assert_eq!(translated(lines), expected, "{lines}");
    }
}

#[test]
fn compressed_falls_to_color_on_phones_with_one_note() {
    let imported = mgcb("/t:Android|/b:a.spritefont|/P:TextureFormat=Compressed|/b:b.png").unwrap();
    let settings: Vec<_> = items(&imported).iter().map(|it| table(&it.settings)).collect();
    let expected = [json!({ "font-format": "color" }), json!({ "format": "color" })];
    assert_eq!(settings, expected);
    let codes: Vec<_> = imported.project.diagnostics.iter().map(|it| it.code()).collect();
    assert_eq!(codes, ["mobile-compression"]);
}

#[test]
fn an_unknown_parameter_is_one_warning() {
    let imported = mgcb("/b:a.png|/P:Mipmaps=True|/b:b.png|/b:c.png").unwrap();
    let warnings: Vec<_> = imported.project.diagnostics.iter().map(code_and_line).collect();
    assert_eq!(warnings, [("unknown-parameter", 2)]);
}

#[test]
fn what_cannot_be_built_fails_alone_and_by_name() {
    for (line, name, expected) in [
        ("/i:TiledMapImporter", "TiledMapImporter", ("custom-part", 3)),
        ("/p:AtlasProcessor", "AtlasProcessor", ("custom-part", 3)),
        ("/P:TextureFormat=PvrCompressed", "PvrCompressed", ("unsupported", 3)),
        ("/P:GenerateMipmaps=Maybe", "GenerateMipmaps", ("bad-value", 2)),
        ("/P:ColorKeyColor=256,0,0,0", "256,0,0,0", ("bad-value", 2)),
    ] {
        let imported = mgcb(&format!("/b:good.png|{line}|/b:bad.png")).unwrap();
        let [good, bad] = items(&imported) else {
            panic!("{line}");
        };
        let refusal = bad.refusal.as_ref().unwrap();
        assert_eq!((&good.refusal, code_and_line(refusal)), (&None, expected));
        assert!(refusal.message().contains(name), "{refusal}");
    }
}

#[test]
fn an_unknown_extension_is_left_to_referenced_assemblies() {
    assert_eq!(translated("/b:a.flac"), json!([null, {}]));
    let imported = mgcb("/b:a.tmx|/reference:Tiled.dll").unwrap();
    let refusal = items(&imported)[0].refusal.as_ref().unwrap();
    assert_eq!(code_and_line(refusal), ("custom-part", 1));
}

#[test]
fn an_effects_parameters_become_settings() {
    let folder = Folder::new();
    let lines =
        "/processorParam:Defines=FOG; LIGHTS=3;\n/processorParam:DebugMode=Debug\n/build:a.fx";
    let path = folder.put("a.mgcb", lines).path("a.mgcb");
    let imported = cna_projects::read(&path, Some(Target::Fna)).unwrap();
    let expected = json!({ "defines": { "FOG": "1", "LIGHTS": "3" }, "optimize": false });
    assert_eq!(table(&items(&imported)[0].settings), expected);
}

#[test]
fn effects_are_refused_by_name_where_monogame_lacks_opengl() {
    for (platform, is_built) in
        [("DesktopGL", true), ("Android", true), ("Windows", false), ("DesktopVK", false)]
    {
        let folder = Folder::new();
        let path =
            folder.put("a.mgcb", format!("/platform:{platform}\n/build:a.fx")).path("a.mgcb");
        let imported = cna_projects::read(&path, None).unwrap();
        let refusal =
            items(&imported)[0].refusal.as_ref().map(|it| it.message().contains(platform));
        assert_eq!(refusal, (!is_built).then_some(true));
    }
}
