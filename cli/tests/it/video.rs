//! Videos and songs, built and rendered.

use cna_formats::{Value, Video, VideoSoundtrackType};
use cna_testkit::{Picture, corpus};

use crate::studio::*;

fn ffmpeg(studio: &Studio, arguments: &str) {
    cna_testkit::ffmpeg(|it| it.current_dir(studio.path("")).args(arguments.split(' ')));
}

fn video(studio: &Studio, name: &str) -> Video {
    let Value::Video(video) = studio.asset(name) else { panic!("{name} is no video") };
    *video
}

#[test]
fn every_target_gets_the_file_that_it_plays_and_the_true_shape() {
    let studio = Studio::new();
    for name in ["sample.ogv", "wmv2_wma.wmv", "audio_tail.mkv"] {
        studio.write(name, std::fs::read(corpus(&format!("video/{name}"))).unwrap());
    }
    ffmpeg(&studio, "-f lavfi -i testsrc=s=65x33:r=30000/1001:d=1 flat.mp4");
    ffmpeg(&studio, "-i flat.mp4 -c copy -metadata:s:v rotate=90 turned.mp4");
    std::fs::rename(studio.path("turned.mp4"), studio.source("-y turned%d.mp4")).unwrap();

    for (target, extension, size) in
        [("xna", "wmv", [34, 66]), ("monogame", "mp4", [34, 66]), ("fna", "ogv", [33, 65])]
    {
        studio.build(&["--target", target, "--set", "soundtrack=dialog"]);
        let turned = video(&studio, "-y turned%d");
        assert_eq!(turned.file, format!("-y turned%d.{extension}"));
        assert_eq!(([turned.width, turned.height], turned.duration_ms), (size, 1001), "{target}");
        assert_eq!(turned.frames_per_second, 30000.0 / 1001.0);
        assert_eq!(turned.soundtrack, VideoSoundtrackType::Dialog);
        assert_eq!(video(&studio, "audio_tail").duration_ms, 3000);

        let built = contents(&studio.output(""));
        studio.build(&["--target", target, "--set", "soundtrack=dialog", "--rebuild"]);
        for name in studio.outputs() {
            assert!(built[&name] == std::fs::read(studio.output(&name)).unwrap(), "{name} differs");
        }
    }
    let sample = video(&studio, "sample");
    assert_eq!((sample.width, sample.height, sample.duration_ms), (496, 502, 1023));
}

#[test]
fn a_recording_cut_short_gives_a_warning_and_the_length_that_is_left() {
    let studio = Studio::new();
    ffmpeg(&studio, "-f lavfi -i testsrc2=s=64x48:d=4 -c:v ffv1 -live 1 whole.mkv");
    let whole = std::fs::read(studio.path("whole.mkv")).unwrap();
    studio.write("cut.mkv", &whole[..whole.len() / 2]);
    assert_eq!(studio.build(&[]).codes(), ["video-damaged"]);
    assert!((1500..2500).contains(&video(&studio, "cut").duration_ms));
}

#[test]
fn only_theora_builds_without_ffmpeg() {
    let (studio, theora) = (Studio::new(), std::fs::read(corpus("video/sample.ogv")).unwrap());
    studio.write("a.ogv", &theora);
    studio.write("b.mkv", std::fs::read(corpus("video/audio_tail.mkv")).unwrap());
    studio.write("c.ogv", &theora[..theora.len() / 2]);
    studio.write("d.mp4", "#EXTM3U\na.ogv\n");
    let run = Run::of(studio.command(&["build"]).env("PATH", ""));
    run.assert(1, &["needs-ffmpeg", "video-damaged", "video-unknown"]);
    assert!(std::fs::read(studio.output("a.ogv")).unwrap() == theora);
}

#[test]
fn render_gives_the_frame_at_a_time_in_its_own_colors() {
    let studio = Studio::new();
    let halves = "color=red:s=32x32:d=0.4[a];color=0x20c040:s=32x32:d=0.4[b];[a][b]concat";
    ffmpeg(
        &studio,
        &format!(
            "-f lavfi -i {halves},scale=out_color_matrix=bt709,format=yuv420p -colorspace bt709 a.mp4"
        ),
    );
    for (time, renderer, color) in [
        ("0.39", "software", [255, 0, 0]),
        ("0.4", "gpu", [0x20, 0xc0, 0x40]),
        ("9", "software", [0x20, 0xc0, 0x40]),
    ] {
        studio
            .run(&["render", "a.mp4", "--time", time, "--renderer", renderer, "-o", "a.png"])
            .succeeded();
        let pixel = Picture::open(&studio.path("a.png")).pixels[0];
        assert!(worst_difference(&pixel[..3], &color) <= 4, "{pixel:?} at {time}");
    }
}

