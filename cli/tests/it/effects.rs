//! Effects in a project.

use crate::studio::Studio;
use crate::unpack::rebuild;

const TINT: &str = r#"
#include "..\Shared\Colors.fxh"
sampler Sprite : register(s0);
float4 Shade(float2 uv : TEXCOORD0) : COLOR { return tex2D(Sprite, uv) * Tint; }
technique Draw { pass { PixelShader = compile ps_2_0 Shade(); } }
"#;

fn studio() -> Studio {
    let studio = Studio::new();
    studio.write("Shaders/Tint.fx", TINT);
    studio.write("shared/colors.fxh", "\u{feff}float4 Tint = 0.5;");
    studio
}

#[test]
fn an_include_rebuilds_its_effect_and_has_its_own_lines_in_errors() {
    let studio = studio();
    studio.build(&[]);
    assert_eq!(studio.outputs(), ["Shaders/Tint.xnb"]);
    studio.write("shared/colors.fxh", "float4 Tint = 0.25;");
    assert_eq!(studio.build(&[]).each("built", "reason"), ["shared/colors.fxh changed"]);
    studio.write("shared/colors.fxh", "\nfloat4 Tint = ;");
    studio.try_build(&[]).assert(1, &["Content/shared/colors.fxh:2:", "float4 Tint = ;"]);
}

#[test]
fn an_effect_is_inspected_verified_and_unpacked() {
    let studio = studio();
    studio.build(&["-o", "Game"]);
    studio.run(&["verify", "Game", "--target=xna"]).succeeded();
    assert_eq!(studio.run(&["verify", "Game", "--target=monogame"]).status, 1);
    std::fs::remove_dir_all(studio.source("")).unwrap();
    studio.run(&["unpack", "Game", "-o", "Content"]).succeeded();
    assert_eq!(rebuild(&studio), [""; 0]);
    for file in ["Game/Shaders/Tint.xnb", "Content/Shaders/Tint.fxb"] {
        let text = studio.run(&["inspect", file]).succeeded().stdout;
        assert!(
            ["Tint", "Draw", "ps_2_0", "texld"].iter().all(|word| text.contains(word)),
            "{text}"
        );
    }
}

