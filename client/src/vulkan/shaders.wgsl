// Lengths are in logical pixels. Colours are sRGB, blended as they are, as a browser does.

struct Placing {
    origin: vec2f,
    to_clip: vec2f,
    scale: f32,
    ground: f32,
    bold: f32,
    density: f32,
}

var<immediate> placing: Placing;

fn clip(pixel: vec2f) -> vec4f {
    return vec4f(pixel * placing.to_clip - 1.0, 0.0, 1.0);
}

struct Flat {
    @builtin(position) position: vec4f,
    @location(0) colour: vec4f,
}

@vertex
fn map_vertex(
    @location(0) position: vec2f,
    @location(1) extrude: vec2f,
    @location(2) widths: vec2f,
    @location(3) colour: vec4f,
) -> Flat {
    // A stroke thinner than a pixel is drawn a pixel wide and fainter, so that it does not sparkle.
    let half = widths.x * placing.ground + widths.y;
    let drawn = max(half, 0.5 / placing.density);
    let alpha = colour.a * select(half / drawn, 1.0, half <= 0.0);
    let pixel = placing.origin + position * placing.scale + extrude * drawn;
    return Flat(clip(pixel), vec4f(colour.rgb * alpha, alpha));
}

@fragment
fn map_fragment(@location(0) colour: vec4f) -> @location(0) vec4f {
    return colour;
}

struct Rounded {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) colour: vec4f,
    // In device pixels from the middle: along the stroke, and across it.
    @location(1) within: vec2f,
    // Half the length and half the width without the corners, and the corners' radius.
    @location(2) @interpolate(flat) shape: vec3f,
}

@vertex
fn stroke_vertex(
    @builtin(vertex_index) corner: u32,
    @location(0) ends: vec4f,
    // Half-width on the ground and in pixels, then shift and roundness in half-widths.
    @location(1) form: vec4f,
    @location(2) colour: vec4f,
) -> Rounded {
    let chord = (ends.zw - ends.xy) * placing.scale;
    let span = length(chord);
    let along = select(vec2f(1.0, 0.0), chord / span, span > 0.0001);
    let across = vec2f(-along.y, along.x);
    let half = form.x * placing.ground + form.y * placing.bold;
    let radius = half * form.w;
    let side = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    let within = side * (vec2f(span / 2.0 + radius, half) + 1.0 / placing.density);
    let middle = placing.origin + ends.xy * placing.scale + chord / 2.0 + across * form.z * half;
    return Rounded(
        clip(middle + along * within.x + across * within.y),
        colour,
        within * placing.density,
        vec3f(span / 2.0, half - radius, radius) * placing.density,
    );
}

@fragment
fn stroke_fragment(stroke: Rounded) -> @location(0) vec4f {
    let beyond = abs(stroke.within) - stroke.shape.xy;
    let outside = length(max(beyond, vec2f(0.0))) + min(max(beyond.x, beyond.y), 0.0);
    return stroke.colour * saturate(0.5 + stroke.shape.z - outside);
}

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var filtering: sampler;

struct Textured {
    @builtin(position) position: vec4f,
    @location(0) colour: vec4f,
    @location(1) uv: vec2f,
}

@vertex
fn textured_vertex(
    @builtin(instance_index) copy: u32,
    @location(0) position: vec2f,
    @location(1) uv: vec2f,
    @location(2) colour: vec4f,
) -> Textured {
    // A halo is eight copies of its text, `bold` pixels out.
    let angle = f32(copy) * 0.78539816;
    return Textured(clip(position + placing.bold * vec2f(cos(angle), sin(angle))), colour, uv);
}

@fragment
fn textured_fragment(vertex: Textured) -> @location(0) vec4f {
    return vertex.colour * textureSample(image, filtering, vertex.uv);
}
