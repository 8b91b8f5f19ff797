#include "gpu_scene/environment.h"

#include <stdlib.h>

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

void environment_identify(job *j)
{
    const global_spec *global = &j->request->global;
    for (sky_role role = 0; role < SKY_ROLES && gpu_ok(j->gpu); role++) {
        const asset_ref *map = map_for(global, role);
        if (map)
            asset_source_identify(j->assets, map, &j->sky_contents[role], &j->gpu->error);
        else
            j->sky_contents[role] =
                digest_of(global->color.value, global->color.given ? sizeof global->color.value : 0);
    }
}

static bool load_map(job *j, sky_role role, hdr_image *map)
{
    const global_spec *global = &j->request->global;
    const asset_ref *asset = map_for(global, role);
    glisk_error *error = &j->gpu->error;
    if (asset) {
        asset_bytes file;
        if (!asset_source_read(j->assets, asset, &file, error))
            return false;
        bool loaded = digest_equal(&file.content, &j->sky_contents[role])
                          ? hdr_image_decode(&file, asset, j->limits, map, error)
                          : glisk_error_set(error, GLISK_ERROR_INVALID, asset->pointer,
                                            "the file changed while it was being read; send the request again");
        free(file.bytes);
        return loaded;
    }
    if (!global->color.given)
        return sky_studio(map, error);
    *map = (hdr_image){.width = 1, .height = 1, .rgb = gpu_host_memory(j->gpu, 3, sizeof(float))};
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

static void prepare_role(job *j, sky_role role)
{
    environment *made = &j->skies[role];
    hdr_image map = {0};
    sky prepared;
    if (load_map(j, role, &map) && sky_prepare(&map, &prepared, &j->gpu->error)) {
        made->map = texture_create_map(j->gpu, map.width, map.height, map.rgb);
        made->levels = cube_upload(j->gpu, prepared.levels, prepared.level_count);
        made->irradiance = cube_upload(j->gpu, &prepared.irradiance, 1);
        made->sun_count = prepared.sun_count;
        for (size_t i = 0; i < prepared.sun_count; i++)
            made->suns[i] = prepared.suns[i];
        sky_release(&prepared);
    }
    free(map.rgb);
}

void environment_prepare(job *j)
{
    for (sky_role role = 0; role < SKY_ROLES && gpu_ok(j->gpu); role++) {
        sky_role same = 0;
        while (!digest_equal(&j->sky_contents[same], &j->sky_contents[role]))
            same++;
        if (same < role)
            j->skies[role] = j->skies[same];
        else
            prepare_role(j, role);
    }
}

static float turn_of(const job *j)
{
    return glm_rad((float)fmod(j->request->global.rotation, 360));
}

light environment_sun(const job *j, sky_role role, size_t index)
{
    light sun = j->skies[role].suns[index];
    sun.direction = glms_vec3_rotate(sun.direction, turn_of(j), (vec3s){{0, 1, 0}});
    sun.intensity = glms_vec3_scale(sun.intensity, (float)j->request->global.intensity);
    return sun;
}

void environment_bind(const job *j, sky_role role)
{
    const environment *made = &j->skies[role];
    gpu *g = j->gpu;
    uniform_texture(g, "sky_map", made->map);
    uniform_texture(g, "sky_levels", made->levels);
    uniform_texture(g, "sky_irradiance", made->irradiance);
    uniform_pair(g, "sky_turn", cosf(turn_of(j)), sinf(turn_of(j)));
    uniform_number(g, "sky_intensity", j->request->global.intensity);
    uniform_number(g, "sky_texel_angle", 4 * M_PI / (6.0 * made->levels.width * made->levels.width));
}
