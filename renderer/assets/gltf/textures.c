/* Images, samplers, textures, and a material's references to them. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "assets/gltf/fields.h"
#include "assets/gltf/parts.h"
#include "assets/gltf/uri.h"
#include "assets/gltf/views.h"

enum { NEAREST = 9728, CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };

static wrap_kind read_wrap(gltf_reader *reader, const json_place *sampler, const char *key)
{
    uint64_t code = gltf_size(reader, sampler, key, 0);
    return code == CLAMP_TO_EDGE ? WRAP_CLAMP : code == MIRRORED_REPEAT ? WRAP_MIRROR : WRAP_REPEAT;
}

static material_map read_sampler(gltf_reader *reader, const json_place *sampler)
{
    material_map map = {.nearest = gltf_size(reader, sampler, "magFilter", 0) == NEAREST};
    map.wrap[0] = read_wrap(reader, sampler, "wrapS");
    map.wrap[1] = read_wrap(reader, sampler, "wrapT");
    return map;
}

/* A texture's own `source` is the fallback for a reader without its extensions. */
static uint32_t read_source(gltf_reader *reader, const json_place *texture)
{
    json_place extensions = gltf_object(reader, texture, "extensions");
    json_place webp = gltf_object(reader, &extensions, "EXT_texture_webp");
    json_place basis = gltf_object(reader, &extensions, "KHR_texture_basisu");
    const json_place *owner = gltf_has(&webp, "source") ? &webp : gltf_has(&basis, "source") ? &basis : texture;
    return gltf_index(reader, owner, "source", reader->images.count);
}

static material_map read_texture(gltf_reader *reader, const json_place *texture, const material_map *samplers)
{
    uint32_t sampler = gltf_index(reader, texture, "sampler", reader->samplers.count);
    material_map map = sampler == MODEL_NONE ? (material_map){0} : samplers[sampler];
    map.image = read_source(reader, texture);
    map.used = map.image != MODEL_NONE;
    return map;
}

void gltf_read_textures(gltf_reader *reader)
{
    model *out = reader->out;
    gltf_list_of(reader, &reader->root, "images", &reader->images);
    gltf_list_of(reader, &reader->root, "samplers", &reader->samplers);
    gltf_list_of(reader, &reader->root, "textures", &reader->textures);
    out->image_count = reader->images.count;
    out->images = gltf_keep(reader, NULL, out->image_count, sizeof *out->images);
    material_map *samplers = gltf_borrow(reader, NULL, reader->samplers.count, sizeof *samplers);
    reader->known_textures = gltf_borrow(reader, NULL, reader->textures.count, sizeof *reader->known_textures);
    for (size_t i = 0; !reader->failed && i < out->image_count; i++)
        out->images[i].name = "";
    for (size_t i = 0; !reader->failed && i < reader->samplers.count; i++)
        samplers[i] = read_sampler(reader, &reader->samplers.items[i]);
    for (size_t i = 0; !reader->failed && i < reader->textures.count; i++)
        reader->known_textures[i] = read_texture(reader, &reader->textures.items[i], samplers);
}

static const char *name_image(gltf_reader *reader, const json_place *image)
{
    char number[24];
    (void)snprintf(number, sizeof number, "#%zu", image->index);
    const char *path = uri_path(reader, image), *name = gltf_text(reader, image, "name", "");
    return gltf_keep_text(reader, path ? path : name[0] ? name : number);
}

static void load_image(gltf_reader *reader, const json_place *place, model_image *out)
{
    gltf_span data = {0};
    if (gltf_has(place, "uri")) {
        uri_read(reader, place, &data);
    } else {
        const gltf_view *view = gltf_view_of(reader, place);
        data = view ? view->data : data;
    }
    uint8_t *bytes = gltf_keep(reader, place, data.size, 1);
    if (!bytes)
        return;
    if (data.size > 0)
        memcpy(bytes, data.bytes, data.size);
    *out = (model_image){name_image(reader, place), bytes, data.size, digest_of(bytes, data.size), NULL};
}

/* Scales, turns and then moves. The turn is counter-clockwise as the picture is seen, in which v runs down. */
static void read_transform(gltf_reader *reader, const json_place *transform, float rows[2][3])
{
    double offset[2] = {0, 0}, scale[2] = {1, 1}, angle = gltf_number(reader, transform, "rotation", 0);
    gltf_numbers(reader, transform, "offset", offset, 2);
    gltf_numbers(reader, transform, "scale", scale, 2);
    const float made[2][3] = {{cos(angle) * scale[0], sin(angle) * scale[1], offset[0]},
                              {0 - sin(angle) * scale[0], cos(angle) * scale[1], offset[1]}};
    memcpy(rows, made, sizeof made);
}

/* Marks the material that is being read, which is the last. */
static void note_unreadable(gltf_reader *reader, const char *key, uint32_t texture)
{
    char fault[200];
    (void)snprintf(fault, sizeof fault, "its %s is /textures/%u, which has no image that can be read", key, texture);
    reader->material_faults[reader->out->material_count - 1] = gltf_keep_text(reader, fault);
}

material_map gltf_texture_map(gltf_reader *reader, const json_place *owner, const char *key, const char *strength_key)
{
    json_place info = gltf_object(reader, owner, key);
    uint32_t texture = info.value ? gltf_required_index(reader, &info, "index", reader->textures.count) : MODEL_NONE;
    if (texture == MODEL_NONE)
        return (material_map){0};
    material_map map = reader->known_textures[texture];
    if (!map.used) {
        note_unreadable(reader, key, texture);
        return (material_map){0};
    }
    if (!reader->out->images[map.image].bytes)
        load_image(reader, &reader->images.items[map.image], &reader->out->images[map.image]);

    json_place extensions = gltf_object(reader, &info, "extensions");
    json_place transform = gltf_object(reader, &extensions, "KHR_texture_transform");
    read_transform(reader, &transform, map.transform);
    uint32_t set = gltf_index(reader, gltf_has(&transform, "texCoord") ? &transform : &info, "texCoord", INT16_MAX);
    map.uv_set = set == MODEL_NONE ? 0 : (int)set;
    map.strength = strength_key ? gltf_number(reader, &info, strength_key, 1) : 1;
    return map;
}
