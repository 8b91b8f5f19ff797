/* The field table: /shading_environment. */
#include "request/field.h"

static bool check_global(request_reader *reader, const json_place *at, void *record)
{
    const global_spec *global = record;
    if (global->color.given && global->map.reference)
        return REFUSE("map", "the environment is either a color or a map, not both");
    return true;
}

// clang-format off
#define ROW(member, kind, bit) FIELD(#member, kind, global_spec, member), .reads = READS_##bit
static const field global_rows[] = {
    {ROW(color, optional_color, SKY), RADIANCE, .help = "The same light from every direction."},
    {ROW(map, asset, SKY),
     .help = "An equirectangular picture or a DDS cube, in place of `color`. +Y is at its top and +X at its centre."},
    {ROW(diffuse_map, asset, SKY), .help = "Takes the environment's place for diffuse light."},
    {ROW(specular_map, asset, SKY), .help = "Takes the environment's place in reflections."},
    {ROW(bake_from, optional_vector, PROBES), COORDINATE,
     .help = "Captures the static scene from this point, under `color` or `map`, and uses that as the environment."},
    {ROW(intensity, number, SKY), .initial = "1", RANGE(0, 1e9), .help = "Multiplies the environment's light."},
    {ROW(rotation, number, SKY), .initial = "0", ANGLE, .help = "Turns the environment about +Y, right-handed."},
    {0},
};
#undef ROW

#define ROW(member, kind) FIELD(#member, kind, probe_settings, member), .reads = READS_PROBES
static const field probe_rows[] = {
    {ROW(enabled, flag), .initial = "true", .help = "Whether any probe is used."},
    {FIELD("auto", flag, probe_settings, automatic), .reads = READS_PROBES, .initial = "true",
     .help = "Adds probes for the places that the scene's own do not reach or cannot see."},
    {ROW(bounces, integer), .initial = "16", RANGE(0, 64), .help = "How often light bounces between the surfaces in probes."},
    {ROW(resolution, integer), .initial = "128", RANGE(16, 1024), .unit = "texels", .help = "The side of a cube face."},
    {ROW(parallax, choice), .initial = "\"depth\"", CHOICES("depth", "box", "none"),
     .help = "How a ray finds its place in a probe: by stored distances, by the box, or by direction alone."},
    {0},
};
#undef ROW

#define ROW(member, kind) FIELD(#member, kind, ssr_settings, member), .reads = READS_TIERS
static const field ssr_rows[] = {
    {ROW(enabled, flag), .initial = "true",
     .help = "Whether rays are traced across the picture before probes are asked."},
    {ROW(trace, choice), .initial = "\"hiz\"", CHOICES("hiz", "linear"),
     .help = "March through a depth pyramid, or in growing steps followed by a binary search."},
    {ROW(max_steps, integer), .initial = "96", RANGE(1, 4096),
     .help = "A ray that runs out of steps passes to the next tier."},
    {ROW(step_size, number), .initial = "2", RANGE(0.001, 16384), .unit = "pixels",
     .help = "The linear march's first step."},
    {ROW(step_growth, number), .initial = "1.04", RANGE(1, 2),
     .help = "Each linear step is this many times the one before."},
    {ROW(refine_steps, integer), .initial = "6", RANGE(0, 32),
     .help = "Steps of binary search after the linear march."},
    {ROW(thickness, thickness), .initial = "\"auto\"", CHOICES("auto", "infinite"), RANGE(0, 1e9), .unit = "m",
     .help = "How far behind a visible surface a ray still hits it."},
    {ROW(max_distance, optional_number), LENGTH, .help = "How far a ray is followed. Without it, there is no bound."},
    {ROW(edge_fade, number), .initial = "0", RANGE(0, 0.5),
     .help = "The border over which hits fade into the next tier, as a fraction of the picture."},
    {ROW(max_roughness, number), .initial = "1", RANGE(0, 1),
     .help = "Rougher surfaces get no screen-space reflection."},
    {ROW(rough, choice), .initial = "\"stochastic\"", CHOICES("stochastic", "blur"),
     .help = "Rough reflections come from filtered GGX rays, or from a mirror ray and a blur chosen by roughness."},
    {ROW(rays, integer), .initial = "1", RANGE(1, 64), .help = "Stochastic rays for each pixel and sample."},
    {ROW(blur_levels, integer), .initial = "5", RANGE(1, 8), .help = "Tiers of Gaussian blur, when `rough` is `blur`."},
    {ROW(resolution_scale, number), .initial = "1", RANGE(0.1, 1),
     .help = "Traces at this fraction of the width and height."},
    {ROW(distance_attenuation, flag), .initial = "false",
     .help = "Fades to the next tier as a hit nears `max_distance`."},
    {ROW(fresnel, flag), .initial = "true", .help = "Whether reflections, from every tier, grow stronger at grazing angles."},
    {ROW(diffuse, flag), .initial = "true", .help = "Whether diffuse light tries the screen before probes. World-space rays answer it alone."},
    {0},
};
#undef ROW

static const field ray_rows[] = {
    {FIELD("enabled", flag_or_word, ray_settings, enabled), .reads = READS_TIERS, .initial = "\"auto\"", CHOICES("auto"),
     .help = "Whether rays that the screen cannot answer are traced through the scene's triangles. "
             "`auto` is on, unless the request places probes, switches `probes.enabled` or `probes.auto` off, "
             "or asks for one sample."},
    {0},
};

static const field_group ray_group = {.rows = ray_rows};
static const field_group global_group = {global_rows, .check = check_global,
                                         .schema = "'not': {'required': ['color', 'map']}"};
static const field_group probe_group = {.rows = probe_rows};
static const field_group ssr_group = {.rows = ssr_rows};

#define ROW(member, kind) FIELD(#member, kind, glisk_request, member), .reads = READS_DISPLAY
static const field shading_rows[] = {
    {FIELD("global", section, glisk_request, global), .group = &global_group,
     .help = "The light from far away. With neither `color` nor `map`, a built-in neutral studio."},
    {ROW(background, background), .initial = "\"environment\"", CHOICES("environment", "transparent"), RANGE(0, 1e9),
     .help = "What shows where there is no object. A colour is shown exactly, without exposure or tone mapping."},
    {FIELD("probes", section, glisk_request, probe_settings), .group = &probe_group,
     .help = "Settings that all probes share."},
    {FIELD("ssr", section, glisk_request, ssr), .group = &ssr_group, .help = "Screen-space reflections."},
    {FIELD("rays", section, glisk_request, rays), .group = &ray_group, .help = "World-space rays."},
    {ROW(exposure, exposure), CHOICES("auto"), RANGE(-50, 50), .unit = "stops",
     .help = "At 0, 1 cd/m² is pixel value 1. Without it, 0, or `auto` when a model brings its own lights."},
    {ROW(tonemap, choice), .initial = "\"neutral\"",
     CHOICES("neutral", "aces", "agx", "reinhard", "none"),
     .help = "Applied before the sRGB curve. `neutral` is Khronos PBR Neutral; `none` clips."},
    {0},
};
// clang-format on

const field_group shading_group = {.rows = shading_rows};
