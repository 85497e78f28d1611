//! `render` and `view` of assets that have a picture.

use cna_testkit::{Display, Picture, copy_folder, corpus, eventually, repository};

use crate::studio::{Run, Studio, png};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn paint(color: &str) -> String {
    format!(
        "float Time; float4 Main() : COLOR {{ return {color}; }} technique One {{ pass {{ PixelShader = compile ps_2_0 Main(); }} }}"
    )
}

fn render(studio: &Studio, file: &str, options: &[&str]) -> Picture {
    let output = studio.path("pictures/out.png");
    studio.run(&[&["render", file, "-o", output.to_str().unwrap()], options].concat()).succeeded();
    Picture::open(&output)
}

#[test]
fn a_texture_renders_as_its_source() {
    let studio = Studio::new();
    studio.write("content.toml", "[[rule]]\nmatch = \"Art/*\"\nmipmaps = true\n");
    studio.write("Art/a.png", "");
    let source = Picture { width: 2, pixels: vec![RED, BLUE, [255, 0, 255, 102], [0; 4]] };
    source.save(&studio.source("Art/a.png"));
    assert_eq!(render(&studio, "Content/Art/a.png", &[]), source);
    assert_eq!(render(&studio, "Content/Art/a.png", &["--level", "1"]).pixels.len(), 1);
    assert!(!studio.output("").exists(), "a source is built elsewhere");
    studio.build(&[]);
    assert_eq!(render(&studio, "Content/bin/Art/a.xnb", &["--renderer", "gpu"]), source);
    assert_eq!(render(&studio, "Content/bin/Art/a.xnb", &["--size", "8x4"]).count(RED), 4);
}

#[test]
fn every_kind_renders_alike_on_both_renderers() {
    let studio = Studio::new();
    copy_folder(&repository().join("testdata/Content"), &studio.source(""));
    let others = [
        "textures/formats/dds/LobbyCube.dds",
        "textures/formats/dds/smallnoise3d.dds",
        "xnb/xna/reach-graphics-demo/tank.xnb",
    ];
    let others = others.map(|it| corpus(it).to_str().unwrap().to_owned());
    let own =
        ["Content/Fonts/Hud.spritefont", "Content/Shaders/Sepia.fx", "Content/Models/Island.obj"];
    for file in own.into_iter().chain(others.iter().map(String::as_str)) {
        let [software, gpu] =
            ["software", "gpu"].map(|it| render(&studio, file, &["--renderer", it]));
        let (drawn, apart) = (software.drawn(), software.pixels_apart(&gpu, 8));
        assert!(drawn > 1000 && apart < drawn / 100, "{file}: {apart} of {drawn}");
    }
}

#[test]
fn an_effect_is_given_the_time() {
    let studio = Studio::new();
    studio.write("a.fx", paint("float4(Time / 5, 0, 0, 1)"));
    assert_eq!(render(&studio, "Content/a.fx", &["--time", "2"]).at(9, 9), [102, 0, 0, 255]);
}

#[test]
fn what_cannot_be_rendered_is_named_and_nothing_is_written() {
    let studio = Studio::new();
    studio.write("bad.fx", paint("nonsense"));
    studio.write("good.fx", paint("1"));
    studio.write("cut.xnb", "XNBw\x05");
    studio.write("a.xml", "<XnaContent><Asset Type=\"int\">1</Asset></XnaContent>");
    for (arguments, status, words) in [
        (["render", "Content/bad.fx", "-o", "out.png"], 1, "nonsense"),
        (["render", "Content/cut.xnb", "-o", "out.png"], 1, "cut.xnb"),
        (["render", "Content/none.xnb", "-o", "out.png"], 1, "none.xnb"),
        (["render", "Content/a.xml", "-o", "out.png"], 1, "has no picture or sound"),
        (["render", "Content", "-o", "out.png"], 1, "is a folder"),
        (["render", "Content/good.fx", "-o", "out.wav"], 2, "-o out.png"),
        (["render", "Content/good.fx", "-o", "Content/good.fx"], 2, "is the file to render"),
        (
            ["view", "Content/good.fx", "--renderer", "software"],
            1,
            "`cna-content render` needs no display",
        ),
    ] {
        Run::of(studio.command(&arguments).env_clear()).assert(status, &[words]);
    }
    assert!(!studio.path("out.png").exists() && !studio.path("out.wav").exists());
}

