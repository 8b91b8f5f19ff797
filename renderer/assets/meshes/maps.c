/* A material's pictures. One that fits its slot stays encoded; the others are decoded and combined here. */
#include <math.h>

#include "assets/meshes/parts.h"
#include "base/list.h"
#include "base/srgb.h"

/* How far white stands above black in a height map, as a share of the picture's width. */
static const float BUMP_HEIGHT = 0.005F;

typedef enum { AS_STORED, COLOR_AND_ALPHA, ROUGHNESS_AND_METALLIC, NORMALS_OF_BUMP } method;

typedef struct {
    method method;
    float strength; /* of heights. It goes into their normals, since 8 bits would lose a gentle slope. */
} recipe;

static bool find_image(const mesh_reader *reader, const digest *key, uint32_t *index)
{
    size_t place = 0;
    bool found = digest_map_find(&reader->image_places, key, &place);
    *index = (uint32_t)place;
    return found;
}

static uint32_t add_image(mesh_reader *reader, const digest *key, model_image image)
{
    if (!digest_map_put(&reader->image_places, key, reader->image_count) ||
        !LIST_APPEND(reader->images, reader->image_count, image))
        mesh_fail_memory(reader);
    return reader->failed ? MODEL_NONE : (uint32_t)reader->image_count - 1;
}

/* MODEL_NONE without a path, and on failure. */
static uint32_t stored_image(mesh_reader *reader, const char *path)
{
    if (!path || reader->failed)
        return MODEL_NONE;
    digest key = digest_of(path, strlen(path));
    uint32_t index;
    if (find_image(reader, &key, &index))
        return index;
    size_t size = 0;
    uint8_t *bytes = mesh_read_side(reader, path, false, &size);
    uint8_t *kept = bytes ? mesh_keep_items(reader, size, 1) : NULL;
    if (kept)
        memcpy(kept, bytes, size);
    free(bytes);
    const char *name = mesh_keep_name(reader, (span){path, strlen(path)});
    return kept ? add_image(reader, &key, (model_image){name, kept, size, digest_of(kept, size), NULL}) : MODEL_NONE;
}

static bitmap *decode(mesh_reader *reader, uint32_t index)
{
    if (index == MODEL_NONE || reader->failed)
        return NULL;
    const model_image *image = &reader->images[index];
    glisk_error cause;
    size_t bytes = 0;
    bitmap *pixels = bitmap_as_stored.decode(&(asset_bytes){(uint8_t *)image->bytes, image->size, image->content},
                                             &(asset_ref){image->name, NULL}, reader->file->limits, &bytes, &cause);
    if (!pixels)
        mesh_fail_as(reader, cause.code, "the image %s", cause.detail);
    return pixels;
}

/* A channel of the texel that lies under one of `made`, which repeats. 1 without a picture. */
static float sample(const bitmap *from, const bitmap *made, int x, int y, int channel)
{
    if (!from)
        return 1;
    size_t column = (size_t)((x + made->width) % made->width) * (size_t)from->width / (size_t)made->width;
    size_t row = (size_t)((y + made->height) % made->height) * (size_t)from->height / (size_t)made->height;
    return bitmap_sample(from, 4 * (row * (size_t)from->width + column) + (size_t)channel);
}

static vec4s combine(recipe how, const bitmap *first, const bitmap *second, const bitmap *made, int x, int y)
{
    if (how.method == ROUGHNESS_AND_METALLIC)
        return (vec4s){{1, sample(first, made, x, y, 1), sample(second, made, x, y, 2), 1}};
    if (how.method == NORMALS_OF_BUMP) {
        float right = sample(first, made, x + 1, y, 0) - sample(first, made, x - 1, y, 0);
        float up = sample(first, made, x, y - 1, 0) - sample(first, made, x, y + 1, 0);
        vec3s normal = glms_vec3_normalize(
            (vec3s){{-right * how.strength, -up * how.strength, 2 / (BUMP_HEIGHT * (float)made->width)}});
        return glms_vec4(glms_vec3_adds(glms_vec3_scale(normal, 0.5F), 0.5F), 1);
    }
    vec4s color = {.w = sample(second, made, x, y, second && second->translucent ? 3 : 1)};
    for (int i = 0; i < 3; i++) {
        float value = sample(first, made, x, y, i);
        color.raw[i] = first && first->type == SAMPLE_FLOAT ? srgb_encode(value) : value;
    }
    return color;
}

