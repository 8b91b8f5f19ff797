/* Makes the scene's materials and images, each when it is first used. */
#include "scene/builder/builder.h"

#include <inttypes.h>

#include "base/list.h"

/* A scene may hold this many pictures of the greatest size. */
enum { LARGEST_IMAGES = 4 };

/* The layers as one, each over the material file that it names. */
static material_spec merge_layers(const builder *b, const material_recipe *recipe, material_info *made, hasher *hash)
{
    material_spec merged = b->request->default_material;
    for (size_t i = 0; i < MATERIAL_LAYERS; i++) {
        const material_spec *layer = recipe->layers[i];
        if (layer && layer->asset.reference)
            material_spec_override(&merged, &asset_set_entry(&b->assets, &layer->asset)->material);
        if (layer)
            material_spec_override(&merged, layer);
    }
    made->from_assets = recipe->file || merged.asset.reference;
    material_spec_hash(&merged, hash);
    return merged;
}

static bool gives_map(const material_spec *spec, map_slot slot)
{
    return slot != NO_MAP && spec->given.maps[slot];
}

/* A map that is given starts its factor at 1, alpha apart, so that it shows as it is. */
static void override_factor(float *factor, size_t bytes, const double *given, bool map_given)
{
    for (size_t i = 0; i < bytes / sizeof *factor; i++)
        factor[i] = given ? (float)given[i] : map_given && i < 3 ? 1 : factor[i];
}

/* These have no place beside specular and glossiness, or mean something else there. */
static bool needs_metallic_workflow(const material_spec *spec)
{
    return spec->given.metallic || spec->given.maps[MAP_METALLIC_ROUGHNESS] || spec->given.ior ||
           spec->given.specular_color || spec->given.maps[MAP_SPECULAR_COLOR];
}

static void override_factors(material *target, const material_spec *spec)
{
    if (target->specular_glossiness && needs_metallic_workflow(spec)) {
        target->specular_glossiness = false;
        target->specular_color = glms_vec3_one();
        target->maps[MAP_SPECULAR_COLOR].used = false;
        target->metallic = 0;
    }
    if (spec->given.alpha_mode)
        target->alpha_mode = spec->alpha_mode;
    if (spec->given.unlit)
        target->unlit = spec->unlit;
    if (spec->given.thickness_map)
        target->thickness = 1;
#define OVERRIDE(type, name, initial, map)                                                                             \
    override_factor((float *)&target->name, sizeof target->name,                                                       \
                    spec->given.name ? (const double *)&spec->name : NULL, gives_map(spec, map));
    MATERIAL_FACTORS(OVERRIDE)
}

static bool count_texels(builder *b, const bitmap *pixels, const asset_ref *asset)
{
    b->texels += (uint64_t)pixels->width * (uint64_t)pixels->height;
    if (b->texels / LARGEST_IMAGES <= b->limits->image_pixels)
        return true;
    return glisk_error_set(
        b->error, GLISK_ERROR_TOO_LARGE, asset->pointer,
        "with \"%s\" the scene's maps have more pixels than %d times the limit image_pixels, %" PRIu64,
        asset_label(asset), LARGEST_IMAGES, b->limits->image_pixels);
}

static bool share_image(builder *b, scene_image image, const asset_ref *asset, uint32_t *index)
{
    scene *world = b->world;
    size_t place = world->image_count;
    if (!digest_map_find(&b->image_places, &image.key, &place)) {
        if (!count_texels(b, image.pixels, asset))
            return false;
        if (!digest_map_put(&b->image_places, &image.key, place) ||
            !LIST_APPEND(world->images, world->image_count, image))
            return builder_fail_memory(b);
    }
    *index = (uint32_t)place;
    return true;
}

/* Of the base colour's map: the least alpha of a texel that a mask shows, -1 for blending, and 0 if alpha is ignored.
 */
static float texel_cutoff(const material *target)
{
    if (target->alpha_mode == ALPHA_BLEND)
        return -1;
    return target->alpha_mode == ALPHA_MASK ? target->alpha_cutoff / fmaxf(target->base_color.w, FLT_MIN) : 0;
}

/* Where alpha counts it shapes the mipmaps, so each cutoff has an image of its own. */
static scene_image with_cutoff(scene_image image, float cutoff)
{
    if (cutoff == 0 || !image.pixels->translucent)
        return image;
    return (scene_image){image.pixels, asset_cache_key("cutoff", &image.key, &cutoff, sizeof cutoff), cutoff};
}

