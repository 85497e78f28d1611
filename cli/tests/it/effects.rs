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
