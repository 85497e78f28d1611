use std::collections::BTreeSet;

use cna_testkit::signal::{decibels, frequency, rms};

use crate::studio::{MS, Stage, assert_near};

/// Which of `a`, `b` and `c` came up, as 1 to 3: on the loops of one cue, and over many plays.
fn choices(order: &str, weights: [u8; 3], count: usize) -> [Vec<usize>; 3] {
    let [a, b, c] = weights;
    let list = format!(
        "[{{ name = 'a', weight = {a} }}, {{ name = 'b', weight = {b} }}, {{ name = 'c', weight = {c} }}], order = '{order}'"
    );
    let bank = format!("sounds = [
        {{ name = 'looped', play = {{ waves = {list}, loops = 'forever', new-wave-on-loop = true }} }},
        {{ name = 'waves', play = {{ waves = {list} }} }},
    ]
    cues = ['looped', 'waves', {{ name = 'sounds', sounds = {list} }}]");
    let mut stage = Stage::new("", &bank);
    let which = |pass: &[[f32; 2]]| {
        assert!(pass.iter().all(|frame| *frame == pass[0]));
        (pass[0][0] * 8.0) as usize
    };
    let looped =
        (stage.play("looped"), stage.hear(10 * count)).1.chunks(10 * MS).map(which).collect();
    let [waves, sounds] = ["waves", "sounds"]
        .map(|cue| (0..count).map(|_| which(&(stage.play(cue), stage.hear(10)).1)).collect());
    [looped, waves, sounds]
}

#[test]
fn ordered_goes_round() {
    choices("ordered", [255; 3], 7)
        .iter()
        .for_each(|heard| assert_eq!(*heard, [1, 2, 3, 1, 2, 3, 1]));
    choices("ordered-from-random", [0, 0, 9], 4)
        .iter()
        .for_each(|heard| assert_eq!(*heard, [3, 1, 2, 3]));
}

#[test]
fn random_follows_the_weights_and_may_repeat() {
    for heard in choices("random", [200, 50, 0], 400) {
        assert_near(heard.iter().filter(|it| **it == 1).count() as f32 / 400.0, 0.8, 0.06);
        assert!(heard.iter().all(|it| [1, 2].contains(it)));
    }
}

#[test]
fn no_repeats_and_shuffle_never_repeat() {
    for (order, is_fair) in [("random-no-repeats", false), ("shuffle", true)] {
        for heard in choices(order, [255; 3], 90) {
            assert!(heard.windows(2).all(|pair| pair[0] != pair[1]));
            assert_eq!(
                heard
                    .chunks(3)
                    .all(|round| round.iter().sum::<usize>() == 6 && round[0] != round[2]),
                is_fair
            );
            assert!(heard.chunks(3).collect::<BTreeSet<_>>().len() >= 6);
        }
    }
}

#[test]
fn the_seed_decides_everything() {
    let heard = |seed| {
        let mut stage =
            Stage::new("", "sounds = [{ name = 'tone', play.pitch.range = [-1200, 1200] }]");
        stage.banks.engine().set_seed(seed);
        (stage.play("tone"), stage.hear(20)).1
    };
    assert!(heard(5) == heard(5) && heard(5) != heard(6));
}

#[test]
fn pitch_volume_and_filter_are_drawn_from_their_ranges() {
    let mut stage = Stage::new("", "sounds = [
        { name = 'pitch', play = { wave = 'tone', pitch.range = [0, 1200] } },
        { name = 'volume', play = { wave = 'tone', volume.range = [-12, 0] } },
        { name = 'frequency', tracks = [{ filter.frequency = 8000, play = { wave = 'tone', frequency.range = [250, 500] } }] },
        { name = 'q', tracks = [{ filter.frequency = 1000, play = { wave = 'tone', q.range = [1, 4] } }] },
    ]");
    let gain: fn(&[[f32; 2]]) -> f32 = |output| decibels(rms(output)[0]) + 9.03;
    for (cue, measure, least, most) in [
        ("pitch", frequency as _, 1000.0, 2000.0),
        ("volume", gain, -12.0, 0.0),
        ("frequency", gain, -23.8, -11.1),
        ("q", gain, 0.0, 12.0),
    ] {
        let values: Vec<_> =
            (0..100).map(|_| measure(&(stage.play(cue), stage.hear(40)).1[20 * MS..])).collect();
        assert_near(values.iter().copied().fold(f32::MAX, f32::min), least, (most - least) / 12.0);
        assert_near(values.iter().copied().fold(f32::MIN, f32::max), most, (most - least) / 12.0);
    }
}

#[test]
fn a_variation_is_kept_drawn_again_or_added_on_each_loop() {
    let mut stage = Stage::new("", "sounds = [
        { name = 'kept', play = { wave = 'c', loops = 3, volume = { range = [-12, 0] } } },
        { name = 'again', play = { wave = 'c', loops = 3, volume = { range = [-12, 0], on-loop = true } } },
        { name = 'added', play = { wave = 'c', loops = 3, volume = { range = [-12, -12], on-loop = true, add = true } } },
    ]");
    let mut passes = |cue| {
        (stage.play(cue), stage.hear(50))
            .1
            .chunks(10 * MS)
            .map(|pass| pass[5][0])
            .collect::<Vec<_>>()
    };
    let distinct =
        |levels: Vec<f32>| levels.iter().map(|it| it.to_bits()).collect::<BTreeSet<_>>().len();
    assert_eq!((distinct(passes("kept")), distinct(passes("again"))), (2, 5));
    passes("added")
        .iter()
        .zip([4.0, 16.0, 64.0, 256.0, f32::MAX])
        .for_each(|(level, part)| assert_near(*level, 0.375 / part, 1e-6));
}