/* Points the map at one of the scene's images: the one that is given, or else the model's. */
static bool set_map(builder *b, const asset_entry *file, const asset_ref *given, float cutoff, material_map *map)
{
    scene_image image = {0};
    if (given->reference) {
        *map = (material_map){.used = true, .transform = {{1, 0, 0}, {0, 1, 0}}, .strength = 1};
        image.pixels = asset_set_image(&b->assets, given, &image.key);
        return image.pixels && share_image(b, with_cutoff(image, cutoff), given, &map->image);
    }
    if (!map->used || !file)
        return true;
    const model_image *embedded = &file->model->images[map->image];
    image = (scene_image){asset_set_model_image(&b->assets, file->named, embedded), .key = embedded->content};
    return image.pixels && share_image(b, with_cutoff(image, cutoff), file->named, &map->image);
}

/* The least that the texels which the scene may still take would fill. */
static uint64_t bytes_left(const builder *b)
{
    double texels = (double)LARGEST_IMAGES * (double)b->limits->image_pixels - (double)b->texels;
    return (uint64_t)fmin(fmax(4 * texels, 0), (double)b->limits->memory_bytes / 4);
}

void materials_preload(builder *b, const asset_entry *file, const bool *used)
{
    const model *source = file->model;
    asset_wish *wishes = calloc(source->image_count + 1, sizeof *wishes);
    for (size_t i = 0; wishes && i < source->material_count * MAP_SLOTS; i++) {
        const material_map *map = &source->materials[i / MAP_SLOTS].parameters.maps[i % MAP_SLOTS];
        const model_image *image = used[i / MAP_SLOTS] && map->used ? &source->images[map->image] : NULL;
        if (image && !image->pixels)
            wishes[map->image] = (asset_wish){{image->name, file->named->pointer},
                                              {(uint8_t *)image->bytes, image->size, image->content}};
    }
    size_t count = 0;
    for (size_t i = 0; wishes && i < source->image_count; i++)
        if (wishes[i].file.bytes)
            wishes[count++] = wishes[i];
    asset_cache_preload(b->cache, &bitmap_as_stored, wishes, count, bytes_left(b));
    free(wishes);
}

static void preload_given_maps(builder *b, const material_spec *spec)
{
    asset_wish wishes[MAP_SLOTS];
    size_t count = 0;
    for (const asset_ref *map = spec->maps; map < spec->maps + MAP_SLOTS; map++)
        if (map->reference)
            wishes[count++] = (asset_wish){*map, {.content = asset_set_entry(&b->assets, map)->content}};
    if (count > 1)
        asset_cache_preload(b->cache, &bitmap_upright, wishes, count, bytes_left(b));
}

static bool set_maps(builder *b, const asset_entry *file, const material_spec *spec, material *target)
{
    preload_given_maps(b, spec);
    for (size_t slot = 0; slot < MAP_SLOTS; slot++) {
        material_map *map = &target->maps[slot];
        if (!set_map(b, file, &spec->maps[slot], slot == MAP_BASE_COLOR ? texel_cutoff(target) : 0, map))
            return false;
        for (int i = 0; spec->given.uv_scale && i < 6; i++)
            map->transform[i / 3][i % 3] *= (float)spec->uv_scale[i / 3];
    }
    return true;
}

static bool set_displacement(builder *b, const material_spec *spec, const material *target, displacement *heights)
{
    const asset_ref *asset = &spec->displacement_map;
    if (!asset->reference || spec->displacement_scale == 0)
        return true;
    *heights = (displacement){.scale = (float)spec->displacement_scale,
                              .uv_scale = {(float)spec->uv_scale[0], (float)spec->uv_scale[1]},
                              .keep_normals = target->maps[MAP_NORMAL].used};
    heights->picture = asset_set_image(&b->assets, asset, &heights->content);
    return heights->picture && count_texels(b, heights->picture, asset);
}

static unsigned alpha_flags(const material *target, bool varied)
{
    float alpha = target->base_color.w;
    if (target->alpha_mode == ALPHA_OPAQUE)
        return INSTANCE_OPAQUE;
    if (target->alpha_mode == ALPHA_MASK ? alpha < target->alpha_cutoff : alpha <= 0)
        return INSTANCE_ALPHA_ZERO;
    if (target->alpha_mode == ALPHA_MASK)
        return INSTANCE_OPAQUE | (varied ? INSTANCE_ALPHA_VARIES : 0);
    if (varied)
        return INSTANCE_ALPHA_VARIES | INSTANCE_OPAQUE | INSTANCE_BLENDED;
    return alpha >= 1 ? INSTANCE_OPAQUE : INSTANCE_BLENDED;
}

