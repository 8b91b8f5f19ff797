/* Materials and their extensions. A factor outside its range is clamped, as viewers do. */
#include <math.h>

#include "assets/gltf/fields.h"
#include "assets/gltf/parts.h"

/* Far above any lamp, and far below what would overflow a float on the way to the picture. */
static const double BRIGHTEST = 1e12;

static float clamped(double value, double least, double most)
{
    return (float)fmin(fmax(value, least), most);
}

/* Here and in read_color, an absent value leaves the material's default. */
static void read_factor(gltf_reader *reader, const json_place *owner, const char *key, float *factor)
{
    *factor = clamped(gltf_number(reader, owner, key, *factor), 0, 1);
}

static void read_color(gltf_reader *reader, const json_place *owner, const char *key, float *color, size_t count,
                       double most)
{
    double numbers[4];
    for (size_t i = 0; i < count; i++)
        numbers[i] = color[i];
    gltf_numbers(reader, owner, key, numbers, count);
    for (size_t i = 0; i < count; i++)
        color[i] = clamped(numbers[i], 0, most);
}

static void read_base_color(gltf_reader *reader, const json_place *pbr, material *out)
{
    read_color(reader, pbr, "baseColorFactor", out->base_color.raw, 4, 1);
    out->maps[MAP_BASE_COLOR] = gltf_texture_map(reader, pbr, "baseColorTexture", NULL);
}

static void read_metallic_roughness(gltf_reader *reader, const json_place *pbr, const json_place *extensions,
                                    material *out)
{
    read_base_color(reader, pbr, out);
    out->metallic = 1;
    read_factor(reader, pbr, "metallicFactor", &out->metallic);
    read_factor(reader, pbr, "roughnessFactor", &out->roughness);
    out->maps[MAP_METALLIC_ROUGHNESS] = gltf_texture_map(reader, pbr, "metallicRoughnessTexture", NULL);

    /* The extension lets 0 stand for an index without bound, which reflects everything. */
    json_place ior = gltf_object(reader, extensions, "KHR_materials_ior");
    double index = gltf_number(reader, &ior, "ior", out->ior);
    out->ior = clamped(index == 0 ? INFINITY : index, 1, 1e6);

    json_place specular = gltf_object(reader, extensions, "KHR_materials_specular");
    read_factor(reader, &specular, "specularFactor", &out->specular);
    read_color(reader, &specular, "specularColorFactor", out->specular_color.raw, 3, BRIGHTEST);
    out->maps[MAP_SPECULAR] = gltf_texture_map(reader, &specular, "specularTexture", NULL);
    out->maps[MAP_SPECULAR_COLOR] = gltf_texture_map(reader, &specular, "specularColorTexture", NULL);
}

static void read_specular_glossiness(gltf_reader *reader, const json_place *place, material *out)
{
    out->specular_glossiness = true;
    read_color(reader, place, "diffuseFactor", out->base_color.raw, 4, 1);
    read_color(reader, place, "specularFactor", out->specular_color.raw, 3, 1);
    out->roughness = 1 - clamped(gltf_number(reader, place, "glossinessFactor", 1), 0, 1);
    out->maps[MAP_BASE_COLOR] = gltf_texture_map(reader, place, "diffuseTexture", NULL);
    out->maps[MAP_SPECULAR_COLOR] = gltf_texture_map(reader, place, "specularGlossinessTexture", NULL);
}

static void read_amount(gltf_reader *reader, const json_place *owner, const char *key, float *amount, double least,
                        double most)
{
    *amount = clamped(gltf_number(reader, owner, key, *amount), least, most);
}

/* The thickness map is left unread: rays find the true distance through a volume. */
static void read_transmission(gltf_reader *reader, const json_place *extensions, material *out)
{
    json_place glass = gltf_object(reader, extensions, "KHR_materials_transmission");
    read_factor(reader, &glass, "transmissionFactor", &out->transmission);
    out->maps[MAP_TRANSMISSION] = gltf_texture_map(reader, &glass, "transmissionTexture", NULL);

    json_place volume = gltf_object(reader, extensions, "KHR_materials_volume");
    read_amount(reader, &volume, "thicknessFactor", &out->thickness, 0, 1e9);
    read_color(reader, &volume, "attenuationColor", out->attenuation_color.raw, 3, 1);
    /* The extension forbids 0, which exporters write for no attenuation. */
    double distance = gltf_number(reader, &volume, "attenuationDistance", 0);
    if (distance > 0)
        out->attenuation_distance = clamped(distance, 1e-9, out->attenuation_distance);

    json_place dispersion = gltf_object(reader, extensions, "KHR_materials_dispersion");
    read_amount(reader, &dispersion, "dispersion", &out->dispersion, 0, 100);

    json_place diffuse = gltf_object(reader, extensions, "KHR_materials_diffuse_transmission");
    read_factor(reader, &diffuse, "diffuseTransmissionFactor", &out->diffuse_transmission);
    read_color(reader, &diffuse, "diffuseTransmissionColorFactor", out->diffuse_transmission_color.raw, 3, 1);
    out->maps[MAP_DIFFUSE_TRANSMISSION] = gltf_texture_map(reader, &diffuse, "diffuseTransmissionTexture", NULL);
    out->maps[MAP_DIFFUSE_TRANSMISSION_COLOR] =
        gltf_texture_map(reader, &diffuse, "diffuseTransmissionColorTexture", NULL);
}

