// Draws a line as a parallelogram that covers the pixels which Direct3D's diamond rule gives it.
// Today's GPUs would draw a rectangle, which is thicker on a slant and ends elsewhere.

struct EdgeCorner {
    position: vec4f,
    // How far along the line it lies.
    along: f32,
}

// Pixels from the viewport's top left, times w.
fn in_pixels(clip: vec4f, size: vec2f) -> vec2f {
    return vec2f(clip.w + clip.x, clip.w - clip.y) * 0.5 * size;
}

// One of the six corners of the two triangles, which run the given way round.
fn edge_corner(a: vec4f, b: vec4f, corner: u32, clockwise: bool, size: vec2f) -> EdgeCorner {
    let start = in_pixels(a, size);
    let end = in_pixels(b, size);
    let course = end * a.w - start * b.w;
    let runs_across = abs(course.x) >= abs(course.y);
    let axis = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), runs_across);
    let forwards = sign(dot(course, axis));
    let is_end = ((0x16u >> corner) & 1u) != 0u;
    let own = select(a, b, is_end);

    // An end inside a pixel's diamond moves to just before that pixel's centre: the line has the
    // pixel that it starts in, and not the one that it ends in.
    var along = f32(is_end);
    var position = own;
    let place = round(in_pixels(own, size) / own.w * 256.0) / 256.0;
    let centre = ceil(place - 0.5);
    let off = place - centre;
    let reach = abs(off.x) + abs(off.y);
    let owns_border = off.y > 0.0 || (off.x == 0.5 && !runs_across);
    if own.w > 0.0 && forwards != 0.0 && (reach < 0.5 || (reach == 0.5 && owns_border)) {
        let goal = dot(centre, axis) - 0.25 * forwards;
        along = (goal * a.w - dot(start, axis)) / (dot(end - start, axis) - goal * (b.w - a.w));
        position = a + along * (b - a);
        if own.z >= 0.0 && own.z <= own.w {
            position.z = clamp(position.z, 0.0, position.w);
        }
    }

    let side = select(-0.5, 0.5, (((0x34u >> corner) & 1u) != 0u) == clockwise);
    var shift = vec2f(-axis.y, axis.x) * forwards * side;
    // Halfway between two rows the upper one is drawn, which here the fill rule would not choose.
    if runs_across && course.x * course.y > 0.0 {
        shift.y -= 1.0 / 256.0;
    }
    return EdgeCorner(position + vec4f(shift * vec2f(2.0, -2.0) / size * position.w, 0.0, 0.0), along);
}
