/* The field table: /scene. */
#include <string.h>

#include "request/field.h"

// clang-format off
#define ROW(member) FIELD(#member, optional_flag, node_spec, member), .reads = READS_STATIC_SHAPES
static const field node_rows[] = {
    {ROW(visible), .help = "Whether it is drawn. The lights of a hidden node are off."},
    {ROW(casts_shadow), .help = "Whether it blocks lights."},
    {ROW(receives_ssr), .help = "Whether its surface shows screen-space reflections."},
    {ROW(in_reflections), .help = "Whether other surfaces reflect it."},
    {ROW(dynamic), .help = "Leaves it out of probes."},
    {ROW(planar_reflection), .help = "Renders a mirrored view for its largest flat side."},
    {ROW(catcher), .help = "Shows only the shadows and reflections of other objects on it."},
    {FIELD("label", label, node_spec, label), .reads = READS_DISPLAY, .help = "Its class, in place of its parent's."},
    {0},
};
#undef ROW
static const field_group node_group = {node_rows, .size = sizeof(node_spec)};

#define PARTS(member, rows, count) FIELD(#member, collection, object_spec, member), .group = &(rows), \
    .count_offset = offsetof(object_spec, count), .only = ONLY(SHAPE_MODEL)
#define ROW(member, kind) FIELD(#member, kind, object_spec, member), .reads = READS_STATIC_SHAPES
static const field object_rows[] = {
    {ROW(shape, choice), CHOICES("plane", "box", "sphere", "cylinder", "torus", "mesh", "model"), .required = true,
     .help = "Shapes are two-sided and centred on their origin. A plane faces +Y; a cylinder and a torus circle Y. "
             "A model is as its file says."},
    {ROW(size, plane_size), .initial = "[1, 1]", LENGTH, .only = ONLY(SHAPE_PLANE),
     .help = "The lengths of the sides."},
    {ROW(size, size), .initial = "[1, 1, 1]", LENGTH, .only = ONLY(SHAPE_BOX), .help = "The lengths of the sides."},
    {ROW(radius, number), .initial = "0.5", LENGTH,
     .only = ONLY(SHAPE_SPHERE) | ONLY(SHAPE_CYLINDER) | ONLY(SHAPE_TORUS),
     .help = "The radius; for a torus, to the middle of the tube."},
    {ROW(height, number), .initial = "1", LENGTH, .only = ONLY(SHAPE_CYLINDER), .help = "The length along the axis."},
    {ROW(tube_radius, number), .initial = "0.15", LENGTH, .only = ONLY(SHAPE_TORUS), .help = "The radius of the tube."},
    {ROW(positions, doubles), COORDINATE, .only = ONLY(SHAPE_MESH), .required = true,
     .help = "x, y and z of each vertex."},
    {ROW(indices, indices), RANGE(0, UINT32_MAX), .only = ONLY(SHAPE_MESH),
     .help = "Three vertices for each triangle, counted from 0. Without it, the vertices in order."},
    {ROW(normals, floats), RANGE(-1e9, 1e9), .only = ONLY(SHAPE_MESH),
     .help = "x, y and z for each vertex. Without it, each triangle is flat."},
    {ROW(uvs, floats), RANGE(-1e9, 1e9), .only = ONLY(SHAPE_MESH), .help = "u and v for each vertex."},
    {ROW(colors, floats), RANGE(0, 1), .only = ONLY(SHAPE_MESH),
     .help = "Linear red, green and blue for each vertex, or those and alpha. They multiply the base colour."},
    {ROW(asset, asset), .holds = ASSET_MODEL, .only = ONLY(SHAPE_MODEL), .required = true,
     .help = "A glTF, GLB, OBJ, PLY or STL file, or a zip of one."},
    {ROW(animation, text), .only = ONLY(SHAPE_MODEL),
     .help = "The animation that plays at `scene.time`, or `none`. Without it, the first one, and each later one that "
             "moves only nodes that those before leave alone."},
    {FIELD("variant", text, object_spec, variant), .reads = READS_STATIC_MATERIALS, .only = ONLY(SHAPE_MODEL),
     .help = "One of the model's material variants, from `KHR_materials_variants`. Without it, its default materials."},
    {ROW(fit, optional_number), LENGTH, .only = ONLY(SHAPE_MODEL),
     .help = "Scales the model so that its longest side has this length at time 0, and stands it on its origin."},
    {PARTS(materials, override_group, material_count),
     .help = "Changes the model's materials, by name or `#index`. A field that is left out keeps the model's value, "
             "but a factor is 1 beside a map that is given."},
    {PARTS(nodes, node_group, node_count),
     .help = "Sets the flags of a node and its children, by name or `#index`. A flag that is left out is inherited."},
    {FIELD("material", material, object_spec, material), .reads = READS_STATIC_MATERIALS, .group = &material_group,
     .help = "A key of `scene.materials`. It replaces every material of a model. Without it, a model keeps its own "
             "and a shape has every default."},
    {ROW(position, vector), .initial = "[0, 0, 0]", COORDINATE,
     .help = "An object is scaled, then rotated, then moved here."},
    {ROW(rotation, rotation), .initial = "[0, 0, 0]", ANGLE,
     .help = "Angles turn it about the fixed X, then Y, then Z axis."},
    {ROW(scale, scale), .initial = "[1, 1, 1]", RANGE(-1e6, 1e6), .help = "A negative factor mirrors it."},
    {ROW(matrix, matrix), RANGE(-1e9, 1e9),
     .help = "From the object to the world, in place of `position`, `rotation` and `scale`. As in glTF, it cannot shear."},
    {FIELD("label", label, object_spec, label), .reads = READS_DISPLAY,
     .help = "Its class, for the `label_id` image and for annotations."},
    {ROW(visible, flag), .initial = "true", .help = "Whether it is drawn."},
    {ROW(casts_shadow, flag), .initial = "true", .help = "Whether it blocks lights."},
    {ROW(receives_ssr, flag), .initial = "true", .help = "Whether its surface shows screen-space reflections."},
    {ROW(in_reflections, flag), .initial = "true", .help = "Whether other surfaces reflect it."},
    {ROW(dynamic, flag), .given_offset = offsetof(object_spec, dynamic_given),
     .help = "Leaves it out of probes, so that moving it bakes nothing. Without it, true only for what is animated."},
    {ROW(planar_reflection, flag), .initial = "false",
     .help = "Renders a mirrored view for its largest flat side, which then shows back faces and all that is off the screen."},
    {ROW(catcher, flag), .initial = "false",
     .help = "Shows only the shadows and reflections of other objects on it, over the background."},
    {0},
};
#undef ROW