#[test]
fn render_gives_a_song_as_ffmpeg_decodes_it() {
    let studio = Studio::new();
    ffmpeg(&studio, "-f lavfi -i sine=r=32000:d=1 -ac 2 song.ogg");
    ffmpeg(&studio, "-i song.ogg -f s16le theirs.raw");
    studio.run(&["render", "song.ogg", "-o", "ours.wav"]).succeeded();
    ffmpeg(&studio, "-i ours.wav -f s16le ours.raw");
    let [ours, theirs] = ["ours.raw", "theirs.raw"].map(|name| {
        let bytes = std::fs::read(studio.path(name)).unwrap();
        bytes.as_chunks().0.iter().map(|it| i16::from_le_bytes(*it)).collect::<Vec<_>>()
    });
    assert_eq!(ours.len(), 2 * 32000);
    assert!(ours.iter().zip(theirs).all(|(a, b)| a.abs_diff(b) <= 1));
}

#[test]
#[ignore = "needs FNA"]
fn fna_plays_a_converted_video_to_its_end_in_its_own_colors() {
    let studio = Studio::new();
    let picture = "color=0x20c040:s=100x58:d=1,scale=out_color_matrix=bt601,format=yuv420p";
    let sound = "-f lavfi -i sine=d=1 -ac 6";
    ffmpeg(&studio, &format!("-f lavfi -i {picture} {sound} -colorspace smpte170m clip.mp4"));
    studio.write("clip.mp4", std::fs::read(studio.path("clip.mp4")).unwrap());
    studio.build(&[]);
    let source = cna_testkit::repository().join("cli/tests/it/Video.cs");
    let mut fna = cna_testkit::fna_program(&source, &studio.path(""));
    let output = fna.arg(studio.output("")).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("Stopped"), "{output:?}");
    let last = printed.lines().rev().find_map(|it| it.strip_prefix("frame 100 58 ")).unwrap();
    let color: Vec<u8> = last.split(' ').map(|it| it.parse::<u8>().unwrap()).collect();
    assert!(worst_difference(&color, &[0x20, 0xc0, 0x40]) <= 4, "{color:?}");
}

#[test]
fn projects_of_mgcb_and_xna_build_videos() {
    let studio = Studio::new();
    studio.write("a.wmv", std::fs::read(corpus("video/wmv2_wma.wmv")).unwrap());
    ffmpeg(&studio, "-f lavfi -i testsrc=s=32x16:d=0.2 Content/b.mp4");
    ffmpeg(&studio, "-f lavfi -i testsrc=s=32x16:d=0.2 Content/c.ogv");
    studio.write(
        "a.mgcb",
        "/platform:DesktopGL\n/importer:H264Importer\n/processor:VideoProcessor\n/build:b.mp4\n\
         /importer:VideoImporter\n/build:c.ogv;Intro",
    );
    studio.build(&["Content/a.mgcb"]);
    assert_eq!(studio.outputs(), ["Intro.mp4", "Intro.xnb", "b.mp4", "b.xnb"]);
    assert_eq!((&*video(&studio, "Intro").file, video(&studio, "b").width), ("Intro.mp4", 32));

    studio.write(
        "a.contentproj",
        r#"<Project><ItemGroup><Compile Include="a.wmv">
             <Importer>WmvImporter</Importer><Processor>VideoProcessor</Processor>
             <ProcessorParameters_VideoSoundtrackType>Dialog</ProcessorParameters_VideoSoundtrackType>
           </Compile></ItemGroup></Project>"#,
    );
    studio.build(&["Content/a.contentproj", "--target", "xna"]);
    let built = video(&studio, "a");
    assert_eq!((&*built.file, built.soundtrack), ("a.wmv", VideoSoundtrackType::Dialog));
}

/// A song that FNA cannot decode stops at once.
#[test]
#[ignore = "needs CNA_FNA and CNA_FNA_RUN"]
fn fna_plays_a_converted_song_to_its_end() {
    let studio = Studio::new();
    ffmpeg(&studio, "-f lavfi -i sine=d=3 -ac 2 Content/tune.flac");
    studio.build(&[]);
    let source = cna_testkit::repository().join("cli/tests/it/Song.cs");
    let mut fna = cna_testkit::fna_program(&source, &studio.path(""));
    let played = Run::of(fna.arg(studio.output("")).arg("tune")).succeeded();
    let milliseconds: u32 = played.stdout.lines().last().unwrap().parse().unwrap();
    assert!(milliseconds > 2500, "{played:?}");
}
