// Layers are averaged apart and then laid over one another. That is right only if a sample counts in its layer as much as it
// shows through those before it: else, where a blended surface ends at an opaque one, the background shows between them.

uniform sampler2D front_transmittance;

// What is all but hidden still counts a little, so that its mean is defined.
float sample_weight(ivec2 pixel)
{
    return max(texelFetch(front_transmittance, pixel, 0).x, 1.0 / 51.0);
}
