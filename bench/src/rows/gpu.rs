//! The processor time of many small draws on the GPU renderer, beside FNA on OpenGL.
//!
//! Without a GPU both drivers draw on the processor, lavapipe on threads of its own and llvmpipe
//! partly on the caller's. So one row counts the whole process, and one the calling thread.

use std::time::Duration;

use anyhow::{Result, ensure};
use cna::graphics::*;
use cna::{Color, Matrix, Rectangle, Vector4, vec3};
use cna_fx::{NoIncludes, Options, SourceFile};
use cna_testkit::write_file;
use nix::time::{ClockId, clock_gettime};

use super::Row;
use crate::bench::{Bench, OURS};
use crate::meter::Cost;
use crate::race::Contender;
use crate::table::{Figure, Line};

pub const ROWS: &[Row] = &[
    Row {
        name: "gpu-draws",
        work: "10,000 draws with new parameters: processor time, with the driver's",
        run: |bench| draws(bench, ClockId::CLOCK_PROCESS_CPUTIME_ID),
    },
    Row {
        name: "gpu-draws-thread",
        work: "The same, of the game's thread only",
        run: |bench| draws(bench, ClockId::CLOCK_THREAD_CPUTIME_ID),
    },
];

const DRAWS: u32 = 10_000;
const FRAMES: u32 = 10;
const EFFECT: &str = "float4x4 World; float4 Tint;
    void Place(inout float4 at : POSITION, inout float4 color : COLOR) { at = mul(at, World); }
    float4 Shade(float4 color : COLOR) : COLOR { return color * Tint; }
    technique { pass { VertexShader = compile vs_2_0 Place(); PixelShader = compile ps_2_0 Shade(); } }";

fn draws(bench: &Bench, clock: ClockId) -> Result<Vec<Line>> {
    let Ok(device) = GraphicsDevice::new(RendererKind::Gpu, PresentationParameters::new(256, 256))
    else {
        return Ok(Vec::new());
    };
    let compiled = cna_fx::compile(
        &SourceFile::new("draws.fx", EFFECT),
        &Options::default(),
        &mut NoIncludes,
    )?;
    let binary = cna_writers::effect::to_xna_vec(&compiled.effect)?;
    let effect = Effect::new(&device, &binary)?;
    let corners = [vec3(0.0, 0.0, 0.0), vec3(0.0, 0.02, 0.0), vec3(0.02, 0.0, 0.0)];
    let corners = corners.map(|position| VertexPositionColor { position, color: Color::WHITE });
    device.set_vertex_buffer(&VertexBuffer::with_data(&device, &corners)?)?;
    let frame = move || {
        device.clear(Color::BLACK)?;
        for draw in 0..DRAWS {
            let [x, y] = [draw % 100, draw / 100].map(|it| it as f32 / 50.0 - 1.0);
            effect.set("World", Matrix::from_translation(vec3(x, y, 0.5)))?;
            effect.set("Tint", Vector4::new(x, y, 1.0, 1.0))?;
            effect.apply(&device)?;
            device.draw_primitives(PrimitiveType::TriangleList, 0, 1)?;
        }
        let mut pixel = [[0_u8; 4]];
        device.get_back_buffer_data(Some(Rectangle::new(128, 127, 1, 1)), &mut pixel)?;
        ensure!(pixel[0][2] != 0, "nothing was drawn");
        Ok(())
    };
    frame()?;
    let ours = Contender::measured(OURS, move || {
        let start = clock_gettime(clock)?;
        (0..FRAMES).try_for_each(|_| frame())?;
        Ok(Cost { time: Duration::from(clock_gettime(clock)? - start) / FRAMES, peak: None })
    });
    let mut lines = bench.race(vec![ours, fna(bench, &binary, clock).target(1.0)])?;
    for line in &mut lines {
        line.derive(|seconds| Figure::new(1e6 * seconds / f64::from(DRAWS), " µs a draw"));
    }
    Ok(lines)
}

fn fna(bench: &Bench, effect: &[u8], clock: ClockId) -> Contender {
    let file = bench.path("draws.fxb");
    write_file(&file, effect);
    bench.fna(
        "FnaDraws.cs",
        &[&file, &DRAWS.to_string(), &FRAMES.to_string(), &clock.as_raw().to_string()],
    )
}
