#include "gpu_scene/environment.h"

#include <stdlib.h>

#include "gpu/program.h"

/* NULL for the colour, or without one the studio. */
static const asset_ref *map_for(const global_spec *global, sky_role role)
{
    const asset_ref *own = role == SKY_DIFFUSE    ? &global->diffuse_map
                           : role == SKY_SPECULAR ? &global->specular_map
                                                  : NULL;
    if (own && own->reference)
        return own;
    if (global->color.given)
        return NULL;
    const asset_ref *others[] = {&global->map, &global->specular_map, &global->diffuse_map};
    for (size_t i = 0; i < sizeof others / sizeof(const asset_ref *); i++)
        if (others[i]->reference)
            return others[i];
    return NULL;
}

environment environment_identify(gpu *g, const global_spec *global, asset_source *assets)
{
    environment e = {.spec = global};
    for (sky_role role = 0; role < SKY_ROLES && gpu_ok(g); role++) {
        const asset_ref *map = map_for(global, role);
        if (map)
            asset_source_identify(assets, map, &e.contents[role], &g->error);
        else
            e.contents[role] = digest_of(global->color.value, global->color.given ? sizeof global->color.value : 0);
    }
    return e;
}

static bool load_map(gpu *g, const environment *e, sky_role role, asset_source *assets, const glisk_limits *limits,
                     hdr_image *map)
{
    const global_spec *global = e->spec;
    const asset_ref *asset = map_for(global, role);
    glisk_error *error = &g->error;
    if (asset) {
        asset_bytes file;
        if (!asset_source_read(assets, asset, &file, error))
            return false;
        bool loaded = digest_equal(&file.content, &e->contents[role])
                          ? hdr_image_decode(&file, asset, limits, map, error)
                          : glisk_error_set(error, GLISK_ERROR_INVALID, asset->pointer,
                                            "the file changed while it was being read; send the request again");
        free(file.bytes);
        return loaded;
    }
    if (!global->color.given)
        return sky_studio(map, error);
    *map = (hdr_image){.width = 1, .height = 1, .rgb = gpu_host_memory(g, 3, sizeof(float))};
    for (int i = 0; map->rgb && i < 3; i++)
        map->rgb[i] = (float)global->color.value[i];
    return map->rgb != NULL;
}

static texture cube_upload(gpu *g, const sky_cube *levels, int count)
{
    texture cube = texture_create_cube(g, levels[0].size, count);
    for (int level = 0; level < count; level++)
        texture_fill_cube(g, cube, level, levels[level].rgb);
    return cube;
}

static float peak_level(const sky_cube *cube)
{
    const double contrast = 4, least_share = 0.15;
    size_t count = (size_t)18 * cube->size * cube->size;
    double total = 0, above = 0;
    for (size_t i = 0; i < count; i++)
        total += cube->rgb[i];
    double level = contrast * total / (double)count;
    for (size_t i = 0; i < count; i++)
        above += fmax(cube->rgb[i] - 2 * level, 0);
    return above > least_share * total ? (float)level : 0;
}

static sky_maps prefilter(gpu *g, const hdr_image *map)
{
    sky prepared;
    if (!sky_prepare(map, &prepared, &g->error))
        return (sky_maps){0};
    sky_maps made = {.map = texture_create_map(g, map->width, map->height, map->rgb),
                     .levels = cube_upload(g, prepared.levels, prepared.level_count),
                     .irradiance = cube_upload(g, &prepared.irradiance, 1),
                     .sun_count = prepared.sun_count,
                     .peak_level = peak_level(&prepared.levels[0])};
    for (size_t i = 0; i < prepared.sun_count; i++)
        made.suns[i] = prepared.suns[i];
    sky_release(&prepared);
    return made;
}

environment_maps environment_prepare(gpu *g, const environment *e, asset_source *assets, const glisk_limits *limits)
{
    environment_maps maps = {0};
    for (sky_role role = 0; role < SKY_ROLES && gpu_ok(g); role++) {
        sky_role same = 0;
        while (!digest_equal(&e->contents[same], &e->contents[role]))
            same++;
        hdr_image map = {0};
        if (same < role)
            maps.roles[role] = maps.roles[same];
        else if (load_map(g, e, role, assets, limits, &map))
            maps.roles[role] = prefilter(g, &map);
        free(map.rgb);
    }
    return maps;
}

bool environment_is_split(const environment *e)
{
    return !digest_equal(&e->contents[SKY_DIFFUSE], &e->contents[SKY_SPECULAR]);
}

double environment_peak_level(const environment *e, sky_role role)
{
    return e->maps.roles[role].peak_level * e->spec->intensity;
}

static float turn_of(const environment *e)
{
    return glm_rad((float)fmod(e->spec->rotation, 360));
}

light environment_sun(const environment *e, sky_role role, size_t index)
{
    light sun = e->maps.roles[role].suns[index];
    sun.direction = glms_vec3_rotate(sun.direction, turn_of(e), (vec3s){{0, 1, 0}});
    sun.intensity = glms_vec3_scale(sun.intensity, (float)e->spec->intensity);
    return sun;
}

void environment_bind(gpu *g, const environment *e, sky_role role)
{
    const sky_maps *made = &e->maps.roles[role];
    uniform_texture(g, "sky_map", made->map);
    uniform_texture(g, "sky_levels", made->levels);
    uniform_texture(g, "sky_irradiance", made->irradiance);
    uniform_pair(g, "sky_turn", cosf(turn_of(e)), sinf(turn_of(e)));
    uniform_number(g, "sky_intensity", e->spec->intensity);
    uniform_number(g, "sky_texel_angle", 4 * M_PI / (6.0 * made->levels.width * made->levels.width));
}
