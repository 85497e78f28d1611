//! Collections that are large enough to be written in runs.

use cna_formats::{Header, Items, Type, Value, Xnb};

/// Writes a list of strings with some other values among them, on one thread and on several, which
/// must agree.
fn write(others: &[(usize, Value)]) -> Result<Vec<u8>, String> {
    let mut values: Vec<Value> = (0..40_000).map(|n| n.to_string().into()).collect();
    for (index, value) in others {
        values[*index] = value.clone();
    }
    let list = Value::list(Items::Values(Type::Object, values));
    let xnb = Xnb::new(Header::default(), list);
    let [one, several] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let file = pool.unwrap().install(|| cna_writers::xnb::to_vec(&xnb));
        file.map_err(|error| error.to_string())
    });
    assert!(one == several);
    one
}

#[test]
fn readers_that_are_first_needed_late_keep_their_order() {
    let numbers = Value::array(vec![7; 5_000]);
    let nested = Value::list(Items::Values(Type::String, vec!["a".into(); 20_000]));
    write(&[
        (0, numbers.clone()),
        (9_000, 1.5_f32.into()),
        (13_000, numbers),
        (20_000, nested),
        (30_000, true.into()),
        (39_999, 1.5_f32.into()),
    ])
    .unwrap();
}

#[test]
fn the_first_fault_is_the_one_given() {
    let [first, second] = [(9_000, '🎮'.into()), (30_000, '🎲'.into())];
    let alone = write(std::slice::from_ref(&first)).unwrap_err();
    assert_ne!(write(std::slice::from_ref(&second)).unwrap_err(), alone);
    assert_eq!(write(&[first, second]).unwrap_err(), alone);
}
