/* Makes each of a material's files from the images chosen for it, one file at a time so that few are in memory. */
#include "glisk/material.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "assets/materials/dds_writer.h"
#include "assets/materials/job.h"
#include "assets/materials/set_roles.h"

enum { MATERIAL_FILE_VERSION = 1, RED = 0, GREEN, BLUE, ALPHA };

typedef struct {
    set_files set;
    const set_file *chosen[ROLE_COUNT];
    cJSON *settings, *warnings;
    const glisk_progress *progress;
    glisk_material *material;
    glisk_error *error;
} generator;

/* Fails with the generator's error unless the memory was there. */
static bool allocated(generator *job, bool success)
{
    return success || material_fail_memory(job->error);
}

static bool set_number(generator *job, const char *field, double value)
{
    return allocated(job, cJSON_AddNumberToObject(job->settings, field, value));
}

static bool set_text(generator *job, const char *field, const char *value)
{
    return allocated(job, cJSON_AddStringToObject(job->settings, field, value));
}

/* Writes `grid` as STEM.dds, and names that in the field STEM_map. */
static bool add_map(generator *job, const char *stem, const texel_grid *grid, map_file_format format)
{
    glisk_material_map *map = &job->material->maps[job->material->map_count++];
    (void)snprintf(map->field, sizeof map->field, "%s_map", stem);
    (void)snprintf(map->name, sizeof map->name, "%s.dds", stem);
    return dds_write(grid, format, job->progress, &map->bytes, &map->size, job->error) &&
           set_text(job, map->field, map->name);
}

static bool decode(generator *job, map_role role, bitmap *image)
{
    return material_keep_going(job->progress, job->error) &&
           set_files_decode(&job->set, job->chosen[role], image, job->error);
}

/* Leaves `grid` as it is if it is filled already or the set has no such map. */
static bool load(generator *job, map_role role, bool (*convert)(const bitmap *, texel_grid *), texel_grid *grid)
{
    if (grid->samples || !job->chosen[role])
        return true;
    bitmap image;
    if (!decode(job, role, &image))
        return false;
    bool converted = convert(&image, grid);
    free(image.rgba);
    if (converted && (role == ROLE_GLOSSINESS || role == ROLE_NORMAL_DX))
        grid_invert_channel(grid, role == ROLE_NORMAL_DX ? GREEN : RED);
    return allocated(job, converted);
}

static bool grid_from_grey(const bitmap *image, texel_grid *out)
{
    return grid_from_channel(image, RED, out);
}

/* Some opacity maps are white throughout, with the shape in their own alpha. */
static bool grid_from_opacity(const bitmap *image, texel_grid *out)
{
    bool white = image->translucent;
    for (size_t i = 0; white && i < (size_t)image->width * image->height; i++)
        white = bitmap_sample(image, 4 * i) >= 1 || bitmap_sample(image, 4 * i + ALPHA) <= 0;
    return grid_from_channel(image, white ? ALPHA : RED, out);
}

static bool join_opacity(texel_grid *color, texel_grid *opacity)
{
    if (!opacity->samples)
        return true;
    uint8_t white[4] = {255, 255, 255, 255};
    if (!color->samples &&
        !grid_from_color(&(bitmap){.width = 1, .height = 1, .type = SAMPLE_U8, .rgba = white}, color))
        return false;
    if (!(grid_texels(color) < grid_texels(opacity) ? grid_upsample(color, opacity) : grid_upsample(opacity, color)))
        return false;
    for (size_t i = 0; i < grid_texels(color); i++)
        color->samples[4 * i + ALPHA] = opacity->samples[i];
    return true;
}

/* A cut-out has partial alpha only along its edges. What is nearly 1 throughout is a lossy file's noise. */
static const char *alpha_mode_of(const texel_grid *color)
{
    size_t clear = 0, partial = 0, solid = 0;
    for (size_t i = 0; color->samples && i < grid_texels(color); i++) {
        float alpha = (float)color->samples[4 * i + ALPHA] / GRID_ONE;
        *(alpha < 0.05F ? &clear : alpha < 0.97F ? &partial : &solid) += 1;
    }
    if (clear + partial == 0)
        return "opaque";
    return clear > partial && solid > partial / 2 ? "mask" : "blend";
}