#[test]
fn a_model_may_be_drawn_with_an_effect_source() {
    let studio = studio();
    studio.write("ship.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    studio.build(&["--set=custom-effect=Shaders/Tint.fx"]);
    assert_eq!(studio.outputs(), ["Shaders/Tint.xnb", "Shaders/Tint_0.xnb", "ship.xnb"]);
    studio.run(&["verify", "Content/bin"]).succeeded();
}

#[test]
fn an_fx_file_that_is_only_included_is_a_dependency() {
    let studio = studio();
    studio.rename("shared/colors.fxh", "shared/colors.fx");
    studio.write("Shaders/Tint.fx", TINT.replace(".fxh", ".fx"));
    for _ in 0..2 {
        assert_eq!(studio.build(&[]).stderr, "");
        assert_eq!(studio.outputs(), ["Shaders/Tint.xnb"]);
    }
    studio.delete("Shaders/Tint.fx");
    studio.try_build(&[]).assert(1, &["colors.fx", "no technique"]);
    studio.write("shared/colors.fx", "#include \"other.fx\"");
    studio.write("shared/other.fx", "#include \"colors.fx\"");
    assert_eq!(studio.try_build(&[]).events("failed").len(), 2);
}

#[test]
fn monogame_gets_mgfx_on_its_opengl_platforms() {
    let studio = studio();
    studio.build(&["--target=monogame", "-o", "Game"]);
    studio.run(&["verify", "Game", "--target=monogame"]).succeeded();
    assert_eq!(studio.run(&["verify", "Game"]).status, 1);
    let inspected = studio.run(&["inspect", "Game/Shaders/Tint.xnb"]);
    inspected.assert(0, &[]);
    assert!(
        ["OpenGL", "Tint", "0.5", "texture2D(ps_s0"].iter().all(|it| inspected.stdout.contains(it))
    );

    studio.write("notes.txt", "copied");
    studio.write("Game.mgcb", "/platform:Windows\n/build:Shaders/Tint.fx\n/copy:notes.txt");
    studio.try_build(&[]).assert(1, &["effects for Windows", "--mgcb"]);
    assert_eq!(studio.outputs(), ["notes.txt"]);
    studio.delete("Game.mgcb");
    studio
        .try_build(&["--target=monogame", "--set=platform=desktopvk"])
        .assert(1, &["effect-format", "DesktopVK"]);
}

#[test]
fn mgfxcs_command_line_makes_what_a_build_does() {
    let studio = studio();
    studio
        .write("shared/colors.fxh", "#if OPENGL && LEVEL == 2 && BARE\nfloat4 Tint = 0.5;\n#endif");
    studio.build(&["--target=monogame", "--set=defines.LEVEL=2", "--set=defines.BARE=1"]);
    let built =
        cna_content::formats::Effect::try_from(studio.asset("Shaders/Tint")).unwrap().bytecode;
    let (source, defines) = (studio.source("Shaders/Tint.fx"), "/Defines:BARE;LEVEL=2");
    let source = source.to_str().unwrap();
    for (words, output) in [
        (&["mgfxc", "/Profile:OpenGL", "Content/Shaders/Tint.fx", defines][..], "Tint.mgfxo"),
        (&[source, "out.bin", defines], "out.bin"),
    ] {
        let run = studio.run(words).succeeded();
        assert!(run.stdout.starts_with("Dependency: ") && run.stdout.contains("colors.fxh"));
        assert!(std::fs::read(studio.path(output)).unwrap() == built);
        studio.run(&["verify", output, "--target=monogame"]).succeeded();
    }
    studio.run(&[source, "1 tint.h", defines]).succeeded();
    let header = std::fs::read_to_string(studio.path("1 tint.h")).unwrap();
    assert!(header.contains("char _1_tint[] = {\n    0x4d, 0x47, 0x46, 0x58, 0x0a,"), "{header}");

    studio.run(&[source, "none.mgfxo"]).assert(1, &["Tint.fx(4,", "`Tint` is not declared"]);
    studio.run(&[source, "none.mgfxo", "/Profile:DirectX_11"]).assert(2, &["DirectX_11"]);
    studio.run(&[source, source]).assert(2, &["would replace a source"]);
    assert!(!studio.path("none.mgfxo").exists());
}

#[test]
#[ignore = "needs CNA_MONOGAME"]
fn a_real_monogame_loads_and_uses_every_kind_of_content() {
    let mut types = std::collections::BTreeSet::new();
    for source in [
        cna_testkit::repository().join("testdata/Content"),
        cna_testkit::corpus("projects/Platformer2D/Platformer2D.mgcb"),
    ] {
        let studio = Studio::new();
        let source = source.to_str().unwrap();
        studio
            .run(&[
                "build",
                source,
                "--target=monogame",
                "-o",
                "Content/bin",
                "--set=substitute-fonts.Pericles=DejaVu Sans",
            ])
            .succeeded();
        let outputs = studio.outputs();
        let assets = outputs.iter().filter_map(|it| it.strip_suffix(".xnb"));
        // The sample's level is of a class that only its game has.
        let assets: Vec<_> = assets.filter(|it| *it != "Levels/Island").collect();
        let script: String = assets.iter().map(|it| format!("load\t{it}\n")).collect();
        for (asset, answer) in
            assets.iter().zip(cna_testkit::monogame_probe(&studio.output(""), &script))
        {
            types.insert(answer.unwrap_or_else(|error| panic!("{asset}: {error}")));
        }
    }
    let kinds = ["Texture2D", "SpriteFont", "SoundEffect", "Song", "Model", "Effect"];
    assert!(kinds.iter().all(|it| types.contains(*it)), "{types:?}");
}

#[test]
fn for_fna_every_pass_and_technique_has_a_name() {
    let studio = Studio::new();
    studio.write("a.fx", "technique { pass Own { } pass { } }");
    for (target, expected) in [("fna", ["Technique 0", "Own", "Pass 1"]), ("xna", ["", "Own", ""])]
    {
        studio.build(&["--target", target]);
        let effect = cna_formats::Effect::try_from(studio.asset("a")).unwrap();
        let technique = &cna_formats::effect::read(&effect.bytecode).unwrap().techniques[0];
        assert_eq!(
            [&technique.name, &technique.passes[0].name, &technique.passes[1].name],
            expected
        );
    }
}

#[test]
fn for_fna_states_that_it_throws_on_are_left_out_or_replaced() {
    use cna_formats::effect::{ParameterValue, StateValue};
    let studio = Studio::new();
    studio.write(
        "a.fx",
        "sampler S = sampler_state { AddressU = Border; BorderColor = 0; MaxLOD = 2; };
         technique T { pass P { FogEnable = false; ZEnable = true; } }",
    );
    assert_eq!(studio.build(&[]).codes(), ["effect-ignored-state"; 3]);
    let effect = cna_formats::Effect::try_from(studio.asset("a")).unwrap();
    let effect = cna_formats::effect::read(&effect.bytecode).unwrap();
    let ParameterValue::Samplers(samplers) = &effect.parameters[0].value else { panic!() };
    let states = samplers[0].iter().chain(&effect.techniques[0].passes[0].states);
    let expected = [("AddressU", 3), ("MaxMipLevel", 2), ("ZEnable", 1)];
    assert_eq!(
        Vec::from_iter(states.map(|it| (it.id.info().unwrap().name, it.value.clone()))),
        expected.map(|(name, word)| (name, StateValue::Numbers(vec![word])))
    );
}
