/* One primitive's vertices, with what morphs and skins them, and the materials that variants give it. */
#include <stdio.h>
#include <string.h>

#include "assets/gltf/fields.h"
#include "assets/gltf/parts.h"
#include "assets/gltf/topology.h"
#include "base/dvec3.h"

/* Each holds four joints a vertex. */
enum { MOST_INFLUENCE_SETS = 8 };

typedef struct {
    gltf_reader *reader;
    const json_place *place;
    attribute_source source;
    topology shape;
    model_primitive *out;
} builder;

static attribute read_own(builder *build, const char *name, size_t least, size_t most)
{
    return attributes_read(build->reader, &build->source, &build->source.names, name, least, most);
}

static attribute read_numbered(builder *build, const char *stem, uint32_t number, size_t width)
{
    char name[32];
    (void)snprintf(name, sizeof name, "%s_%u", stem, number);
    return number == MODEL_NONE ? (attribute){0} : read_own(build, name, width, width);
}

/* Leaves `out` as it is when the attribute is absent. */
static void fetch(const builder *build, attribute from, size_t index, float *out)
{
    for (size_t i = 0; from.numbers && i < from.width; i++)
        out[i] = from.numbers[build->shape.origins[index] * from.width + i];
}

/* A material that no primitive uses does no harm. */
static void check_material(builder *build)
{
    gltf_reader *reader = build->reader;
    const char *fault = reader->material_faults[build->out->material];
    if (fault)
        gltf_fail(reader, &reader->materials.items[build->out->material], "%s", fault);
}

static void make_vertices(builder *build)
{
    const topology *shape = &build->shape;
    attribute normals = read_own(build, "NORMAL", 3, 3);
    attribute uvs = read_numbered(build, "TEXCOORD", build->reader->uv_sets[build->out->material][0], 2);
    vertex *vertices = gltf_keep(build->reader, build->place, shape->vertex_count, sizeof *vertices);
    for (size_t i = 0; vertices && i < shape->vertex_count; i++) {
        vec3s position = {{0}}, normal = {{0}};
        float uv[2] = {0};
        fetch(build, build->source.positions, i, position.raw);
        fetch(build, normals, i, normal.raw);
        fetch(build, uvs, i, uv);
        vertices[i] = (vertex){position, uv[0], dvec3_narrow(dvec3_unit(dvec3_widen(normal))), uv[1]};
    }
    build->out->vertices = vertices;
    build->out->uvs_for = build->out->material;
}

static void normalize_extra(vertex_extra *extra)
{
    dvec3 tangent = dvec3_unit((dvec3){{extra->tangent[0], extra->tangent[1], extra->tangent[2]}});
    for (int i = 0; i < 3; i++)
        extra->tangent[i] = (float)tangent.raw[i];
    extra->tangent[3] = dvec3_dot(tangent, tangent) == 0 ? 0 : extra->tangent[3] < 0 ? -1 : 1;
    for (int i = 0; i < 4; i++)
        extra->color[i] = glm_clamp_zo(extra->color[i]);
}

static void make_extras(builder *build)
{
    model_primitive *out = build->out;
    /* glTF has tangents ignored where there are no normals. */
    attribute tangents = gltf_has(&build->source.names, "NORMAL") ? read_own(build, "TANGENT", 4, 4) : (attribute){0};
    attribute colors = read_own(build, "COLOR_0", 3, 4);
    attribute uvs = read_numbered(build, "TEXCOORD", build->reader->uv_sets[out->material][1], 2);
    if (!tangents.numbers && !colors.numbers && !uvs.numbers)
        return;
    vertex_extra *extras = gltf_keep(build->reader, build->place, out->vertex_count, sizeof *extras);
    for (size_t i = 0; extras && i < out->vertex_count; i++) {
        extras[i] = (vertex_extra){.color = {1, 1, 1, 1}};
        fetch(build, tangents, i, extras[i].tangent);
        fetch(build, colors, i, extras[i].color);
        fetch(build, uvs, i, extras[i].second_uv);
        normalize_extra(&extras[i]);
        out->translucent |= extras[i].color[3] < 1;
    }
    out->extras = extras;
}

/* A joint without weight may be any number, so it becomes the first. */
static void fill_influences(builder *build, attribute joints, attribute weights, model_influence *influences)
{
    for (size_t i = 0; i < build->out->vertex_count; i++) {
        float joint[4] = {0}, weight[4] = {0};
        fetch(build, joints, i, joint);
        fetch(build, weights, i, weight);
        for (int k = 0; k < 4; k++) {
            if (weight[k] <= 0)
                continue;
            if (joint[k] < 0 || joint[k] > UINT16_MAX) {
                gltf_fail(build->reader, build->place, "the joint %g is out of range", joint[k]);
                return;
            }
            influences[i].joints[k] = (uint16_t)joint[k];
            influences[i].weights[k] = weight[k];
            if (influences[i].joints[k] >= build->out->joints_needed)
                build->out->joints_needed = influences[i].joints[k] + 1U;
        }
    }
}