static void read_anisotropy(gltf_reader *reader, const json_place *extensions, material *out)
{
    json_place grain = gltf_object(reader, extensions, "KHR_materials_anisotropy");
    read_factor(reader, &grain, "anisotropyStrength", &out->anisotropy);
    double radians = gltf_number(reader, &grain, "anisotropyRotation", 0);
    out->anisotropy_rotation = (float)fmod(radians * 180 / GLM_PI, 360);
    out->maps[MAP_ANISOTROPY] = gltf_texture_map(reader, &grain, "anisotropyTexture", NULL);
}

static void read_layers(gltf_reader *reader, const json_place *extensions, material *out)
{
    json_place film = gltf_object(reader, extensions, "KHR_materials_iridescence");
    read_factor(reader, &film, "iridescenceFactor", &out->iridescence);
    read_amount(reader, &film, "iridescenceIor", &out->iridescence_ior, 1, 1e6);
    read_amount(reader, &film, "iridescenceThicknessMinimum", &out->iridescence_thickness.x, 0, 1e6);
    read_amount(reader, &film, "iridescenceThicknessMaximum", &out->iridescence_thickness.y, 0, 1e6);
    out->maps[MAP_IRIDESCENCE] = gltf_texture_map(reader, &film, "iridescenceTexture", NULL);
    out->maps[MAP_IRIDESCENCE_THICKNESS] = gltf_texture_map(reader, &film, "iridescenceThicknessTexture", NULL);

    json_place sheen = gltf_object(reader, extensions, "KHR_materials_sheen");
    read_color(reader, &sheen, "sheenColorFactor", out->sheen_color.raw, 3, 1);
    read_factor(reader, &sheen, "sheenRoughnessFactor", &out->sheen_roughness);
    out->maps[MAP_SHEEN_COLOR] = gltf_texture_map(reader, &sheen, "sheenColorTexture", NULL);
    out->maps[MAP_SHEEN_ROUGHNESS] = gltf_texture_map(reader, &sheen, "sheenRoughnessTexture", NULL);

    json_place coat = gltf_object(reader, extensions, "KHR_materials_clearcoat");
    read_factor(reader, &coat, "clearcoatFactor", &out->clearcoat);
    read_factor(reader, &coat, "clearcoatRoughnessFactor", &out->clearcoat_roughness);
    out->maps[MAP_CLEARCOAT] = gltf_texture_map(reader, &coat, "clearcoatTexture", NULL);
    out->maps[MAP_CLEARCOAT_ROUGHNESS] = gltf_texture_map(reader, &coat, "clearcoatRoughnessTexture", NULL);
    out->maps[MAP_CLEARCOAT_NORMAL] = gltf_texture_map(reader, &coat, "clearcoatNormalTexture", "scale");
}

static void read_emission(gltf_reader *reader, const json_place *place, const json_place *extensions, material *out)
{
    json_place boost = gltf_object(reader, extensions, "KHR_materials_emissive_strength");
    double strength = gltf_number(reader, &boost, "emissiveStrength", 1);
    read_color(reader, place, "emissiveFactor", out->emissive.raw, 3, BRIGHTEST);
    for (int i = 0; i < 3; i++)
        out->emissive.raw[i] = clamped(out->emissive.raw[i] * strength, 0, BRIGHTEST);
    out->maps[MAP_EMISSIVE] = gltf_texture_map(reader, place, "emissiveTexture", NULL);
}

