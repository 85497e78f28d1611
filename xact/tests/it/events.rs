//! Events, curves, categories and the states of a cue.

use cna_audio::*;
use cna_testkit::signal::{decibels, frequency, length, rms};
use glam::Vec3;

use crate::studio::{MS, Stage, assert_near, runs};

#[test]
fn events_fall_on_exact_frames() {
    let mut stage = Stage::new(
        "",
        r#"sounds = [{ name = "x", tracks = [
        { events = [{ at = 7, play = "a" }] },
        { events = [{ at = 33, play = "level" }, { at = 51, stop = { immediate = true } }] },
        { events = [{ at = 60, play = { wave = "c", loops = "forever" } }, { at = 85, stop = { cue = true, immediate = true } }] },
        { events = [{ at = 3, marker = 9, repeat = 2, every = 20 }, { at = 90, marker = 1 }] },
    ] }]"#,
    );
    stage.frames(100);
    let cue = stage.play("x");
    assert_eq!(
        runs(&stage.hear(100)),
        [(0, 7), (1, 10), (0, 16), (4, 18), (0, 9), (3, 25), (0, 15)]
            .map(|(level, ms)| (level, ms * MS))
    );
    assert_eq!(cue.state(), CueState::Stopped);
    let markers = stage.banks.engine().update().into_iter().map(|it| match it {
        Notification::Marker { cue, value, frame } => (cue, value, frame as usize),
        other => panic!("{other:?}"),
    });
    assert!(markers.eq([3, 23, 43].map(|ms| ("x".to_owned(), 9, 100 + ms * MS))));
}

#[test]
fn a_random_offset_stays_in_its_range() {
    let mut stage = Stage::new(
        "",
        "sounds = [{ name = 'x', tracks = [{ events = [{ at = 10, random-offset = 20, play = 'a' }] }] }]",
    );
    let mut start = |_| {
        stage.banks.play_cue("x").unwrap();
        runs(&stage.hear(50))[0].1
    };
    let starts: Vec<_> = (0..40).map(&mut start).collect();
    assert!(
        (10 * MS..13 * MS).contains(starts.iter().min().unwrap())
            && (27 * MS..=30 * MS).contains(starts.iter().max().unwrap())
    );
}

#[test]
fn ramps_and_repeated_steps_shape_volume_and_pitch() {
    let mut stage = Stage::new(
        "",
        r#"sounds = [
        { name = "ramp", tracks = [{ play = "level", events = [{ at = 100, volume = { from = 0, to = -20, over = 200 } }] }] },
        { name = "eased", tracks = [{ play = "level", events = [{ volume = { from = -40, to = 0, bend = -40, over = 400 } }] }] },
        { name = "steps", tracks = [{ play = "level", events = [{ at = 100, volume = { to = -6, add = true }, repeat = 1, every = 100 }] }] },
        { name = "glide", tracks = [{ play = "tone", events = [{ pitch = { from = 0, to = -1200, over = 200 } }] }] },
        { name = "random", tracks = [{ play = "tone", events = [{ pitch = { random = [600, 700] } }] }] },
    ]"#,
    );
    let mut heard = |cue| (stage.play(cue), stage.hear(400)).1;
    for (cue, expected) in [
        ("ramp", [0.0, -5.0, -15.0, -20.0]),
        ("eased", [-30.6, -15.6, -5.6, -0.6]),
        ("steps", [0.0, -6.0, -12.0, -12.0]),
    ] {
        let output = heard(cue);
        (0..4).for_each(|part| {
            assert_near(decibels(output[(50 + 100 * part) * MS][0] * 2.0), expected[part], 0.1)
        });
    }
    let glide = heard("glide");
    assert_near(frequency(&glide[80 * MS..120 * MS]), 707.0, 10.0);
    assert_near(frequency(&glide[210 * MS..]), 500.0, 0.1);
    assert!((1414.0..1499.0).contains(&frequency(&heard("random"))));
}

