//! Where and how one sprite is drawn.

use cna_math::{Color, Rectangle, Vector2, vec2};

use crate::VertexPositionColorTexture;

/// The corners of a sprite: top left, top right, bottom left, bottom right.
pub(super) type Quad = [VertexPositionColorTexture; 4];

/// Which ways a sprite is mirrored, within its own area.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct SpriteEffects {
    /// Left for right.
    pub flip_horizontally: bool,
    /// Top for bottom.
    pub flip_vertically: bool,
}

#[allow(missing_docs, reason = "each is named for its flips")]
impl SpriteEffects {
    pub const NONE: Self = Self { flip_horizontally: false, flip_vertically: false };
    pub const FLIP_HORIZONTALLY: Self = Self { flip_horizontally: true, ..Self::NONE };
    pub const FLIP_VERTICALLY: Self = Self { flip_vertically: true, ..Self::NONE };
    pub const FLIP_BOTH: Self = Self { flip_horizontally: true, flip_vertically: true };
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Size {
    Scale(Vector2),
    Pixels(Vector2),
}

/// Where and how a texture or a text is drawn. A bare position or rectangle is one too.
///
/// ```
/// # use cna_graphics::Sprite;
/// # use cna_math::{Color, vec2};
/// let ghost = Sprite::at(vec2(100.0, 80.0)).origin(vec2(16.0, 16.0)).rotation(0.3).color(Color::WHITE * 0.5);
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[must_use]
pub struct Sprite {
    position: Vector2,
    size: Size,
    source: Option<Rectangle>,
    color: Color,
    rotation: f32,
    origin: Vector2,
    effects: SpriteEffects,
    layer_depth: f32,
}

macro_rules! builders {
    ($($(#[$meta:meta])* $field:ident: $ty:ty,)*) => {$(
        $(#[$meta])*
        #[inline]
        pub fn $field(self, $field: $ty) -> Self {
            Self { $field: $field.into(), ..self }
        }
    )*};
}

impl Sprite {
    /// The whole texture at its own size, with its origin at `position`.
    #[inline]
    pub fn at(position: Vector2) -> Self {
        Self {
            position,
            size: Size::Scale(Vector2::ONE),
            source: None,
            color: Color::WHITE,
            rotation: 0.0,
            origin: Vector2::ZERO,
            effects: SpriteEffects::NONE,
            layer_depth: 0.0,
        }
    }

    /// The whole texture at the size of `destination`, with its origin at that one's top left.
    #[inline]
    pub fn within(destination: Rectangle) -> Self {
        let size = Size::Pixels(destination.size().to_vector2());
        Self { size, ..Self::at(destination.location().to_vector2()) }
    }

    builders! {
        /// Draws only these texels. A text has none.
        source: Rectangle,
        /// Multiplies it by a colour.
        color: Color,
        /// Turns it clockwise about its origin, in radians.
        rotation: f32,
        /// The point, in texels from its top left, that it is placed by and turned about.
        origin: Vector2,
        /// Mirrors it.
        effects: SpriteEffects,
        /// Its depth, from 0 in front to 1 behind.
        layer_depth: f32,
    }

    /// Draws each texel at this size.
    #[inline]
    pub fn scale(self, scale: f32) -> Self {
        self.scale_xy(Vector2::splat(scale))
    }

    /// Draws each texel at this width and height.
    #[inline]
    pub fn scale_xy(self, scale: Vector2) -> Self {
        Self { size: Size::Scale(scale), ..self }
    }

    /// The sprite of a whole texture of this size, or of the source rectangle.
    #[inline]
    pub(super) fn quad(&self, texture: Vector2) -> Quad {
        let (corner, size) = self.source.map_or((Vector2::ZERO, texture), texels);
        // As in XNA, an empty source stretches its one place over a destination rectangle.
        let size = Vector2::select(size.cmpeq(Vector2::ZERO), Vector2::splat(f32::EPSILON), size);
        self.frame(|| size).quad(Vector2::ZERO, (corner, size), texture)
    }

    /// How something of the given size in texels goes to the screen.
    #[inline]
    pub(super) fn frame(&self, extent: impl Fn() -> Vector2) -> Frame<'_> {
        let scale = match self.size {
            Size::Scale(scale) => scale,
            Size::Pixels(size) => size / extent(),
        };
        let turn =
            if self.rotation == 0.0 { Vector2::X } else { Vector2::from_angle(self.rotation) };
        let mirror = if self.effects == SpriteEffects::NONE { Vector2::ZERO } else { extent() };
        Frame { sprite: self, across: turn * scale.x, down: turn.perp() * scale.y, mirror }
    }
}

/// The corner and the size of some texels.
#[inline]
pub(super) fn texels(area: Rectangle) -> (Vector2, Vector2) {
    (area.location().to_vector2(), area.size().to_vector2())
}

/// A sprite's own space, in texels, as it lies on the screen.
pub(super) struct Frame<'a> {
    sprite: &'a Sprite,
    across: Vector2,
    down: Vector2,
    /// The size of the area that flips keep to.
    mirror: Vector2,
}

impl Frame<'_> {
    /// Some texels, drawn from `offset` in this space.
    #[inline]
    pub fn quad(
        &self,
        mut offset: Vector2,
        (corner, size): (Vector2, Vector2),
        texture: Vector2,
    ) -> Quad {
        let Sprite { position, origin, color, effects, layer_depth, .. } = *self.sprite;
        let (mut from, mut to) = (corner / texture, (corner + size) / texture);
        for (axis, flips) in
            [effects.flip_horizontally, effects.flip_vertically].into_iter().enumerate()
        {
            if flips {
                std::mem::swap(&mut from[axis], &mut to[axis]);
                offset[axis] = self.mirror[axis] - offset[axis] - size[axis];
            }
        }
        let (near, far) = (offset - origin, offset - origin + size);
        let vertex = |at: Vector2, uv| {
            let place = position + self.across * at.x + self.down * at.y;
            VertexPositionColorTexture::new(place.extend(layer_depth), color, uv)
        };
        [
            vertex(near, from),
            vertex(vec2(far.x, near.y), vec2(to.x, from.y)),
            vertex(vec2(near.x, far.y), vec2(from.x, to.y)),
            vertex(far, to),
        ]
    }
}

impl From<Vector2> for Sprite {
    #[inline]
    fn from(position: Vector2) -> Self {
        Self::at(position)
    }
}

impl From<Rectangle> for Sprite {
    #[inline]
    fn from(destination: Rectangle) -> Self {
        Self::within(destination)
    }
}
