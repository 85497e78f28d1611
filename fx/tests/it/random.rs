//! Seeded random programs give the same results however they are compiled.

use cna_fx::Options;
use fastrand::Rng;

use crate::support::{compare, compile_with, reread};

/// Ends each pass of a loop, since an overflow that a vertex shader selects away still makes a NaN.
const BOUND: &str =
    "a = clamp(a, -4, 4); b = clamp(b, -4, 4); c = clamp(c, -4, 4); d = clamp(d, -4, 4);";

struct Author {
    random: Rng,
    is_pixel: bool,
    loops: usize,
}

impl Author {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    fn expression(&mut self, len: usize, depth: usize) -> String {
        let swizzle: String = (0..len).map(|_| self.pick(&["x", "y", "z", "w"])).collect();
        let swizzle = if self.random.bool() { &"xyzw"[..len] } else { &swizzle };
        if depth == 0 {
            let whole = self.pick(&[
                "a",
                "b",
                "c",
                "d",
                "a",
                "b",
                "i0",
                "i1",
                "U",
                "V",
                "M[1]",
                "float4(0, 1, -0.5, 2)",
                "T[saturate(i0.x) * 2.9]",
            ]);
            return format!("{whole}.{swizzle}");
        }
        let mut template = self.pick(&[
            "(@ + @)",
            "(@ - @)",
            "(@ * @)",
            "(@ * $ + @)",
            "(- @)",
            "abs(@)",
            "saturate(@)",
            "min(@, @)",
            "max(@, 0)",
            "lerp(@, @, $)",
            "frac(@)",
            "($ > $ ? @ : @)",
            "(@ <= @ ? @ : 1)",
            "(@ / (abs($) + 1))",
            "sin(@)",
            "(@ * dot(#, #))",
            "mul(#, M).%",
            "mul(M, #).%",
            "float4($, $, #.xy).%",
            "normalize(#.xyz + 3).xyzx.%",
            "pow(saturate(@) + 0.5, $)",
            "(@ + dot(#.xy, #.zw))",
            "tex2D(S, #.xy).%",
            "cross(#.xyz, #.wzy).xyzz.%",
        ]);
        if template.starts_with("tex") && (!self.is_pixel || self.loops > 0) {
            template = "@";
        }
        let mut text = String::new();
        for character in template.chars() {
            let depth = self.random.usize(..depth);
            text += &match character {
                '@' => self.expression(len, depth),
                '$' => self.expression(1, depth),
                '#' => self.expression(4, depth),
                '%' => swizzle.into(),
                other => other.into(),
            };
        }
        text
    }

    fn block(&mut self, depth: usize) -> String {
        (0..self.random.usize(1..4)).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        let test = format!("{} < {}", self.expression(1, 1), self.expression(1, 0));
        match self.random.usize(..if depth == 0 { 7 } else { 11 }) {
            0 if self.loops > 0 => {
                format!("if ({test}) {};\n", self.pick(&["break", "continue", "return c"]))
            }
            0 if self.is_pixel => {
                format!("if ({test}) {};\n", self.pick(&["clip(a.xy + 0.5)", "return d"]))
            }
            0..7 => {
                let mask = self.pick(&["xyzw", "xyzw", "xyz", "xy", "zw", "w", "y", "zx"]);
                format!(
                    "{}.{mask} {} {};\n",
                    self.pick(&["a", "b", "c", "d"]),
                    self.pick(&["=", "=", "+="]),
                    self.expression(mask.len(), 3)
                )
            }
            7 | 8 => format!(
                "{} if ({test}) {{ {} }} else {{ {} }}\n",
                self.pick(&["", "[branch]"]),
                self.block(depth - 1),
                self.block(0)
            ),
            _ => {
                self.loops += 1;
                let (attribute, counter) =
                    (self.pick(&["", "[loop]", "[unroll]"]), format!("n{}", self.loops));
                let text = format!(
                    "{attribute} for (int {counter} = 0; {counter} < 3; {counter}++) {{ a.x += {counter}; {} {BOUND} }}\n",
                    self.block(depth - 1)
                );
                self.loops -= 1;
                text
            }
        }
    }
}

#[test]
fn optimised_and_plain_code_agree() {
    let programs = std::env::var("CNA_RANDOM_PROGRAMS").map_or(400, |it| it.parse().unwrap());
    let mut judged = 0;
    for seed in 0..programs {
        let target = ["ps_2_0", "vs_2_0", "ps_3_0", "vs_3_0"][seed as usize % 4];
        let mut author =
            Author { random: Rng::with_seed(seed), is_pixel: target.starts_with('p'), loops: 0 };
        let (state, semantic) =
            if author.is_pixel { ("Pixel", "COLOR") } else { ("Vertex", "POSITION") };
        let text = format!(
            "float4 U, V, T[3]; float4x4 M; sampler S;
            float4 f(float4 i0 : TEXCOORD0, float4 i1 : TEXCOORD1) : {semantic} {{
            float4 a = i0, b = i1, c = U, d = 1;\n{} return a + b * 0.5 - c * 0.25 + d; }}
            technique {{ pass {{ {state}Shader = compile {target} f(); }} }}",
            author.block(2)
        );
        let build = |text: &str, options| {
            reread(
                &compile_with(text, &options)
                    .unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"))
                    .effect,
            )
        };
        // The reference also has no loops or branches left, and other registers.
        let plain = build(
            &text
                .replace("[loop]", "[unroll]")
                .replace("[branch]", "")
                .replace("if (", "[flatten] if ("),
            Options { optimize: false, lowest_model: 3, ..Options::default() },
        );
        let optimised = build(&text, Options { preshaders: seed % 3 > 0, ..Options::default() });
        let [expected, found] =
            [&plain, &optimised].map(|it| (it.shaders().next().unwrap(), &it.parameters[..]));
        judged += compare(expected, found, 4)
            .unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{text}\n{}", found.0));
    }
    assert!(judged > 3 * programs, "only {judged} trials were steady");
}
