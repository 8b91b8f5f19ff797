#include "passes/environment.h"

#include <stdlib.h>

void environment_identify(job *j)
{
    const global_spec *global = &j->request->global;
    if (!gpu_ok(j->gpu))
        return;
    if (global->map.reference)
        asset_source_identify(j->assets, &global->map, &j->sky_content, &j->gpu->error);
    else
        j->sky_content = digest_of(global->color.value, global->color.given ? sizeof global->color.value : 0);
}

static bool load_map(job *j, hdr_image *map)
{
    const global_spec *global = &j->request->global;
    glisk_error *error = &j->gpu->error;
    if (global->map.reference) {
        asset_bytes file;
        if (!asset_source_read(j->assets, &global->map, &file, error))
            return false;
        bool loaded = digest_equal(&file.content, &j->sky_content)
                          ? hdr_image_decode(&file, &global->map, j->limits, map, error)
                          : glisk_error_set(error, GLISK_ERROR_INVALID, global->map.pointer,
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

void environment_prepare(job *j)
{
    hdr_image map = {0};
    sky prepared;
    if (load_map(j, &map) && sky_prepare(&map, &prepared, &j->gpu->error)) {
        j->sky.map = texture_create_map(j->gpu, map.width, map.height, map.rgb);
        j->sky.levels = cube_upload(j->gpu, prepared.levels, prepared.level_count);
        j->sky.irradiance = cube_upload(j->gpu, &prepared.irradiance, 1);
        j->sky.sun_count = prepared.sun_count;
        for (size_t i = 0; i < prepared.sun_count; i++)
            j->sky.suns[i] = prepared.suns[i];
        sky_release(&prepared);
    }
    free(map.rgb);
}

static float turn_of(const job *j)
{
    return glm_rad((float)fmod(j->request->global.rotation, 360));
}

light environment_sun(const job *j, size_t index)
{
    light sun = j->sky.suns[index];
    sun.direction = glms_vec3_rotate(sun.direction, turn_of(j), (vec3s){{0, 1, 0}});
    sun.intensity = glms_vec3_scale(sun.intensity, (float)j->request->global.intensity);
    return sun;
}

void environment_bind(const job *j)
{
    gpu *g = j->gpu;
    uniform_texture(g, "sky_map", j->sky.map);
    uniform_texture(g, "sky_levels", j->sky.levels);
    uniform_texture(g, "sky_irradiance", j->sky.irradiance);
    uniform_pair(g, "sky_turn", cosf(turn_of(j)), sinf(turn_of(j)));
    uniform_number(g, "sky_intensity", j->request->global.intensity);
    uniform_number(g, "sky_texel_angle", 4 * M_PI / (6.0 * j->sky.levels.width * j->sky.levels.width));
}
