// Direct light as it is stored for rays, which may come from anywhere: the irradiance, and where most of it comes from.
// A texel whose w is not above 0 holds instead the light that leaves toward the one viewer whom it was shaded for,
// and in -w the luminance that would arrive if nothing cast a shadow.

#include "lib/gbuffer.glsl"

struct DirectLight {
    vec3 irradiance;
    vec3 direction; // toward the strongest light
    float share;    // that it has
    bool sun;       // it is one
};

// The high bit that is set keeps the float an ordinary number.
vec4 pack_direct_light(DirectLight light)
{
    uvec2 direction = uvec2(ivec2(octahedral_encode(light.direction) * 2047.0 + 2047.5));
    uint share = uint(int(light.share * 15.0 + 0.5));
    return vec4(light.irradiance, uintBitsToFloat(1u << 29 | uint(light.sun) << 28 | share << 24 | direction.y << 12 | direction.x));
}

DirectLight unpack_direct_light(vec4 texel)
{
    int bits = floatBitsToInt(texel.w);
    return DirectLight(texel.rgb, octahedral_decode(vec2(ivec2(bits, bits >> 12) & 4095) / 2047.0 - 1.0),
                       float(bits >> 24 & 15) / 15.0, (bits >> 28 & 1) != 0);
}
