//! Turns one glyph outline into pixels.

use skrifa::outline::OutlinePen;
use zeno::{Command, Mask, Point};

/// An outline in pixels, with y downwards from the baseline.
#[derive(Default)]
pub struct Outline {
    commands: Vec<Command>,
    /// Horizontal shift for each pixel of height.
    slant: f32,
    /// Left, top, right and bottom of the control points.
    bounds: Option<[f32; 4]>,
}

/// Coverage from 0 to 255, placed relative to the pen on the baseline.
pub struct Coverage {
    pub left: i32,
    pub top: i32,
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<u8>,
}

impl Outline {
    pub fn slanted(slant: f32) -> Self {
        Self { slant, ..Self::default() }
    }

    fn point(&mut self, x: f32, y: f32) -> Point {
        let (x, y) = (x + y * self.slant, -y);
        let [left, top, right, bottom] = self.bounds.unwrap_or([x, y, x, y]);
        self.bounds = Some([left.min(x), top.min(y), right.max(x), bottom.max(y)]);
        Point::new(x, y)
    }

    /// Left, top, width and height of the pixels that the outline can touch.
    pub fn frame(&self) -> (i32, i32, usize, usize) {
        let [left, top, right, bottom] = self.bounds.unwrap_or_default();
        let (left, top) = (left.floor(), top.floor());
        (left as i32, top as i32, (right.ceil() - left) as usize, (bottom.ceil() - top) as usize)
    }

    /// Draws the outline, with grey edges if `smooth`.
    pub fn draw(&self, smooth: bool) -> Coverage {
        let (left, top, width, height) = self.frame();
        let mut pixels = vec![0; width * height];
        let corner = Point::new(left as f32, top as f32);
        if pixels.is_empty() {
            // A space.
        } else if smooth {
            Mask::new(&self.commands)
                .offset(corner * -1.0)
                .size(width as u32, height as u32)
                .render_into(&mut pixels, None);
        } else {
            let edges = self.edges(corner);
            scan(&edges, [width, height], true, |x, y| pixels[y * width + x] = 255);
            let turned: Vec<_> =
                edges.iter().map(|edge| edge.map(|end| Point::new(end.y, end.x))).collect();
            scan(&turned, [height, width], false, |y, x| pixels[y * width + x] = 255);
        }
        Coverage { left, top, width, height, pixels }
    }

    /// The outline as straight edges, measured from `corner`.
    fn edges(&self, corner: Point) -> Vec<[Point; 2]> {
        const STEPS: u8 = 16;
        let mut edges = Vec::new();
        let (mut start, mut pen) = (Point::ZERO, Point::ZERO);
        for &command in &self.commands {
            let (points, steps) = match command {
                Command::MoveTo(to) => {
                    (start, pen) = (to, to);
                    continue;
                }
                Command::LineTo(to) => (vec![pen, to], 1),
                Command::QuadTo(control, to) => (vec![pen, control, to], STEPS),
                Command::CurveTo(first, second, to) => (vec![pen, first, second, to], STEPS),
                Command::Close => (vec![pen, start], 1),
            };
            for step in 1..=steps {
                let next = bezier(&points, f32::from(step) / f32::from(steps));
                edges.push([pen - corner, next - corner]);
                pen = next;
            }
        }
        edges
    }
}

fn bezier(points: &[Point], t: f32) -> Point {
    match points {
        [point] => *point,
        _ => bezier(&points[..points.len() - 1], t) * (1.0 - t) + bezier(&points[1..], t) * t,
    }
}

/// TrueType's scan conversion along rows. With `fill`, a pixel is set when its centre lies inside
/// the outline. A stroke too thin to hold any centre sets its nearest pixel, so that it does not
/// drop out.
fn scan(
    edges: &[[Point; 2]],
    [width, height]: [usize; 2],
    fill: bool,
    mut set: impl FnMut(usize, usize),
) {
    /// Thinner spans that end a stroke or a curve would grow whiskers.
    const THINNEST_TIP: f32 = 0.4;
    /// How far a stroke may move from one row to the next.
    const MAX_STEP: f32 = 1.5;
    let rows: Vec<_> = (0..height).map(|row| spans(edges, row as f32 + 0.5)).collect();
    for (row, spans) in rows.iter().enumerate() {
        for &[start, end] in spans {
            let goes_on = |row: usize| {
                let mut spans = rows.get(row).into_iter().flatten();
                spans.any(|other| other[0] - MAX_STEP < end && start < other[1] + MAX_STEP)
            };
            let centres = (start - 0.5).ceil() as usize..((end + 0.5) as usize).min(width);
            if !centres.is_empty() {
                centres.filter(|_| fill).for_each(|column| set(column, row));
            } else if end - start >= THINNEST_TIP
                || (goes_on(row.wrapping_sub(1)) && goes_on(row + 1))
            {
                set((f32::midpoint(start, end) as usize).min(width - 1), row);
            }
        }
    }
}

/// Where a horizontal line enters and leaves the outline.
fn spans(edges: &[[Point; 2]], y: f32) -> Vec<[f32; 2]> {
    let crossed = edges.iter().filter(|[a, b]| (a.y <= y) != (b.y <= y));
    let mut crossings: Vec<_> = crossed
        .map(|[a, b]| (a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x), if a.y < b.y { 1 } else { -1 }))
        .collect();
    crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut spans, mut winding, mut start) = (Vec::new(), 0, 0.0);
    for (x, direction) in crossings {
        if winding == 0 {
            start = x;
        }
        winding += direction;
        if winding == 0 {
            spans.push([start, x]);
        }
    }
    spans
}

impl Coverage {
    /// Thickens strokes to the right by `extra` pixels, as Windows imitates a bold face.
    pub fn embolden(&mut self, extra: usize) {
        let width = self.width + extra;
        let mut pixels = vec![0u8; width * self.height];
        for (wide, row) in pixels.chunks_mut(width).zip(self.pixels.chunks(self.width.max(1))) {
            for shift in 0..=extra {
                for (sum, &value) in wide[shift..].iter_mut().zip(row) {
                    *sum = sum.saturating_add(value);
                }
            }
        }
        (self.width, self.pixels) = (width, pixels);
    }
}

impl OutlinePen for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        let command = Command::MoveTo(self.point(x, y));
        self.commands.push(command);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let command = Command::LineTo(self.point(x, y));
        self.commands.push(command);
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        let command = Command::QuadTo(self.point(cx, cy), self.point(x, y));
        self.commands.push(command);
    }

    fn curve_to(&mut self, ax: f32, ay: f32, bx: f32, by: f32, x: f32, y: f32) {
        let command = Command::CurveTo(self.point(ax, ay), self.point(bx, by), self.point(x, y));
        self.commands.push(command);
    }

    fn close(&mut self) {
        self.commands.push(Command::Close);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hairline_between_centres_has_no_gaps() {
        let mut outline = Outline::default();
        outline.move_to(0.4, 0.0);
        [(0.7, 0.0), (8.7, 8.0), (8.4, 8.0)].into_iter().for_each(|(x, y)| outline.line_to(x, y));
        outline.close();
        let drawn = outline.draw(false);
        assert!(drawn.pixels.chunks(drawn.width).skip(1).take(6).all(|row| row.contains(&255)));
    }
}
