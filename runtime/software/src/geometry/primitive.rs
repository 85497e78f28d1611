//! Primitives on the screen, and the rules for which pixels they cover.

use bytemuck::{Pod, Zeroable};
use cna_render::{Area, LEAN};

use super::Row;
use crate::texture::surface::TILE;

/// The steps that a pixel is divided into.
pub const SUBPIXELS: i32 = 256;
const HALF: i32 = SUBPIXELS / 2;

/// Where a vertex lies.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Screen {
    /// In subpixels. Pixel centres are at whole pixels.
    pub at: [i32; 2],
    pub depth: f32,
    /// 1 / w.
    pub nearness: f32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Triangle,
    Line,
    /// An edge of a triangle in wireframe.
    Wire,
    Point,
    Fill,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Primitive {
    /// The first row of each. A triangle's run clockwise; other kinds repeat their first.
    pub vertices: [u32; 3],
    /// The number of its job or fill.
    pub job: u32,
    /// The first column and row that it may cover, and the last.
    pub bounds: [u16; 4],
    pub kind: Kind,
    /// How its corners ran as they were given.
    pub clockwise: bool,
}

/// A half plane: the places in subpixels where `slope · place + offset` is not negative.
#[derive(Debug, Clone, Copy, Default)]
pub struct Edge {
    pub slope: [i32; 2],
    offset: i64,
}

impl Edge {
    #[inline(always)]
    fn through([x, y]: [i32; 2], slope: [i32; 2], bias: i64) -> Self {
        Self { slope, offset: bias - Self { slope, offset: 0 }.at([x, y]) }
    }

    #[inline(always)]
    pub fn at(&self, [x, y]: [i32; 2]) -> i64 {
        i64::from(self.slope[0]) * i64::from(x)
            + i64::from(self.slope[1]) * i64::from(y)
            + self.offset
    }

    pub fn reaches_tile(&self, tile: [u32; 2]) -> bool {
        let furthest = |axis: usize| {
            (tile[axis] as i32 + i32::from(self.slope[axis] > 0)) * TILE as i32 * SUBPIXELS - HALF
        };
        self.at([furthest(0), furthest(1)]) >= 0
    }
}

/// The first and the last column and row of an area.
pub fn bounds(Area { origin: [left, top], size: [width, height] }: Area) -> [i32; 4] {
    [left, top, left + width - 1, top + height - 1].map(|it| it as i32)
}

/// Twice the area of a triangle, which is positive if it runs clockwise.
#[inline(always)]
pub fn double_area([a, b, c]: [[i32; 2]; 3]) -> i64 {
    i64::from(b[0] - a[0]) * i64::from(c[1] - a[1])
        - i64::from(c[0] - a[0]) * i64::from(b[1] - a[1])
}

/// The axis along which a line goes further.
#[inline(always)]
fn major_axis(from: [i32; 2], to: [i32; 2]) -> usize {
    usize::from((to[1] - from[1]).abs() > (to[0] - from[0]).abs())
}

/// The pixel that a place is in. Of two, it is the upper or the left.
pub fn nearest_pixel(place: i32) -> i32 {
    (place + HALF - 1).div_euclid(SUBPIXELS)
}

/// The bounds of a line, which covers the pixels whose inscribed diamond it leaves.
pub fn line_bounds(from: [i32; 2], to: [i32; 2]) -> [i32; 4] {
    let major = major_axis(from, to);
    let (minor, step) = (1 - major, if to[major] < from[major] { -1 } else { 1 });
    let first_not_left = |place: [i32; 2]| {
        let [along, aside] =
            [major, minor].map(|it| place[it] - nearest_pixel(place[it]) * SUBPIXELS);
        // A diamond owns its lower edges, and for a steep line its right corner too.
        let owns_edge = if major == 0 { aside > 0 } else { along > 0 || aside == HALF };
        let is_inside = along.abs() + aside.abs() < HALF + i32::from(owns_edge);
        nearest_pixel(place[major]) + if !is_inside && along * step > 0 { step } else { 0 }
    };
    let (first, last) = (first_not_left(from), first_not_left(to) - step);
    let mut bounds = [0; 4];
    (bounds[major], bounds[major + 2]) = if step > 0 { (first, last) } else { (last, first) };
    bounds[minor] = nearest_pixel(from[minor].min(to[minor])) - 1;
    bounds[minor + 2] = nearest_pixel(from[minor].max(to[minor])) + 1;
    bounds
}

impl Primitive {
    /// Its bounds in tiles.
    #[inline(always)]
    pub fn tiles(&self) -> [u32; 4] {
        self.bounds.map(|it| u32::from(it) / TILE as u32)
    }

    #[inline(always)]
    pub fn corners(&self, rows: &[Row]) -> [Screen; 3] {
        let corner = |at: usize| bytemuck::cast(rows[self.vertices[at] as usize]);
        [corner(0), corner(1), corner(2)]
    }

    /// It covers what is within its bounds and all of these.
    #[inline(always)]
    pub fn edges(&self, [a, b, c]: [Screen; 3]) -> [Edge; 3] {
        let inward = |from: Screen, to: Screen| [from.at[1] - to.at[1], to.at[0] - from.at[0]];
        match self.kind {
            Kind::Triangle => {
                let edge = |from: Screen, to| {
                    let slope = inward(from, to);
                    let is_top_or_left = 2 * slope[0] + i32::from(slope[1] > 0) > 0;
                    Edge::through(from.at, slope, i64::from(is_top_or_left) - 1)
                };
                [edge(a, b), edge(b, c), edge(c, a)]
            }
            Kind::Line | Kind::Wire => {
                let (minor, slope) = (1 - major_axis(a.at, b.at), inward(a, b));
                let slope = slope.map(|it| it * slope[minor].signum());
                let reach = i64::from(HALF) * i64::from(slope[minor]);
                [
                    Edge::through(a.at, slope, reach),
                    Edge::through(a.at, slope.map(|it| -it), reach - 1),
                    Edge::default(),
                ]
            }
            Kind::Point | Kind::Fill => [Edge::default(); 3],
        }
    }

    /// How far up and left of a pixel's centre its values are read. See [`LEAN`].
    #[inline(always)]
    pub fn lean(&self, [a, b, c]: [Screen; 3]) -> [f32; 2] {
        let lean = if b.at[0] + c.at[0] > 2 * a.at[0] { LEAN } else { -LEAN };
        let along = |axis: usize| {
            if self.kind == Kind::Triangle && a.at[axis] % HALF != 0 { lean } else { 0.0 }
        };
        [along(0), along(1)]
    }

    /// How the weights of its second and third vertices change with each pixel across and down.
    #[inline(always)]
    pub fn gradients(&self, [a, b, c]: [Screen; 3]) -> [[f32; 2]; 2] {
        let from_first = |it: Screen| [(it.at[0] - a.at[0]) as f32, (it.at[1] - a.at[1]) as f32];
        let ([bx, by], [cx, cy]) = (from_first(b), from_first(c));
        match self.kind {
            Kind::Triangle => {
                let scale = SUBPIXELS as f32 / double_area([a.at, b.at, c.at]) as f32;
                [[cy * scale, -cx * scale], [-by * scale, bx * scale]]
            }
            Kind::Line | Kind::Wire => {
                let scale = SUBPIXELS as f32 / (bx * bx + by * by);
                [[bx * scale, by * scale], [0.0; 2]]
            }
            Kind::Point | Kind::Fill => [[0.0; 2]; 2],
        }
    }
}