static bool make_base_color(generator *job)
{
    if (!job->chosen[ROLE_BASE_COLOR])
        material_warn(job->warnings, "the set has no colour map, so the material is white");
    texel_grid color = {0}, opacity = {0};
    bool made = load(job, ROLE_BASE_COLOR, grid_from_color, &color) &&
                load(job, ROLE_OPACITY, grid_from_opacity, &opacity) && allocated(job, join_opacity(&color, &opacity));
    grid_free(&opacity);
    made = made && (!color.samples || add_map(job, "base_color", &color, MAP_FILE_BC7_SRGB)) &&
           set_text(job, "alpha_mode", alpha_mode_of(&color));
    grid_free(&color);
    return made;
}

/* The slopes of a real surface have no curl: X changes down the image as Y does across it. With OpenGL's upward Y the
 * two changes have opposite signs, and with DirectX's the same. */
static bool looks_like_directx(const texel_grid *normals)
{
    double product = 0, squares = 0;
    size_t row = 3 * (size_t)normals->width;
    for (int y = 0; y + 1 < normals->height; y++)
        for (int x = 0; x + 1 < normals->width; x++) {
            const uint16_t *top = &normals->samples[y * row + 3 * (size_t)x], *bottom = top + row;
            double down = bottom[RED] + bottom[3 + RED] - top[RED] - top[3 + RED];
            double across = top[3 + GREEN] + bottom[3 + GREEN] - top[GREEN] - bottom[GREEN];
            product += down * across;
            squares += (down * down + across * across) / 2;
        }
    return product > 0.3 * squares;
}

static bool make_normal(generator *job)
{
    texel_grid normals = {0};
    bool made = true;
    for (map_role role = ROLE_NORMAL_GL; made && !normals.samples && role <= ROLE_NORMAL; role++) {
        made = load(job, role, grid_from_normals, &normals);
        if (made && normals.samples && role == ROLE_NORMAL && looks_like_directx(&normals))
            material_warn(job->warnings,
                          "\"%.600s\" was read as an OpenGL normal map, but its slopes look like DirectX's; to have "
                          "it turned over, end its name in _NormalDX or list its suffix under \"normal_dx\"",
                          job->chosen[role]->path);
    }
    made = made && (!normals.samples || add_map(job, "normal", &normals, MAP_FILE_BC5));
    grid_free(&normals);
    return made;
}

/* Fills the planes from `first` on that are still absent, each from its channel of a packed map. */
static bool load_packed(generator *job, map_role role, int first, texel_grid planes[3])
{
    while (first <= BLUE && planes[first].samples)
        first++;
    if (!job->chosen[role] || first > BLUE)
        return true;
    bitmap image;
    if (!decode(job, role, &image))
        return false;
    bool converted = true;
    for (int c = first; converted && c <= BLUE; c++)
        converted = planes[c].samples || grid_from_channel(&image, c, &planes[c]);
    free(image.rgba);
    return allocated(job, converted);
}

/* At the size of the largest plane. An absent one is unoccluded, fully rough or not metal. */
static bool pack_planes(texel_grid planes[3], texel_grid *packed)
{
    for (int c = RED; c <= BLUE; c++)
        if (grid_texels(&planes[c]) > grid_texels(packed))
            *packed = planes[c];
    if (!grid_create(packed->width, packed->height, 3, GRID_DATA, packed))
        return false;
    for (int c = RED; c <= BLUE; c++) {
        if (planes[c].samples && !grid_upsample(&planes[c], packed))
            return false;
        for (size_t i = 0; i < grid_texels(packed); i++)
            packed->samples[3 * i + c] = planes[c].samples ? planes[c].samples[i] : c == BLUE ? 0 : GRID_ONE;
    }
    return true;
}

static bool add_planes(generator *job, texel_grid planes[3])
{
    if (!planes[GREEN].samples && !planes[BLUE].samples)
        return !planes[RED].samples || add_map(job, "occlusion", &planes[RED], MAP_FILE_BC4);
    texel_grid packed = {0};
    bool added = allocated(job, pack_planes(planes, &packed)) &&
                 add_map(job, "metallic_roughness", &packed, MAP_FILE_BC7) &&
                 (!planes[RED].samples || set_text(job, "occlusion_map", "metallic_roughness.dds"));
    grid_free(&packed);
    return added;
}