static void make_influences(builder *build)
{
    model_primitive *out = build->out;
    attribute joints[MOST_INFLUENCE_SETS], weights[MOST_INFLUENCE_SETS];
    uint32_t sets = 0;
    for (; sets < MOST_INFLUENCE_SETS; sets++) {
        joints[sets] = read_numbered(build, "JOINTS", sets, 4);
        weights[sets] = read_numbered(build, "WEIGHTS", sets, 4);
        if (!joints[sets].numbers || !weights[sets].numbers)
            break;
    }
    _Static_assert(MOST_INFLUENCE_SETS == 8, "the message states it");
    if (gltf_has(&build->source.names, "JOINTS_8"))
        gltf_fail(build->reader, build->place, "it has JOINTS_8, but a vertex may have at most 32 joints");
    model_influence *influences =
        sets ? gltf_keep(build->reader, build->place, sets * out->vertex_count, sizeof *influences) : NULL;
    for (size_t set = 0; influences && set < sets; set++)
        fill_influences(build, joints[set], weights[set], influences + set * out->vertex_count);
    out->influences = influences;
    out->influence_sets = sets;
}

/* `width` numbers a vertex, of which the file gives at least `least`. */
static const float *read_offsets(builder *build, const json_place *target, const char *name, size_t least, size_t width)
{
    attribute from = attributes_read(build->reader, &build->source, target, name, least, width);
    size_t count = build->out->vertex_count;
    float *offsets = from.numbers ? gltf_keep(build->reader, target, count, width * sizeof *offsets) : NULL;
    for (size_t i = 0; offsets && i < count; i++)
        fetch(build, from, i, offsets + width * i);
    return offsets;
}

static void read_morph(builder *build, const json_place *target, model_morph *morph)
{
    model_primitive *out = build->out;
    morph->positions = read_offsets(build, target, "POSITION", 3, 3);
    morph->normals = read_offsets(build, target, "NORMAL", 3, 3);
    morph->tangents = read_offsets(build, target, "TANGENT", 3, 3);
    for (int i = 0; i < 2; i++) {
        uint32_t set = build->reader->uv_sets[out->material][i];
        char name[32];
        (void)snprintf(name, sizeof name, "TEXCOORD_%u", set);
        morph->uvs[i] = set == MODEL_NONE ? NULL : read_offsets(build, target, name, 2, 2);
    }
    morph->colors = read_offsets(build, target, "COLOR_0", 3, 4);
    for (size_t i = 0; morph->colors && i < out->vertex_count; i++)
        out->translucent |= morph->colors[4 * i + 3] != 0;
}

static void make_morphs(builder *build)
{
    gltf_list targets;
    gltf_list_of(build->reader, build->place, "targets", &targets);
    model_morph *morphs = gltf_keep(build->reader, build->place, targets.count, sizeof *morphs);
    for (size_t i = 0; !build->reader->failed && i < targets.count; i++)
        read_morph(build, &targets.items[i], &morphs[i]);
    build->out->morphs = morphs;
    build->out->morph_count = targets.count;
}

static bool has_uvs_of(const gltf_reader *reader, const model_primitive *primitive, uint32_t material)
{
    return memcmp(reader->uv_sets[primitive->material], reader->uv_sets[material], sizeof *reader->uv_sets) == 0;
}

/* The primitive with a mapping's material. It shares its own vertices or those of `previous`, if either will do. */
static const model_primitive *read_mapping(const builder *build, const json_place *mapping,
                                           const model_primitive *previous)
{
    gltf_reader *reader = build->reader;
    uint32_t material = gltf_required_index(reader, mapping, "material", reader->materials.count);
    builder other = *build;
    other.out = gltf_keep(reader, mapping, 1, sizeof *other.out);
    if (!other.out)
        return NULL;
    const model_primitive *like = has_uvs_of(reader, build->out, material) ? build->out : previous;
    *other.out = *like;
    other.out->material = material;
    if (!has_uvs_of(reader, like, material)) {
        other.out->extras = NULL;
        make_vertices(&other);
        make_extras(&other);
        make_morphs(&other);
    }
    return other.out;
}

static void make_variants(builder *build)
{
    gltf_reader *reader = build->reader;
    size_t count = reader->out->variant_count;
    json_place extension = gltf_object(reader, &build->source.extensions, "KHR_materials_variants");
    gltf_list mappings;
    gltf_list_of(reader, &extension, "mappings", &mappings);
    if (!count || !mappings.count)
        return;
    const model_primitive **chosen = gltf_keep(reader, &mappings.place, count, sizeof(model_primitive *));
    const model_primitive *made = build->out;
    for (size_t i = 0; !reader->failed && i < mappings.count; i++) {
        made = read_mapping(build, &mappings.items[i], made);
        json_place list = gltf_array(reader, &mappings.items[i], "variants");
        for (json_place item = json_first(&list); !reader->failed && item.value; json_next(&item)) {
            uint32_t variant = gltf_index_at(reader, &item, count);
            if (variant != MODEL_NONE && !chosen[variant])
                chosen[variant] = made;
        }
    }
    build->out->variants = chosen;
}

bool gltf_read_primitive(gltf_reader *reader, const json_place *place, model_primitive *out)
{
    builder build = {.reader = reader, .place = place, .out = out};
    uint32_t material = gltf_index(reader, place, "material", reader->materials.count);
    bool drawn = attributes_open(reader, place, &build.source) && topology_make(reader, &build.source, &build.shape);
    if (drawn) {
        *out = (model_primitive){.indices = build.shape.indices,
                                 .kind = build.shape.kind,
                                 .vertex_count = build.shape.vertex_count,
                                 .triangle_count = build.shape.triangle_count,
                                 .material = material == MODEL_NONE ? gltf_default_material(reader) : material};
        check_material(&build);
        make_vertices(&build);
        make_extras(&build);
        make_influences(&build);
        make_morphs(&build);
        make_variants(&build);
    }
    attributes_close(&build.source);
    return drawn && !reader->failed;
}
