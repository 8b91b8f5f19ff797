#version 450
// variants: PLAIN
// Fills a probe's square from an exported probe, or with PLAIN from a picture that has no distances.

#include "lib/grid.glsl"
#include "probes/probe_file.glsl"
#include "gpu_scene/sky.glsl"

#ifdef PLAIN
uniform sampler2D file;
#else
uniform samplerBuffer file;
#endif
uniform int file_side;
uniform ivec2 corner;
uniform vec3 centre;
uniform writeonly image2D out_position, out_planes, out_irradiance, out_ambient;
uniform writeonly uimage2D out_normal, out_color, out_material;

Stored file_read(vec2 at, vec3 direction)
{
    vec4 groups[PROBE_FILE_GROUPS];
    ivec2 texel = ivec2(at * float(file_side));
    for (int i = 0; i < PROBE_FILE_GROUPS; i++) {
#ifdef PLAIN
        groups[i] = i == 5 ? vec4(textureLod(file, equirectangular(direction), 0.0).rgb, 0.0) : vec4(0.0);
#else
        groups[i] = texelFetch(file, (texel.y * 2 * file_side + texel.x) * PROBE_FILE_GROUPS + i);
#endif
    }
    return stored_from(groups);
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    vec2 at = (vec2(pixel) + 0.5) / vec2(size);
    vec3 direction = octahedral_decode(at * 2.0 - 1.0);
    Stored p = file_read(at, direction);
    float nearness = dot(p.plane.xyz, direction);
#ifdef PLAIN
    bool shown = true;
#else
    bool shown = p.plane.xyz != vec3(0.0) || p.surface.emission != vec3(0.0);
#endif
    Packed packed_surface = pack_surface(p.surface);
    pixel += corner;
    imageStore(out_position, pixel, nearness > 0.0 ? vec4(centre + direction / nearness, 3.5 / float(size.x) / nearness) : vec4(0.0));
    imageStore(out_normal, pixel, shown ? packed_surface.normal : uvec4(0u));
    imageStore(out_color, pixel, packed_surface.color);
    imageStore(out_material, pixel, packed_surface.material);
    imageStore(out_planes, pixel, p.plane);
    imageStore(out_irradiance, pixel, pack_direct_light(p.direct));
    imageStore(out_ambient, pixel, vec4(p.ambient, 0.0));
}