#[test]
fn a_cue_passes_through_its_states_once_and_pauses_in_place() {
    let mut stage = Stage::new("", "");
    let cue = stage.banks.cue("count").unwrap();
    assert_eq!((cue.state(), stage.level()), (CueState::Prepared, 0.0));
    cue.play().unwrap();
    stage.frames(10);
    cue.pause();
    assert_eq!((cue.state(), cue.is_paused(), stage.level()), (CueState::Playing, true, 0.0));
    cue.resume();
    let rest = stage.frames(4000);
    assert_eq!((rest[0][0] * 32768.0, length(&rest), cue.state()), (11.0, 2990, CueState::Stopped));
    assert!(matches!(cue.play(), Err(AudioError::AlreadyPlayed(_))));
    assert!(matches!(stage.banks.cue("Count"), Err(AudioError::NotFound { .. })));
    drop(stage.play("level"));
    assert_eq!((stage.level(), stage.device.voice_count()), (0.0, 0));
}

#[test]
fn a_stop_as_authored_plays_the_fade_or_the_release() {
    let settings = "curves = [
        { name = 'attack', variable = 'AttackTime', sets = 'volume', points = [[0, -20], [100, 0]] },
        { name = 'release', variable = 'ReleaseTime', sets = 'volume', points = [[0, 0], [200, -40]] },
    ]";
    let bank = "sounds = [{ name = 'shaped', curves = ['attack'], tracks = [{ play = 'level', curves = ['release'] }] }]
    cues = ['level', 'shaped',
        { name = 'linear', sound = 'level', limit.fade = { out = 200 } },
        { name = 'power', sound = 'level', limit.fade = { out = 200, curve = 'equal-power' } },
        { name = 'log', sound = 'level', limit.fade = { out = 200, curve = 'logarithmic' } },
    ]";
    let mut stage = Stage::new(settings, bank);
    for (name, halfway) in [("shaped", -20.0), ("linear", -6.02), ("power", -3.01), ("log", -30.0)]
    {
        let cue = stage.play(name);
        assert_near(
            decibels(stage.hear(150)[50 * MS][0] * 2.0),
            if name == "shaped" { -10.0 } else { 0.0 },
            0.05,
        );
        assert_near(cue.variable("AttackTime").unwrap(), 150.0, 0.01);
        cue.stop(StopOptions::AsAuthored);
        assert_eq!(cue.state(), CueState::Stopping);
        let tail = stage.hear(300);
        assert_near(decibels(tail[100 * MS][0] * 2.0), halfway, 0.05);
        assert_eq!((length(&tail), cue.state()), (200 * MS, CueState::Stopped), "{name}");
    }
    for (name, options) in [("linear", StopOptions::Immediate), ("level", StopOptions::AsAuthored)]
    {
        let cue = stage.play(name);
        stage.level();
        cue.stop(options);
        assert_eq!((cue.state(), length(&stage.hear(20))), (CueState::Stopped, 0));
    }
}

#[test]
fn nested_categories_multiply_and_are_controlled_together() {
    let settings = "categories = [{ name = 'World', volume = -12 }, { name = 'Steps', parent = 'World', volume = -12 }, { name = 'Hidden', private = true }]";
    let mut stage = Stage::new(settings, "sounds = [{ name = 'level', category = 'Steps' }]");
    let category = |stage: &Stage, name| stage.banks.engine().category(name);
    let (cue, world) = (stage.play("level"), category(&stage, "World").unwrap());
    assert_near(stage.level(), 0.5 / 16.0, 1e-6);
    world.set_volume(0.5);
    category(&stage, "Steps").unwrap().set_volume(4.0);
    category(&stage, "Music").unwrap().stop(StopOptions::Immediate);
    assert_near(stage.level(), 1.0 / 16.0, 1e-6);
    category(&stage, "Global").unwrap().pause();
    assert_eq!((stage.level(), cue.is_paused()), (0.0, true));
    world.resume();
    assert!(stage.level() > 0.0 && category(&stage, "Hidden").is_err());
    world.stop(StopOptions::AsAuthored);
    assert_eq!((stage.level(), cue.state()), (0.0, CueState::Stopped));
}

