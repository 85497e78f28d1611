use cna_audio::{Cue, CueState, StopOptions};

use crate::studio::{MS, Stage, assert_near, runs};

fn playing<const N: usize>(cues: &[Cue; N]) -> [bool; N] {
    cues.each_ref().map(|cue| cue.state() == CueState::Playing)
}

#[test]
fn instances_overlap_until_the_limit_fails_one() {
    let mut stage =
        Stage::new("", "cues = ['level', { name = 'two', sound = 'level', limit.max = 2 }]");
    let cues = ["level"; 3].map(|name| stage.play(name));
    assert_eq!(stage.level(), 1.5);
    drop(cues);
    let cues = ["two"; 3].map(|name| stage.play(name));
    assert_eq!((playing(&cues), stage.level()), ([true, true, false], 1.0));
    cues[0].stop(StopOptions::Immediate);
    assert_eq!((stage.play("two"), stage.level()).1, 1.0);
}

#[test]
fn a_category_replaces_by_each_rule() {
    let bank = "sounds = [
        { name = 'old', play = 'level', category = 'Few', priority = 5 },
        { name = 'quiet', play = 'level', category = 'Few', priority = 5, volume = -12 },
        { name = 'humble', play = 'level', category = 'Few', priority = 1, volume = 6 },
    ]";
    for (rule, expected, level) in [
        ("fail", [true, true, true, false], 1.625),
        ("replace-oldest", [false, true, true, true], 1.625),
        ("replace-quietest", [true, false, true, true], 2.0),
        ("replace-lowest-priority", [true, true, false, true], 1.125),
    ] {
        let mut stage = Stage::new(
            &format!(
                "categories = [{{ name = 'Few', limit = {{ max = 3, when-full = '{rule}' }} }}]"
            ),
            bank,
        );
        let cues = ["old", "quiet", "humble", "old"].map(|name| stage.play(name));
        assert_eq!(playing(&cues), expected, "{rule}");
        assert_near(stage.level(), level, 0.01);
    }
}

#[test]
fn the_quietest_is_judged_as_it_sounds_now() {
    let settings = "variables = [{ name = 'v' }]\ncurves = [{ name = 'c', variable = 'v', sets = 'volume', points = [[0, 0], [100, -20]] }]";
    let bank = "sounds = [{ name = 'level', curves = ['c'] }]\ncues = [{ name = 'level', limit = { max = 2, when-full = 'replace-quietest' } }]";
    let mut stage = Stage::new(settings, bank);
    let cues = ["level"; 2].map(|name| stage.play(name));
    cues[1].set_variable("v", 100.0).unwrap();
    stage.level();
    let _third = stage.play("level");
    assert_eq!((playing(&cues), stage.level()), ([true, false], 1.0));
}

#[test]
fn a_queue_plays_in_order_with_no_gap() {
    let settings = "categories = [{ name = 'Default', limit = { max = 1, when-full = 'queue' } }]";
    let mut stage = Stage::new(settings, "");
    let cues = ["c", "a", "level", "b"].map(|name| stage.play(name));
    cues[2].stop(StopOptions::AsAuthored);
    assert_eq!(runs(&stage.hear(40)), [3, 1, 2, 0].map(|level| (level, 10 * MS)));
}

#[test]
fn a_replacement_crossfades() {
    let bank = "cues = [{ name = 'level', limit = { max = 1, when-full = 'replace-oldest', fade = { in = 100, out = 200 } } }]";
    let mut stage = Stage::new("", bank);
    let first = stage.play("level");
    assert_eq!(stage.hear(10)[0][0], 0.5);
    let _second = stage.play("level");
    assert_eq!(first.state(), CueState::Stopping);
    let output = stage.hear(300);
    [(0, 0.5), (50, 0.625), (100, 0.75), (150, 0.625), (250, 0.5)]
        .into_iter()
        .for_each(|(ms, level)| assert_near(output[ms * MS][0], level, 1e-4));
    assert_eq!(first.state(), CueState::Stopped);
}