static const bitmap *make_picture(mesh_reader *reader, recipe how, const bitmap *first, const bitmap *second)
{
    const bitmap *larger = !first || (second && second->width > first->width) ? second : first;
    bitmap *made = larger ? mesh_keep_items(reader, 1, sizeof *made) : NULL;
    size_t bytes = made ? 4 * (size_t)larger->width * (size_t)larger->height : 0;
    uint8_t *rgba = made && mesh_spend(reader, bytes) ? mesh_keep_items(reader, bytes, 1) : NULL;
    if (!rgba)
        return NULL;
    *made = (bitmap){larger->width, larger->height, SAMPLE_U8, .rgba = rgba};
    for (int y = 0; y < made->height; y++) {
        for (int x = 0; x < made->width; x++, rgba += 4) {
            vec4s texel = combine(how, first, second, made, x, y);
            for (int i = 0; i < 4; i++)
                rgba[i] = (uint8_t)lrintf(255 * fminf(fmaxf(texel.raw[i], 0), 1));
            made->translucent |= rgba[3] < 255;
        }
    }
    return made;
}

/* `bump` names heights by the format's rules, and normals as Blender writes it. Normals lean towards blue. */
static bool holds_normals(const bitmap *picture)
{
    size_t count = (size_t)picture->width * (size_t)picture->height;
    double excess = 0;
    for (size_t i = 0; i < count; i++)
        excess +=
            bitmap_sample(picture, 4 * i + 2) - (bitmap_sample(picture, 4 * i) + bitmap_sample(picture, 4 * i + 1)) / 2;
    return picture->two_channel || excess > 0.1 * (double)count;
}

static uint32_t combined_image(mesh_reader *reader, recipe how, const uint32_t parts[2])
{
    hasher hash = hasher_begin();
    hasher_add(&hash, &how, sizeof how);
    for (int i = 0; i < 2; i++)
        hasher_add(&hash, parts[i] == MODEL_NONE ? &(digest){0} : &reader->images[parts[i]].content, sizeof(digest));
    digest key = hasher_end(&hash);
    uint32_t index;
    if (find_image(reader, &key, &index))
        return index;
    bitmap *pictures[2] = {decode(reader, parts[0]), decode(reader, parts[1])};
    model_image made = {.name = "", .content = key};
    if (how.method == NORMALS_OF_BUMP && pictures[0] && holds_normals(pictures[0]))
        made = reader->images[parts[0]];
    else
        made.pixels = make_picture(reader, how, pictures[0], pictures[1]);
    for (int i = 0; i < 2; i++)
        if (pictures[i])
            bitmap_as_stored.release(pictures[i]);
    return add_image(reader, &key, made);
}

static float bounded(float value)
{
    return fminf(fmaxf(value, -1e9F), 1e9F);
}

/* The first map's options hold for both. They are meant for a v that runs up, and the vertices' runs down. */
static material_map make_map(mesh_reader *reader, method way, const mtl_map *first, const mtl_map *second)
{
    const mtl_map *lead = first->path ? first : second;
    if (!lead->path)
        return (material_map){0};
    recipe how = {way, bounded(lead->strength)};
    uint32_t parts[2] = {stored_image(reader, first->path), stored_image(reader, second->path)};
    uint32_t image = how.method == AS_STORED || reader->failed ? parts[0] : combined_image(reader, how, parts);
    wrap_kind wrap = lead->clamp ? WRAP_CLAMP : WRAP_REPEAT;
    return (material_map){.used = true,
                          .image = image,
                          .transform = {{bounded(lead->scale[0]), 0, bounded(lead->offset[0])},
                                        {0, bounded(lead->scale[1]), bounded(1 - lead->scale[1] - lead->offset[1])}},
                          .wrap = {wrap, wrap},
                          .strength = !reader->failed && reader->images[image].pixels ? 1 : how.strength};
}

void mesh_maps_convert(mesh_reader *reader, const mtl_map *maps, material *out)
{
    const mtl_map *diffuse = &maps[MTL_DIFFUSE], *alpha = &maps[MTL_ALPHA], none = {0};
    bool own_alpha = !alpha->path || (diffuse->path && strcmp(diffuse->path, alpha->path) == 0);
    out->maps[MAP_BASE_COLOR] = make_map(reader, own_alpha ? AS_STORED : COLOR_AND_ALPHA, diffuse, alpha);
    out->maps[MAP_EMISSIVE] = make_map(reader, AS_STORED, &maps[MTL_EMISSIVE], &none);
    out->maps[MAP_METALLIC_ROUGHNESS] =
        make_map(reader, ROUGHNESS_AND_METALLIC, &maps[MTL_ROUGHNESS], &maps[MTL_METALLIC]);
    out->maps[MAP_NORMAL] = maps[MTL_NORMAL].path ? make_map(reader, AS_STORED, &maps[MTL_NORMAL], &none)
                                                  : make_map(reader, NORMALS_OF_BUMP, &maps[MTL_BUMP], &none);
}
