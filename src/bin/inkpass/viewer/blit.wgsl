// Copies a picture with straight alpha to the viewport, over grey.

@group(0) @binding(0) var picture: texture_2d<f32>;

// As the window stores it.
override grey: f32;

struct Point {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(linear) texel: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Point {
    let uv = 2.0 * vec2f(vec2u(corner & 1u, corner >> 1u));
    return Point(vec4f((uv - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0), uv * vec2f(textureDimensions(picture)));
}

@fragment
fn fragment(point: Point) -> @location(0) vec4f {
    let color = textureLoad(picture, vec2i(point.texel), 0);
    return vec4f(mix(vec3f(grey), color.rgb, color.a), 1.0);
}