#[test]
fn the_viewer_follows_a_texture_and_shows_its_alpha() {
    let (studio, display) = (Studio::new(), Display::new(960, 640));
    studio.write("content.toml", "mipmaps = true");
    let save = |color| Picture { width: 4, pixels: vec![color; 16] }.save(&studio.source("a.png"));
    save(RED);
    let mut viewer =
        display.open(&mut studio.command(&["view", "Content/a.png"]), "4x4 Color, 3 levels");
    // Levels of 16, 4 and 1 texels, at 928 / 7 pixels a texel.
    display
        .await_picture("three red levels", |it| it.count(RED).abs_diff(21 * 928 * 928 / 49) < 3000);
    save([0, 0, 255, 102]);
    display
        .await_picture("blue over the checkerboard", |it| it.count([72, 72, 174, 255]) > 100_000);
    display.xdotool("key a");
    display.await_picture("the alpha", |it| it.count([102, 102, 102, 255]) > 300_000);
    display.xdotool("key Escape");
    assert!(eventually("the exit", || viewer.0.try_wait().unwrap()).success());
}

#[test]
fn the_viewer_outlives_a_broken_shader() {
    let (studio, display) = (Studio::new(), Display::new(960, 640));
    studio.write("a.fx", paint("float4(1, 0, 0, 1)"));
    let _viewer = display
        .open(&mut studio.command(&["view", "Content/a.fx", "--renderer", "gpu"]), "technique One");
    display.await_picture("red", |it| it.at(400, 300) == RED);
    studio.write("a.fx", paint("nonsense"));
    display.await_title("error: .*nonsense");
    assert_eq!(display.screenshot().at(400, 300), RED);
    studio.write("a.fx", paint("float4(0, 0, 1, 1)"));
    display.await_picture("blue", |it| it.at(400, 300) == BLUE);
    display.await_title("technique One");
}

#[test]
fn the_viewer_plays_a_models_clips_and_turns_it() {
    let (studio, display) = (Studio::new(), Display::new(960, 640));
    let robot = repository().join("testdata/Content/Models/Robot.glb");
    let _viewer =
        display.open(&mut studio.command(&["view", robot.to_str().unwrap()]), "clip Idle");
    let first = display.await_picture("the robot", |it| it.drawn() > 20_000);
    display.await_picture("it to move", |it| it.pixels_apart(&first, 8) > 500);
    display.xdotool("key Right key space");
    display.await_title("clip Walk");
    // The face glows blue, and cannot be seen from behind.
    let face = |it: &Picture| it.pixels.iter().filter(|it| it[2] > 200 && it[0] < 150).count();
    display.await_picture("the face", |it| face(it) > 100);
    display.xdotool("mousemove 600 300 sleep 0.1 mousedown 1 sleep 0.1 mousemove 250 300");
    display.await_picture("its back", |it| face(it) == 0 && it.drawn() > 20_000);
}

#[test]
fn the_viewer_draws_a_song_and_leaves_no_folder_when_it_is_stopped() {
    let (studio, display) = (Studio::new(), Display::new(960, 640));
    let song = repository().join("testdata/Content/Music/Evening.ogg");
    let mut command = studio.command(&["view", song.to_str().unwrap(), "--renderer", "software"]);
    let mut viewer = display.open(command.env("TMPDIR", studio.source("")), "Space plays");
    display.await_picture("the waveform", |it| it.count([120, 200, 255, 255]) > 10_000);
    let left = || std::fs::read_dir(studio.source("")).unwrap().count();
    assert_eq!(left(), 1);
    Run::of(std::process::Command::new("sh").args(["-c", &format!("kill {}", viewer.0.id())]))
        .succeeded();
    eventually("the exit", || viewer.0.try_wait().unwrap());
    assert_eq!(left(), 0);
}

#[test]
fn a_source_renders_as_its_mgcb_builds_it() {
    let studio = Studio::new();
    studio.write("Art/a.png", png(1, 1, |_, _| [255, 0, 255, 255]));
    assert_eq!(render(&studio, "Content/Art/a.png", &[]).pixels, [[0; 4]]);
    studio.write(
        "Game.mgcb",
        "/processorParam:ColorKeyEnabled=False\n/build:art\\A.png\n/build:gone.png",
    );
    assert_eq!(render(&studio, "Content/Art/a.png", &[]).pixels, [[255, 0, 255, 255]]);
}

#[test]
fn a_model_without_a_project_finds_its_maps_and_says_when_nothing_shows() {
    let studio = Studio::new();
    copy_folder(&repository().join("testdata/Content"), &studio.source(""));
    studio.delete("content.toml");
    assert!(render(&studio, "Content/Models/Pyramid.obj", &[]).drawn() > 0);
    studio.write("empty.x", "xof 0303txt 0032 Frame Empty {}");
    studio.run(&["render", "Content/empty.x", "-o", "a.png"]).assert(0, &["nothing-visible"]);
    studio.write("Textures/Ground.png", "8BPS");
    studio.run(&["build", "Content"]).assert(1, &["needs-failed-asset", "Pyramid.obj"]);
}