#define ROW(member, kind) FIELD(#member, kind, probe_spec, member), .reads = READS_PROBES
static const field probe_rows[] = {
    {ROW(position, optional_vector), COORDINATE,
     .help = "The point that the scene is captured from. Without it, the centre of the box."},
    {ROW(min, optional_vector), COORDINATE, .help = "The low corner of the box of influence."},
    {ROW(max, optional_vector), COORDINATE, .help = "Its high corner."},
    {ROW(radius, optional_number), LENGTH, .help = "A sphere of influence around `position`, in place of the box."},
    {ROW(rotation, rotation), .initial = "[0, 0, 0]", ANGLE, .help = "Turns the boxes."},
    {ROW(falloff, number), .initial = "0.1", RANGE(0, 1e9), .unit = "m",
     .help = "The distance outside the volume over which the influence fades to 0."},
    {ROW(trace_min, optional_vector), COORDINATE,
     .help = "The low corner of the box used for parallax. Without it, the volume of influence."},
    {ROW(trace_max, optional_vector), COORDINATE, .help = "Its high corner."},
    {ROW(map, asset), .help = "An equirectangular picture, as `glisk bake` writes. Without it, the probe is baked now."},
    {ROW(intensity, number), .initial = "1", RANGE(0, 1e6), .help = "Multiplies the probe's light."},
    {ROW(enabled, flag), .initial = "true", .help = "Whether it is baked and used."},
    {0},
};
#undef ROW
// clang-format on

/* The rows carry the static bits; a dynamic object answers to the dynamic ones with the same rows. */
static unsigned object_hashed(const void *record, unsigned reads)
{
    const object_spec *object = record;
    if (!object->dynamic && object->shape != SHAPE_MODEL)
        return reads;
    return (reads & READS_DYNAMIC_SHAPES ? READS_STATIC_SHAPES : 0) |
           (reads & READS_DYNAMIC_MATERIALS ? READS_STATIC_MATERIALS : 0) | (reads & READS_DISPLAY);
}

static bool check_indices(request_reader *reader, const json_place *at, const index_list *indices, size_t vertices)
{
    if (indices->count % 3)
        return REFUSE("indices", "indices needs 3 numbers for each triangle, but has %zu", indices->count);
    json_place list = json_member(at, "indices");
    for (size_t i = 0; i < indices->count; i++)
        if (indices->values[i] >= vertices)
            return json_fail(reader->error, GLISK_ERROR_INVALID, &(json_place){.parent = &list, .index = i},
                             "index %u is out of range: the mesh has %zu vertices, counted from 0", indices->values[i],
                             vertices);
    return true;
}

static bool check_mesh(request_reader *reader, const json_place *at, const object_spec *mesh)
{
    size_t vertices = mesh->positions.count / 3;
    if (mesh->positions.count % 3)
        return REFUSE("positions", "positions needs 3 numbers for each vertex, but has %zu", mesh->positions.count);
    if (!mesh->indices.count && vertices % 3)
        return REFUSE("positions", "without indices, positions needs 3 vertices for each triangle, but has %zu",
                      vertices);
    if (mesh->normals.count && mesh->normals.count != vertices * 3)
        return REFUSE("normals", "normals needs 3 numbers for each of the %zu vertices, but has %zu", vertices,
                      mesh->normals.count);
    if (mesh->uvs.count && mesh->uvs.count != vertices * 2)
        return REFUSE("uvs", "uvs needs 2 numbers for each of the %zu vertices, but has %zu", vertices,
                      mesh->uvs.count);
    if (mesh->colors.count && mesh->colors.count != vertices * 3 && mesh->colors.count != vertices * 4)
        return REFUSE("colors", "colors needs 3 or 4 numbers for each of the %zu vertices, but has %zu", vertices,
                      mesh->colors.count);
    return check_indices(reader, at, &mesh->indices, vertices);
}