/* A map with a file to itself goes before a packed one, whose channels have often bled into each other. */
static bool make_occlusion_roughness_metalness(generator *job)
{
    texel_grid planes[3] = {0};
    bool made = load(job, ROLE_OCCLUSION, grid_from_grey, &planes[RED]) &&
                load(job, ROLE_ROUGHNESS, grid_from_grey, &planes[GREEN]) &&
                load(job, ROLE_GLOSSINESS, grid_from_grey, &planes[GREEN]) &&
                load(job, ROLE_METALNESS, grid_from_grey, &planes[BLUE]) && load_packed(job, ROLE_ORM, RED, planes) &&
                load_packed(job, ROLE_METALLIC_ROUGHNESS, GREEN, planes) && add_planes(job, planes) &&
                set_number(job, "metallic", planes[BLUE].samples ? 1 : 0) && set_number(job, "roughness", 1);
    for (int c = RED; c <= BLUE; c++)
        grid_free(&planes[c]);
    return made;
}

static bool make_emissive(generator *job)
{
    texel_grid color = {0};
    bool made = load(job, ROLE_EMISSIVE, grid_from_color, &color) &&
                (!color.samples || add_map(job, "emissive", &color, MAP_FILE_BC7_SRGB));
    grid_free(&color);
    return made;
}

/* No set says how deep its relief is, and any guess would tear or bury some object, so the scale starts at 0. */
static bool make_displacement(generator *job)
{
    if (!job->chosen[ROLE_DISPLACEMENT])
        return true;
    bitmap image;
    if (!decode(job, ROLE_DISPLACEMENT, &image))
        return false;
    texel_grid heights = {0};
    bool made = allocated(job, grid_from_heights(&image, &heights));
    free(image.rgba);
    made = made && add_map(job, "displacement", &heights, image.type == SAMPLE_U8 ? MAP_FILE_L8 : MAP_FILE_L16) &&
           set_number(job, "displacement_scale", 0);
    grid_free(&heights);
    return made;
}

static bool generate(generator *job, const glisk_material_desc *desc)
{
    if (!allocated(job, job->settings && job->warnings) || !set_files_open(&job->set, desc, job->error) ||
        !set_roles_choose(&job->set, job->chosen, job->warnings, job->error))
        return false;
    if (!set_number(job, "version", MATERIAL_FILE_VERSION) || !make_base_color(job) || !make_normal(job) ||
        !make_occlusion_roughness_metalness(job) || !make_emissive(job) || !make_displacement(job))
        return false;
    job->material->settings = cJSON_PrintUnformatted(job->settings);
    job->material->warnings = cJSON_PrintUnformatted(job->warnings);
    return allocated(job, job->material->settings && job->material->warnings);
}

bool glisk_material_generate(const glisk_material_desc *desc, const glisk_progress *progress, glisk_material *material,
                             glisk_error *error)
{
    *material = (glisk_material){0};
    generator job = {.settings = cJSON_CreateObject(),
                     .warnings = cJSON_CreateArray(),
                     .progress = progress,
                     .material = material,
                     .error = error};
    bool generated = generate(&job, desc);
    set_files_close(&job.set);
    cJSON_Delete(job.settings);
    cJSON_Delete(job.warnings);
    if (!generated)
        glisk_material_release(material);
    return generated;
}

/* One file can serve two fields, so they are found by the name that they hold. */
static bool rename_maps(cJSON *settings, const glisk_material *material, const char *const *references)
{
    for (cJSON *field = settings->child; field; field = field->next)
        for (size_t i = 0; cJSON_IsString(field) && i < material->map_count; i++) {
            if (strcmp(field->valuestring, material->maps[i].name) != 0)
                continue;
            if (!cJSON_SetValuestring(field, references[i]))
                return false;
            break;
        }
    return true;
}

char *glisk_material_json(const glisk_material *material, const char *const *references)
{
    cJSON *settings = cJSON_Parse(material->settings);
    char *text =
        settings && (!references || rename_maps(settings, material, references)) ? cJSON_Print(settings) : NULL;
    cJSON_Delete(settings);
    return text;
}

void glisk_material_release(glisk_material *material)
{
    for (size_t i = 0; i < material->map_count; i++)
        free(material->maps[i].bytes);
    free(material->settings);
    free(material->warnings);
    *material = (glisk_material){0};
}
