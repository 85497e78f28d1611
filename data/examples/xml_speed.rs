//! Measures XML both ways on one core: `cargo run --release -p cna-data --example xml_speed`

use cna_formats::{Dictionary, Items, Rectangle, Type, Value, Vector3};

/// The result of `work`, and the processor seconds of its quickest run of three.
fn quickest<T>(work: impl Fn() -> T) -> (T, f64) {
    let time = |_| {
        let start = cpu_time::ProcessTime::now();
        (work(), start.elapsed().as_secs_f64())
    };
    (0..3)
        .map(time)
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .expect("it ran")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let tiles = (0..15_000_000)
        .map(|_| fastrand::i32(0..300))
        .collect::<Vec<_>>();
    let points = (0..1_500_000)
        .map(|_| Vector3::new(fastrand::f32(), fastrand::f32() * 100.0, -fastrand::f32()));
    let lines = (0..1_000_000).map(|index| format!("Line {index} of the story & its end").into());
    let sprites = (0..500_000).map(|index| {
        (
            format!("sprite{index}").into(),
            Rectangle::new(index, 8, 16, 32).into(),
        )
    });
    let values = [
        Value::array(tiles),
        Value::list(points.collect::<Vec<_>>()),
        Value::list(Items::Values(Type::String, lines.collect())),
        Dictionary {
            key: Type::String,
            value: Type::Rectangle,
            entries: sprites.collect(),
        }
        .into(),
    ];
    for value in values {
        let (text, writing) = quickest(|| cna_data::write(&value, &[]));
        let text = text?;
        let (document, reading) = quickest(|| cna_data::parse(&text));
        assert!(document?.root == value);
        let size = text.len() as f64 / 1e6;
        println!(
            "{size:.0} MB, read {:.0} MB/s, written {:.0} MB/s: {}",
            size / reading,
            size / writing,
            value.type_name()
        );
    }
    Ok(())
}
