use cna_audio::{Cue, CueState, StopOptions};

use crate::studio::{MS, Stage, assert_near, runs};

/// A cue that plays `one` for 0 to 10 and `two` for 5 to 20, with these transitions.
fn stage(wave_keys: &str, second_wave: &str, transitions: &str) -> (Stage, Cue) {
    let bank = format!("sounds = [
        {{ name = 'one', tracks = [{{ play = {{ wave = 'a', loops = 'forever' }}, events = [{{ at = 25, marker = 1, repeat = 'forever', every = 20 }}] }}] }},
        {{ name = 'two', tracks = [{{ play = {{ wave = '{second_wave}', loops = 'forever' }}, events = [{{ at = 2, marker = 7 }}, {{ at = 5, marker = 1, repeat = 3, every = 5 }}] }}] }},
    ]
    cues = [{{ name = 'music', variable = 'mood', sounds = [{{ name = 'one', range = [0, 10] }}, {{ name = 'two', range = [5, 20] }}], transitions = [{transitions}] }}]");
    let stage =
        Stage::with_waves(wave_keys, "variables = [{ name = 'mood', global = true }]", &bank);
    let cue = stage.play("music");
    (stage, cue)
}

#[test]
fn the_variable_chooses_the_sound_or_silence() {
    let (mut stage, cue) = stage("", "b", "");
    for (mood, level) in
        [(0.0, 0.125), (7.0, 0.125), (15.0, 0.25), (7.0, 0.25), (50.0, 0.0), (1.0, 0.125)]
    {
        stage.set("mood", mood);
        assert_eq!((stage.level(), cue.state()), (level, CueState::Playing), "{mood}");
    }
    cue.stop(StopOptions::AsAuthored);
    assert_eq!((stage.level(), cue.state()), (0.0, CueState::Stopped));
}

#[test]
fn a_transition_leaves_when_it_should() {
    for (transition, expected) in [
        ("leave = 'end-of-loop'", &[(1, 7), (2, 33)][..]),
        ("leave = 'end-of-sound'", &[(1, 7), (2, 33)]),
        ("leave = 'first-marker'", &[(1, 12), (2, 28)]),
        ("leave = 'random-marker', leave-markers = [1, 1]", &[(1, 12), (2, 28)]),
        ("leave = 'first-marker', leave-markers = [2, 9]", &[(2, 40)]),
        ("leave = 'end-of-loop', through = 'c'", &[(1, 7), (3, 10), (2, 23)]),
    ] {
        let (mut stage, _cue) = stage("", "b", &format!("{{ from = 'one', {transition} }}"));
        stage.hear(33);
        stage.set("mood", 15.0);
        assert_eq!(
            runs(&stage.hear(40)),
            expected.iter().map(|(level, ms)| (*level, ms * MS)).collect::<Vec<_>>(),
            "{transition}"
        );
    }
}

#[test]
fn a_transition_enters_where_it_should() {
    // The first sound is left at 45 ms, at its second marker.
    for (enter, milliseconds) in [
        ("beginning", 0),
        ("aligned-time", 45),
        ("aligned-marker", 10),
        ("first-aligned-marker", 5),
        ("first-marker", 2),
    ] {
        let (mut stage, _cue) = stage(
            "",
            "count",
            &format!("{{ from = 'one', leave = 'first-marker', enter = '{enter}' }}"),
        );
        stage.hear(33);
        stage.set("mood", 15.0);
        let frame = match milliseconds * MS {
            frame @ ..2000 => frame,
            frame => 1000 + frame % 1000,
        };
        assert_eq!(stage.hear(20)[12 * MS][0] * 32768.0, frame as f32 + 1.0, "{enter}");
    }
}

#[test]
fn streamed_sounds_stay_aligned() {
    let (mut stage, _cue) =
        stage("streaming = true", "count", "{ from = 'one', enter = 'aligned-time' }");
    let start = runs(&stage.hear(100))[0].1;
    stage.set("mood", 15.0);
    let output = stage.hear(100);
    for (frame, sample) in output.iter().enumerate().skip(40 * MS) {
        assert_eq!(sample[0] * 32768.0, (1001 + (100 * MS + frame - start) % 1000) as f32);
    }
    assert_eq!(output[40 * MS - 1][0], 0.125);
}

#[test]
fn transitions_crossfade_there_back_and_out() {
    let (mut stage, cue) = stage("", "c", "{ fade = { in = 100, out = 100 } }");
    assert_near(stage.hear(200)[50 * MS][0], 0.0625, 1e-4);
    stage.set("mood", 15.0);
    let mut output = stage.hear(50);
    assert_near(output[50 * MS - 1][0], 0.25, 1e-3);
    stage.set("mood", 0.0);
    output.extend(stage.hear(150));
    cue.stop(StopOptions::AsAuthored);
    output.extend(stage.hear(150));
    assert!(output.windows(2).all(|pair| (pair[0][0] - pair[1][0]).abs() < 1e-3));
    assert_near(output[250 * MS][0], 0.0625, 1e-4);
    assert_eq!(cue.state(), CueState::Stopped);
}
