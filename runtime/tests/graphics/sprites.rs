//! `SpriteBatch` and `SpriteFont`.

use cna::formats::{self, Glyph};

use crate::rig::*;

fn sharp() -> SpriteOptions<'static> {
    SpriteOptions { sampler_state: SamplerState::POINT_CLAMP, ..Default::default() }
}

fn draw(
    device: &GraphicsDevice,
    options: SpriteOptions<'_>,
    sprites: impl FnOnce(&mut Sprites<'_>),
) -> graphics::Result<()> {
    device.clear(Color::BLACK)?;
    let mut batch = SpriteBatch::new(device)?;
    let mut begun = batch.begin_with(options);
    sprites(&mut begun);
    begun.end()
}

/// `a` is a red bar of 1x2 and `b` a blue one of 2x1 that hangs out to the left.
fn font(device: &GraphicsDevice) -> SpriteFont {
    let glyph = |character, bounds, top, kerning: [f32; 3]| Glyph {
        character,
        bounds,
        cropping: formats::Rectangle::new(0, top, 3, 4),
        kerning: bytemuck::cast(kerning),
    };
    let pixels = [Color::RED, Color::BLUE, Color::BLUE, Color::RED, Color::BLACK, Color::BLACK];
    let texture = formats::Texture2D {
        format: SurfaceFormat::Color,
        width: 3,
        height: 2,
        levels: vec![bytemuck::bytes_of(&pixels).into()],
    };
    let glyphs = vec![
        glyph('a', formats::Rectangle::new(0, 0, 1, 2), 0, [1.0, 1.0, 2.0]),
        glyph('b', formats::Rectangle::new(1, 0, 2, 1), 1, [-1.0, 2.0, 0.0]),
    ];
    SpriteFont::from_content(
        device,
        &formats::SpriteFont {
            texture,
            glyphs,
            line_spacing: 3,
            spacing: 1.0,
            default_character: None,
        },
    )
    .unwrap()
}

on_both! {
    fn a_sprite_at_a_whole_position_is_not_blurred(device) {
        draw(device, Default::default(), |it| it.draw(&corners(device), vec2(3.0, 5.0)))?;
        assert_eq!(CORNERS.map(|it| places(device, it)), [(3, 5), (4, 5), (3, 6), (4, 6)].map(|it| vec![it]));
    }

    fn origin_turn_scale_flip_and_source_place_the_texels(device) {
        let (texture, base) = (corners(device), Sprite::at(vec2(8.0, 8.0)));
        let cases = [
            (base.scale_xy(vec2(3.0, 2.0)), Rectangle::new(8, 8, 3, 2)),
            (base.origin(vec2(2.0, 1.0)).scale(2.0), Rectangle::new(4, 6, 2, 2)),
            (base.rotation(std::f32::consts::FRAC_PI_2).scale_xy(vec2(3.0, 1.0)), Rectangle::new(7, 8, 1, 3)),
            (base.effects(SpriteEffects::FLIP_HORIZONTALLY), Rectangle::new(9, 8, 1, 1)),
            (base.effects(SpriteEffects::FLIP_VERTICALLY).origin(Vector2::ONE), Rectangle::new(7, 8, 1, 1)),
            (Sprite::within(Rectangle::new(8, 8, 4, 6)).origin(Vector2::ONE), Rectangle::new(6, 5, 2, 3)),
            (Sprite::within(Rectangle::new(1, 1, 4, 6)).source(Rectangle::new(0, 0, 1, 2)), Rectangle::new(1, 1, 4, 3)),
            (Sprite::within(Rectangle::new(1, 1, 4, 6)).source(Rectangle::EMPTY), Rectangle::new(1, 1, 4, 6)),
            (base.source(Rectangle::new(1, 1, 1, 1)).color(Color::RED), Rectangle::new(8, 8, 1, 1)),
        ];
        for (sprite, red) in cases {
            draw(device, sharp(), |it| it.draw(&texture, sprite))?;
            assert_eq!(places(device, Color::RED), inside(red), "{sprite:?}");
        }
        let transform_matrix = Matrix::from_translation(vec3(1.0, 2.0, 0.0)) * Matrix::from_scale(vec3(2.0, 2.0, 1.0));
        device.set_viewport(Rectangle::new(4, 4, 12, 12))?;
        draw(device, SpriteOptions { transform_matrix, ..sharp() }, |it| it.draw(&texture, Vector2::ONE))?;
        assert_eq!(places(device, Color::RED), inside(Rectangle::new(7, 8, 2, 2)));
    }

    fn each_sort_mode_puts_another_sprite_on_top(device) {
        use SpriteSortMode::*;
        let [first, second] = [(); 2].map(|()| solid(device, Color::WHITE));
        let sprites = [(&first, 0.9, 1), (&first, 0.1, 2), (&first, 0.9, 3), (&second, 0.5, 4), (&first, 0.5, 5)];
        for (sort_mode, top) in [(Deferred, 5), (Immediate, 5), (Texture, 4), (BackToFront, 2), (FrontToBack, 3)] {
            draw(device, SpriteOptions { sort_mode, ..sharp() }, |batch| {
                for (texture, depth, red) in sprites {
                    batch.draw(texture, Sprite::within(WHOLE).layer_depth(depth).color(Color::rgb(red, 0, 0)));
                }
            })?;
            assert_eq!(pixel(device, 0, 0).r, top, "{sort_mode:?}");
        }
    }

    fn any_number_of_sprites_is_drawn(device) {
        let texture = solid(device, Color::new(1, 0, 0, 0));
        draw(device, sharp(), |batch| (0..200 * 256).for_each(|it| batch.draw(&texture, Rectangle::new(it % 16, it / 16 % 16, 1, 1))))?;
        assert_eq!(places(device, Color::rgb(200, 0, 0)), inside(WHOLE));
    }

    fn a_custom_effect_draws_with_all_its_passes(device) {
        let effect = Effect::from_compiled(device, compile(
            "sampler S; float Amount = 0.2;
            float4 Channel(float2 uv : TEXCOORD0, uniform float4 mask) : COLOR { return tex2D(S, uv) * mask * Amount; }
            technique { pass { PixelShader = compile ps_2_0 Channel(float4(1, 0, 0, 0)); } pass { PixelShader = compile ps_2_0 Channel(float4(0, 0, 2, 0)); } }",
        ))?;
        let texture = solid(device, Color::WHITE);
        draw(device, SpriteOptions { effect: Some(&effect), sort_mode: SpriteSortMode::Immediate, ..sharp() }, |batch| {
            batch.draw(&texture, Vector2::ZERO);
            effect.set("Amount", 0.4).unwrap();
            batch.draw(&texture, Vector2::X);
        })?;
        assert_eq!([pixel(device, 0, 0), pixel(device, 1, 0)], [Color::rgb(51, 0, 102), Color::rgb(102, 0, 204)]);
    }

    fn text_is_measured_and_drawn_by_its_metrics(device) {
        let mut font = font(device);
        let sizes = ["", "ab", "b", "ab\r\nb", "a\n"].map(|text| font.measure_string(text).unwrap());
        assert_eq!(sizes, [(0.0, 0.0), (6.0, 4.0), (3.0, 4.0), (6.0, 7.0), (4.0, 6.0)].map(Vector2::from));
        draw(device, sharp(), |it| it.draw_string(&font, "ab\nb", vec2(2.0, 1.0)))?;
        assert_eq!([places(device, Color::RED), places(device, Color::BLUE)], [vec![(3, 1), (3, 2)], vec![(6, 2), (7, 2), (3, 5), (4, 5)]]);
        draw(device, sharp(), |it| it.draw_string(&font, "ab", Sprite::at(Vector2::ZERO).effects(SpriteEffects::FLIP_BOTH)))?;
        assert_eq!([places(device, Color::RED), places(device, Color::BLUE)], [[(4, 2), (4, 3)], [(0, 2), (1, 2)]]);

        assert_fails(draw(device, sharp(), |it| it.draw_string(&font, "é", Vector2::ZERO)), "no glyph for 'é'");
        font.default_character = Some('b');
        assert_eq!((font.measure_string("é")?, font.characters()), (sizes[2], vec!['a', 'b']));
    }

    fn a_batch_that_is_dropped_is_drawn_and_its_fault_is_kept(device) {
        let mut batch = SpriteBatch::new(device)?;
        batch.begin().draw(&solid(device, Color::RED), WHOLE);
        assert_eq!(pixel(device, 9, 9), Color::RED);
        batch.begin().draw_string(&font(device), "?", Vector2::ZERO);
        assert_fails(batch.begin().end(), "no glyph");
    }
}