static material read_material(gltf_reader *reader, const json_place *place)
{
    static const char *const alpha_modes[] = {
        [ALPHA_OPAQUE] = "OPAQUE", [ALPHA_MASK] = "MASK", [ALPHA_BLEND] = "BLEND", NULL};
    material out = material_plain();
    out.alpha_mode = (alpha_kind)gltf_word(reader, place, "alphaMode", alpha_modes);
    out.alpha_cutoff = clamped(gltf_number(reader, place, "alphaCutoff", out.alpha_cutoff), 0, 2);
    out.one_sided = !gltf_flag(reader, place, "doubleSided");

    json_place pbr = gltf_object(reader, place, "pbrMetallicRoughness");
    json_place extensions = gltf_object(reader, place, "extensions");
    json_place glossy = gltf_object(reader, &extensions, "KHR_materials_pbrSpecularGlossiness");
    out.unlit = gltf_has(&extensions, "KHR_materials_unlit");
    if (out.unlit) {
        /* Whatever else it has is a fallback for viewers without the extension. */
        read_base_color(reader, &pbr, &out);
        return out;
    }
    if (glossy.value)
        read_specular_glossiness(reader, &glossy, &out);
    else
        read_metallic_roughness(reader, &pbr, &extensions, &out);
    read_transmission(reader, &extensions, &out);
    read_anisotropy(reader, &extensions, &out);
    read_layers(reader, &extensions, &out);
    read_emission(reader, place, &extensions, &out);
    out.maps[MAP_NORMAL] = gltf_texture_map(reader, place, "normalTexture", "scale");
    out.maps[MAP_OCCLUSION] = gltf_texture_map(reader, place, "occlusionTexture", "strength");
    return out;
}

/* Vertices carry two UV sets. TEXCOORD_0 stays the first, for the maps that a request lays over the material, unless
 * the material needs two others. */
static void choose_uv_sets(const material *out, uint32_t sets[2])
{
    uint32_t found[2] = {MODEL_NONE, MODEL_NONE};
    for (int slot = 0; slot < MAP_SLOTS; slot++) {
        uint32_t set = (uint32_t)out->maps[slot].uv_set;
        if (out->maps[slot].used && set != found[0] && found[1] == MODEL_NONE)
            found[found[0] != MODEL_NONE] = set;
    }
    uint32_t low = found[0] < found[1] ? found[0] : found[1], high = found[0] < found[1] ? found[1] : found[0];
    sets[0] = high == MODEL_NONE ? 0 : low;
    sets[1] = high == MODEL_NONE && low != 0 ? low : high;
}

static void renumber_uv_sets(gltf_reader *reader, size_t index, material *out)
{
    uint32_t *sets = reader->uv_sets[index];
    choose_uv_sets(out, sets);
    for (material_map *map = out->maps; map < out->maps + MAP_SLOTS; map++) {
        uint32_t set = (uint32_t)map->uv_set;
        map->uv_set = set == sets[1];
        if (map->used && set != sets[0] && set != sets[1]) {
            reader->material_faults[index] = "its maps use more than two UV sets, but only two can be drawn";
            *map = (material_map){0};
        }
    }
}

static void add_material(gltf_reader *reader, const json_place *place, uint32_t source)
{
    size_t index = reader->out->material_count++;
    model_material *added = &reader->out->materials[index];
    *added = (model_material){gltf_name(reader, place), source, read_material(reader, place), NULL};
    renumber_uv_sets(reader, index, &added->parameters);
    added->fault = reader->material_faults[index];
}

void gltf_read_materials(gltf_reader *reader)
{
    gltf_list_of(reader, &reader->root, "materials", &reader->materials);
    size_t count = reader->materials.count;
    reader->out->materials = gltf_keep(reader, &reader->materials.place, count + 1, sizeof(model_material));
    reader->uv_sets = gltf_borrow(reader, NULL, count + 1, sizeof *reader->uv_sets);
    reader->material_faults = gltf_borrow(reader, NULL, count + 1, sizeof *reader->material_faults);
    for (size_t i = 0; !reader->failed && i < count; i++)
        add_material(reader, &reader->materials.items[i], (uint32_t)i);
}

void gltf_read_variants(gltf_reader *reader)
{
    json_place extensions = gltf_object(reader, &reader->root, "extensions");
    json_place extension = gltf_object(reader, &extensions, "KHR_materials_variants");
    gltf_list variants;
    gltf_list_of(reader, &extension, "variants", &variants);
    model *out = reader->out;
    out->variant_count = variants.count;
    out->variants = (const char **)gltf_keep(reader, &variants.place, variants.count, sizeof *out->variants);
    for (size_t i = 0; !reader->failed && i < variants.count; i++)
        out->variants[i] = gltf_name(reader, &variants.items[i]);
}

uint32_t gltf_default_material(gltf_reader *reader)
{
    if (reader->out->material_count == reader->materials.count)
        add_material(reader, &(json_place){0}, MODEL_NONE);
    return (uint32_t)reader->materials.count;
}