static bool check_object(request_reader *reader, const json_place *at, void *record)
{
    object_spec *object = record;
    if (!object->material)
        object->material = &reader->request->default_material;
    if (object->matrix.given) {
        matrix_split(object->matrix.value, object->scale, object->rotation);
        memcpy(object->position, object->matrix.value + 12, sizeof object->position);
    }
    return EXCLUDES("matrix", "position", "rotation", "scale") &&
           (object->shape != SHAPE_MESH || check_mesh(reader, at, object));
}

static bool check_box(request_reader *reader, const json_place *at, const char *min_key, const optional_vec3 *min,
                      const char *max_key, const optional_vec3 *max)
{
    if (min->given != max->given)
        return REFUSE(min->given ? max_key : min_key, "%s and %s must be given together", min_key, max_key);
    for (size_t i = 0; i < 3; i++)
        if (min->value[i] > max->value[i])
            return REFUSE(min_key, "%s is above %s along %c: %.15g and %.15g", min_key, max_key, "XYZ"[i],
                          min -> value[i], max -> value[i]);
    return true;
}

static bool check_probe(request_reader *reader, const json_place *at, void *record)
{
    const probe_spec *probe = record;
    bool box = probe->min.given || probe->max.given;
    if (box && probe->radius.given)
        return REFUSE("radius", "a probe has either min and max or a radius, not both");
    if (!box && !probe->radius.given)
        return json_fail(reader->error, GLISK_ERROR_INVALID, at, "a probe needs min and max, or position and radius");
    if (probe->radius.given && !probe->position.given)
        return REFUSE("position", "a probe with a radius needs a position, the centre of its sphere");
    return check_box(reader, at, "min", &probe->min, "max", &probe->max) &&
           check_box(reader, at, "trace_min", &probe->trace_min, "trace_max", &probe->trace_max);
}

static const field_group object_group = {
    object_rows,
    sizeof(object_spec),
    .has_variants = true,
    .check = check_object,
    .hashed = object_hashed,
    .schema = "'dependentSchemas': {'matrix': {'properties': {'position': false, 'rotation': false, 'scale': false}}}"};
static const field_group probe_group = {
    probe_rows, sizeof(probe_spec), .check = check_probe,
    .schema = "'oneOf': [{'required': ['min']}, {'required': ['radius']}], 'dependentRequired': {'min': ['max'], "
              "'max': ['min'], 'radius': ['position'], 'trace_min': ['trace_max'], 'trace_max': ['trace_min']}"};

// clang-format off
#define COLLECTION(member, noun) FIELD(#member, collection, glisk_request, member), .group = &noun##_group, \
    .count_offset = offsetof(glisk_request, noun##_count)
static const field scene_rows[] = {
    {FIELD("camera", section, glisk_request, camera), .group = &camera_group,
     .help = "The view. Its clip planes fit the scene."},
    /* Before the objects, which refer to them. */
    {COLLECTION(materials, material), .help = "Metallic-roughness materials, as in glTF."},
    {COLLECTION(objects, object), .help = "The things in the scene."},
    {COLLECTION(lights, light), .limit = "lights", .help = "Lights, beside the environment and emissive surfaces."},
    {COLLECTION(probes, probe), .limit = "probes",
     .help = "Local captures of the static scene. Each needs `min` and `max`, or `position` and `radius`."},
    {COLLECTION(screens, screen), .limit = "screens",
     .help = "Flat pictures that light the scene. Each shines toward its +Z and is black behind."},
    {FIELD("time", number, glisk_request, time), .reads = READS_VIEW, .initial = "0", RANGE(-1e9, 1e9), .unit = "s",
     .help = "The moment that videos and animations are shown at. They loop."},
    {0},
};
// clang-format on

static bool check_light_totals(request_reader *reader, const json_place *at, const glisk_request *request)
{
    size_t shadowed = 0, points = 0;
    for (size_t i = 0; i < request->light_count; i++) {
        shadowed += request->lights[i].shadows;
        points += request->lights[i].positions.count / 3;
    }
    json_place lights = json_member(at, "lights");
    return read_within_limit(reader, &lights, "points", (double)points, "positions in lights of type points") &&
           read_within_limit(reader, &lights, "shadowed_lights", (double)shadowed,
                             "lights with shadows (set `shadows` to false on some, or use the type points)");
}

static bool check_scene(request_reader *reader, const json_place *at, void *record)
{
    const glisk_request *request = record;
    json_place camera = json_member(at, "camera"), frame = json_member(&camera, "frame");
    for (json_place name = json_first(&frame); name.value; json_next(&name))
        if (!collection_find(reader, &name, "object", request->objects, request->object_count, sizeof(object_spec)))
            return false;
    return check_light_totals(reader, at, request);
}

const field_group scene_group = {scene_rows, .check = check_scene};
