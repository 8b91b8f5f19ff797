#include "gpu_scene/environment.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/program.h"

/* NULL for the colour, or without one the studio. */
static const asset_ref *map_for(const global_spec *global, sky_role role)
{
    const asset_ref *own = role == SKY_DIFFUSE ? &global->diffuse_map : &global->specular_map;
    if (role != SKY_BACKGROUND && own->reference)
        return own;
    if (global->color.given)
        return NULL;
    const asset_ref *others[] = {&global->map, &global->specular_map, &global->diffuse_map};
    for (size_t i = 0; i < sizeof others / sizeof(const asset_ref *); i++)
        if (others[i]->reference)
            return others[i];
    return NULL;
}

bool environment_identify(const global_spec *global, asset_source *assets, environment *out, glisk_error *error)
{
    *out = (environment){.spec = global};
    for (sky_role role = 0; role < SKY_ROLES; role++) {
        const asset_ref *map = map_for(global, role);
        if (role > 0 && map == map_for(global, role - 1))
            out->contents[role] = out->contents[role - 1];
        else if (!map)
            out->contents[role] = digest_of(global->color.value, global->color.given ? sizeof global->color.value : 0);
        else if (!asset_source_identify(assets, map, &out->contents[role], error))
            return false;
    }
    return true;
}

static bool load_read(const environment *e, sky_role role, asset_source *assets, const glisk_limits *limits,
                      sky_load *load, glisk_error *error)
{
    load->content = e->contents[role];
    load->spec = e->spec;
    load->asset = map_for(e->spec, role);
    load->limits = *limits;
    return !load->asset || (asset_source_read(assets, load->asset, &load->file, error) &&
                            (digest_equal(&load->file.content, &load->content) ||
                             glisk_error_set(error, GLISK_ERROR_INVALID, load->asset->pointer,
                                             "the file changed while it was being read; send the request again")));
}

static bool load_decode(sky_load *load, glisk_error *error)
{
    if (load->asset)
        return hdr_image_decode(&load->file, load->asset, &load->limits, &load->map, error);
    if (!load->spec->color.given)
        return sky_studio(&load->map, error);
    load->map = (hdr_image){.width = 1, .height = 1, .rgb = malloc(3 * sizeof(float))};
    for (int i = 0; load->map.rgb && i < 3; i++)
        load->map.rgb[i] = (float)load->spec->color.value[i];
    return load->map.rgb || glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
}

/* It needs neither the device nor the source, so any thread may run it. */
static void load_finish(sky_load *load, glisk_error *error)
{
    bool decoded = load_decode(load, error);
    free(load->file.bytes);
    load->file = (asset_bytes){0};
    load->ready = decoded && sky_prepare(&load->map, &load->prepared, error);
}

static void *finish_in_background(void *load)
{
    load_finish(load, &(glisk_error){0});
    return NULL;
}

void environment_preload(const environment *e, asset_source *assets, const glisk_limits *limits, sky_load *load)
{
    enum { MOST_PIXELS = 4096 * 2048, MOST_FILE_BYTES = 64 << 20 };
    if (e->spec->color.given)
        return;
    bool fits =
        load_read(e, SKY_BACKGROUND, assets, limits, load, &(glisk_error){0}) && load->file.size <= MOST_FILE_BYTES;
    load->limits.image_pixels = limits->image_pixels < MOST_PIXELS ? limits->image_pixels : MOST_PIXELS;
    if (!fits || !background_begin(&load->task, finish_in_background, load))
        sky_load_release(load);
}

void sky_load_release(sky_load *load)
{
    background_wait(&load->task);
    sky_release(&load->prepared);
    free(load->map.rgb);
    free(load->file.bytes);
    memset(load, 0, sizeof *load);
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
        above += cube->rgb[i] > 2 * level ? cube->rgb[i] - 2 * level : 0;
    return above > least_share * total ? (float)level : 0;
}

static sky_maps sky_upload(gpu *g, const hdr_image *map, const sky *prepared)
{
    sky_maps made = {.map = texture_create_map(g, map->width, map->height, map->rgb),
                     .levels = cube_upload(g, prepared->levels, prepared->level_count),
                     .irradiance = cube_upload(g, &prepared->irradiance, 1),
                     .sun_count = prepared->sun_count,
                     .peak_level = peak_level(&prepared->levels[0])};
    for (size_t i = 0; i < prepared->sun_count; i++)
        made.suns[i] = prepared->suns[i];
    return made;
}

environment_maps environment_prepare(gpu *g, const environment *e, asset_source *assets, const glisk_limits *limits,
                                     sky_load *early)
{
    environment_maps maps = {0};
    background_wait(&early->task);
    for (sky_role role = 0; role < SKY_ROLES && gpu_ok(g); role++) {
        sky_role same = 0;
        while (!digest_equal(&e->contents[same], &e->contents[role]))
            same++;
        if (same < role) {
            maps.roles[role] = maps.roles[same];
            continue;
        }
        if (!early->ready || !digest_equal(&early->content, &e->contents[role])) {
            sky_load_release(early);
            if (load_read(e, role, assets, limits, early, &g->error))
                load_finish(early, &g->error);
        }
        if (early->ready)
            maps.roles[role] = sky_upload(g, &early->map, &early->prepared);
        sky_load_release(early);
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
