// Copies between surfaces. Each covers its target with one triangle.

// How many steps each channel has: 0 if it is missing, and -1 if none are imposed.
@group(0) @binding(0) var<uniform> steps: vec4f;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(0) var samples: texture_multisampled_2d<f32>;

@vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn narrow(color: vec4f) -> vec4f {
    let stepped = select(color, round(color * steps) / max(steps, vec4f(1.0)), steps > vec4f());
    return select(stepped, vec4f(0.0, 0.0, 0.0, 1.0), steps == vec4f());
}

@fragment fn copy(@builtin(position) place: vec4f) -> @location(0) vec4f {
    return narrow(textureLoad(image, vec2u(place.xy), 0));
}

@fragment fn average(@builtin(position) place: vec4f) -> @location(0) vec4f {
    let count = textureNumSamples(samples);
    let first = textureLoad(samples, vec2u(place.xy), 0);
    var sum = first;
    var differ = false;
    for (var at = 1u; at < count; at++) {
        let next = textureLoad(samples, vec2u(place.xy), at);
        differ |= any(next != first);
        sum += next;
    }
    // Equal samples keep their value to the bit.
    return narrow(select(first, sum / f32(count), differ));
}

// Filters at the centre of the smaller pixel. It loads, since not every format can be sampled so.
@fragment fn halve(@builtin(position) place: vec4f) -> @location(0) vec4f {
    let size = textureDimensions(image);
    let centre = place.xy * (vec2f(size) / vec2f(max(size / 2u, vec2u(1u)))) - 0.5;
    let low = vec2u(centre);
    let high = min(low + 1u, size - 1u);
    let share = fract(centre);
    let top = mix(textureLoad(image, low, 0), textureLoad(image, vec2u(high.x, low.y), 0), share.x);
    let bottom = mix(textureLoad(image, vec2u(low.x, high.y), 0), textureLoad(image, high, 0), share.x);
    return narrow(mix(top, bottom, share.y));
}