/* A smooth thin wall lets light straight through. */
static bool refracts(const material *target)
{
    return target->thickness > 0 || (target->roughness > FROSTED_ROUGHNESS && target->ior != 1);
}

static unsigned resolve_alpha(const scene *world, bool translucent_vertices, material *target)
{
    const material_map *map = &target->maps[MAP_BASE_COLOR];
    unsigned flags =
        alpha_flags(target, translucent_vertices || (map->used && world->images[map->image].pixels->translucent));
    if (target->alpha_mode != ALPHA_BLEND && !(flags & INSTANCE_ALPHA_VARIES))
        target->base_color.w = 1;
    if (target->transmission > 0 && !(flags & INSTANCE_ALPHA_ZERO))
        flags = (flags | INSTANCE_BLENDED | (refracts(target) ? INSTANCE_REFRACTS : 0)) & ~(unsigned)INSTANCE_OPAQUE;
    return flags;
}

static void hash_images(const scene *world, const material *target, material_info *made, hasher *hash)
{
    for (size_t slot = 0; slot < MAP_SLOTS; slot++) {
        made->from_assets |= target->maps[slot].used;
        if (target->maps[slot].used)
            hasher_add(hash, &world->images[target->maps[slot].image].key, sizeof(digest));
    }
    made->from_assets |= made->heights.picture != NULL;
    hasher_add(hash, &made->heights.content, sizeof(digest));
}

static hasher hash_start(const material_recipe *recipe)
{
    hasher hash = hasher_begin();
    uint32_t choice[] = {recipe->file ? recipe->embedded : MODEL_NONE, recipe->translucent_vertices, recipe->black,
                         recipe->hairline};
    hasher_add(&hash, choice, sizeof choice);
    if (recipe->file)
        hasher_add(&hash, &recipe->file->content, sizeof(digest));
    return hash;
}

/* Lines and points have no surface to light, so they show the sum of their base colour and emission, as glTF advises.
 */
static void make_hairline(material *target, material_spec *spec)
{
    for (int i = 0; i < 3 && !target->unlit && !target->maps[MAP_EMISSIVE].used && !gives_map(spec, MAP_EMISSIVE); i++)
        target->base_color.raw[i] = fminf(target->base_color.raw[i] + target->emissive.raw[i], 1);
    target->unlit = true;
    spec->displacement_scale = 0;
}

/* So that no pass is run for what an unlit surface does not show. */
static void drop_lighting(material *target)
{
    target->transmission = target->diffuse_transmission = target->clearcoat = 0;
    target->anisotropy = target->iridescence = 0;
    target->sheen_color = target->emissive = glms_vec3_zero();
}

static bool add_material(builder *b, const material_recipe *recipe)
{
    scene *world = b->world;
    material_info made = {0};
    hasher hash = hash_start(recipe);
    material_spec spec = merge_layers(b, recipe, &made, &hash);
    material target = recipe->file ? recipe->file->model->materials[recipe->embedded].parameters : material_plain();
    if (recipe->black) {
        target.base_color = (vec4s){{0, 0, 0, 1}};
        target.specular = target.screen_specular = target.screen_diffuse = 0;
    }
    override_factors(&target, &spec);
    if (recipe->hairline)
        make_hairline(&target, &spec);
    if (target.unlit)
        drop_lighting(&target);
    if (!set_maps(b, recipe->file, &spec, &target) || !set_displacement(b, &spec, &target, &made.heights))
        return false;
    made.flags = resolve_alpha(world, recipe->translucent_vertices, &target) | (target.unlit ? INSTANCE_UNLIT : 0);
    hash_images(world, &target, &made, &hash);
    made.key = hasher_end(&hash);
    size_t count = world->material_count;
    return (LIST_APPEND(b->material_infos, count, made) &&
            LIST_APPEND(world->materials, world->material_count, target)) ||
           builder_fail_memory(b);
}

bool materials_find(builder *b, const material_recipe *recipe, uint32_t *index)
{
    hasher hash = hash_start(recipe);
    hasher_add(&hash, recipe->layers, sizeof recipe->layers);
    digest key = hasher_end(&hash);
    size_t place = b->world->material_count;
    bool known = digest_map_find(&b->material_places, &key, &place);
    *index = (uint32_t)place;
    if (known)
        return true;
    return add_material(b, recipe) && (digest_map_put(&b->material_places, &key, place) || builder_fail_memory(b));
}
