// The whole sky, suns included, and with SKY_MAP directions drawn by its brightness. With SKIES_APART the GGX lobe has
// a map of its own. renderer/gpu_scene/sky_distribution.c fills the table.

#include "lib/sampling.glsl"
#include "gpu_scene/sky.glsl"

uniform sampler2D glossy_sky_map;

// Running shares from 0 to 1: for each row of cells, along it; then down the rows.
uniform samplerBuffer sky_shares;
uniform ivec2 sky_cells;

struct SkyLight {
    vec3 diffuse, specular; // for each lobe
    float density;     // of light samples
};

#ifdef SKY_MAP

vec2 share_span(int at)
{
    return vec2(texelFetch(sky_shares, at).x, texelFetch(sky_shares, at + 1).x);
}

SkyLight sky_light_at(vec2 uv, float chance, float sine)
{
    vec3 diffuse = textureLod(sky_map, uv, 0.0).rgb * sky_intensity, specular = diffuse;
#ifdef SKIES_APART
    specular = textureLod(glossy_sky_map, uv, 0.0).rgb * sky_intensity;
#endif
    return SkyLight(diffuse, specular, chance * float(sky_cells.x * sky_cells.y) / (2.0 * PI * PI * max(sine, 1e-6)));
}

SkyLight sky_light(vec3 direction)
{
    vec2 uv = equirectangular(sky_direction(direction));
    ivec2 cell = clamp(ivec2(uv * vec2(sky_cells)), ivec2(0), sky_cells - 1);
    vec2 down = share_span(sky_cells.y * (sky_cells.x + 1) + cell.y), along = share_span(cell.y * (sky_cells.x + 1) + cell.x);
    return sky_light_at(uv, (down.y - down.x) * (along.y - along.x), length(direction.xz));
}

// The cell that `random` falls in, how far into it, and the cell's share.
vec3 share_find(int first, int count, float random)
{
    int cell = 0;
    for (int stride = 1 << findMSB(max(count - 1, 1)); stride > 0; stride >>= 1) {
        int next = min(cell + stride, count - 1);
        cell = texelFetch(sky_shares, first + next).x <= random ? next : cell;
    }
    vec2 span = share_span(first + cell);
    return vec3(cell, saturate((random - span.x) / max(span.y - span.x, TINY)), span.y - span.x);
}

SkyLight sky_draw(vec2 random, out vec3 direction)
{
    vec3 down = share_find(sky_cells.y * (sky_cells.x + 1), sky_cells.y, random.y);
    vec3 along = share_find(int(down.x) * (sky_cells.x + 1), sky_cells.x, random.x);
    vec2 uv = vec2(along.x + along.y, down.x + down.y) / vec2(sky_cells);
    vec2 polar = on_circle(0.5 * uv.y), around = on_circle(uv.x - 0.5) * polar.y;
    direction = vec3(dot(sky_turn, around), polar.x, sky_turn.x * around.y - sky_turn.y * around.x);
    return sky_light_at(uv, down.z * along.z, polar.y);
}

#else

// A plain colour is not sampled.
SkyLight sky_light(vec3 direction)
{
    vec3 color = texelFetch(sky_map, ivec2(0), 0).rgb * sky_intensity;
    return SkyLight(color, color, 0.0);
}

#endif