#[test]
fn curves_follow_their_variables_on_sounds_and_tracks() {
    let settings = "variables = [{ name = 'g', global = true }, { name = 'own' }]
    curves = [
        { name = 'quiet', variable = 'g', sets = 'volume', points = [[0, 0], [50, -20]] },
        { name = 'high', variable = 'own', sets = 'pitch', points = [[0, 0], [100, 1200]] },
        { name = 'cutoff', variable = 'g', sets = 'filter-frequency', points = [[0, 250], [100, 1000]] },
        { name = 'peak', variable = 'own', sets = 'filter-q', points = [[0, 1], [100, 2]] },
        { name = 'crowd', variable = 'NumCueInstances', sets = 'volume', points = [[1, 0], [2, -20]] },
    ]";
    let bank = "sounds = [
        { name = 'tone', curves = ['high'] },
        { name = 'level', curves = ['crowd'] },
        { name = 'layers', tracks = [{ play = 'level', curves = ['quiet'] }, { play = 'level' }] },
        { name = 'filtered', tracks = [{ play = 'tone', curves = ['cutoff', 'peak'], filter = { frequency = 8000 } }] },
    ]";
    let mut stage = Stage::new(settings, bank);
    let cue = stage.play("tone");
    cue.set_variable("own", 1e9).unwrap();
    assert_near(frequency(&stage.hear(100)), 2000.0, 0.5);
    assert!(cue.set_variable("g", 0.0).is_err() && cue.set_variable("AttackTime", 0.0).is_err());
    drop(cue);

    let cue = stage.play("filtered");
    let gain = |stage: &mut Stage| decibels(rms(&stage.hear(100)[50 * MS..])[0]) + 9.03;
    assert_near(gain(&mut stage), -23.8, 0.5);
    stage.set("g", 100.0);
    cue.set_variable("own", 100.0).unwrap();
    assert_near(gain(&mut stage), 6.0, 0.2);
    drop(cue);

    let cue = stage.play("layers");
    assert_near(stage.level(), 0.55, 1e-5);
    drop(cue);
    let cues = [stage.play("level"), stage.play("level")];
    assert_eq!(cues[0].variable("NumCueInstances").unwrap(), 2.0);
    assert_near(stage.level(), 0.1, 1e-5);
}

#[test]
fn curves_set_the_send_and_the_reverb() {
    let settings = "variables = [{ name = 'send' }, { name = 'hall', global = true }]
    curves = [
        { name = 'send', variable = 'send', sets = 'reverb-send', points = [[0, 0], [20, -20], [100, -96]] },
        { name = 'hall', variable = 'hall', sets = 'decay-time', points = [[0, 0.2], [100, 3]] },
    ]
    reverb = { decay-time = 1 }";
    let tail = |send, hall| {
        let mut stage =
            Stage::new(settings, "sounds = [{ name = 'a', reverb = true, curves = ['send'] }]");
        let cue = stage.banks.cue("a").unwrap();
        cue.set_variable("send", send).unwrap();
        stage.set("hall", hall);
        cue.play().unwrap();
        rms(&stage.hear(400)[200 * MS..])[0]
    };
    assert_near(decibels(tail(20.0, 100.0) / tail(0.0, 100.0)), -20.0, 0.01);
    assert!(tail(100.0, 100.0) == 0.0 && tail(0.0, 0.0) < tail(0.0, 100.0) / 100.0);
}

#[test]
fn a_position_pans_and_sets_the_built_in_variables() {
    let settings = "curves = [
        { name = 'far', variable = 'Distance', sets = 'volume', points = [[0, 0], [100, -40]] },
        { name = 'doppler', variable = 'DopplerPitchScalar', sets = 'pitch', points = [[1, 0], [2, 1200]] },
    ]";
    let bank = "sounds = [{ name = 'tone', curves = ['far', 'doppler'] }, { name = 'level', play.position.angle = 315 }]";
    let mut stage = Stage::new(settings, bank);
    let cue = stage.banks.cue("tone").unwrap();
    let emitter = AudioEmitter {
        position: Vec3::NEG_X * 50.0,
        velocity: Vec3::X * 171.75,
        ..Default::default()
    };
    cue.apply_3d(&AudioListener::default(), &emitter);
    cue.play().unwrap();
    let output = stage.hear(100);
    assert_near(decibels(rms(&output)[0]), -29.03, 0.05);
    assert!(rms(&output)[1] < 1e-5 && (frequency(&output) - 2000.0).abs() < 0.5);
    assert_near(cue.variable("OrientationAngle").unwrap(), 90.0, 0.01);
    drop(cue);
    let [left, right] = (stage.play("level"), stage.hear(1)).1[0];
    assert!((left - 0.375).abs() + (right - 0.125).abs() < 1e-5);
}
