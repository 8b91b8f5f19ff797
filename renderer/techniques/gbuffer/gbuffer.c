#include "techniques/gbuffer/gbuffer.h"

#include "gpu_scene/geometry.h"
#include "gpu_scene/maps.h"
#include "gpu_scene/materials.h"
#include "techniques/reflections/hiz.h"

const selection PROBE_CONTENT = {.with = INSTANCE_IN_REFLECTIONS | INSTANCE_OPAQUE, .without = INSTANCE_DYNAMIC};
static const float THICKNESS_FROM_BACKS = -1, THICKNESS_ENDLESS = 1e30F;

surface_buffer surface_buffer_create(gpu *g, int width, int height, bool for_view)
{
    return (surface_buffer){
        .width = width,
        .height = height,
        .position = texture_create(g, GL_RGBA32F, width, height),
        .shape = texture_create(g, GL_RGBA32UI, width, height),
        .paint = texture_create(g, GL_RGBA32UI, width, height),
        .finish = texture_create(g, GL_RGBA32UI, width, height),
        .planes = for_view ? pyramid_create(g, width, height) : texture_create(g, GL_RGBA32F, width, height),
        .arriving = texture_create(g, GL_RGBA32F, width, height),
        .direct = for_view ? texture_create(g, GL_RGBA32F, width, height) : (texture){0},
        .ambient = texture_create(g, GL_RGBA32F, width, height),
    };
}

void surface_buffer_bind(const job *j, const surface_buffer *surfaces)
{
    uniform_texture(j->gpu, "surface_position", surfaces->position);
    uniform_texture(j->gpu, "surface_shape", surfaces->shape);
    uniform_texture(j->gpu, "surface_paint", surfaces->paint);
    uniform_texture(j->gpu, "surface_finish", surfaces->finish);
    uniform_floats(j->gpu, "eye", surfaces->eye.raw);
    uniform_texture(j->gpu, "brdf_table", j->brdf_table);
}

void surface_buffer_bind_output(gpu *g, const surface_buffer *surfaces)
{
    uniform_texture(g, "out_position", surfaces->position);
    uniform_texture(g, "out_shape", surfaces->shape);
    uniform_texture(g, "out_paint", surfaces->paint);
    uniform_texture(g, "out_finish", surfaces->finish);
    uniform_texture(g, "out_planes", surfaces->planes);
}

block_list surface_blocks_traced(gpu *g, const surface_buffer *surfaces, int mirror, const texture *allowed)
{
    return blocks_with_flags(g, surfaces->shape, SURFACE_TRACED | MAX_MIRRORS << SURFACE_MIRROR_SHIFT,
                             SURFACE_TRACED | mirror << SURFACE_MIRROR_SHIFT, allowed);
}

static void use_gbuffer(const job *j, const char *macro, const gbuffer_options *options)
{
    program_use(j->gpu, "gbuffer", macro, materials_macro(j, options->chosen), maps_macro(j), NULL);
    geometry_bind(j, options->samples);
    uniform_number(j->gpu, "wanted", options->wanted);
    uniform_number(j->gpu, "opaque", options->layer == 0 && options->wanted != CLEARCOAT);
    uniform_number(j->gpu, "all_solid", options->all_solid);
}

static void resolve_bind(gpu *g, texture visibility, texture backs, const surface_buffer *out, region where)
{
    uniform_texture(g, "visibility", visibility);
    uniform_texture(g, "backs", backs);
    uniform_pair(g, "corner", where.x, where.y);
    surface_buffer_bind_output(g, out);
}

static float thickness_of(const thickness_spec *thickness)
{
    if (thickness->kind == THICKNESS_METRES)
        return (float)thickness->metres;
    return thickness->kind == THICKNESS_AUTO ? THICKNESS_FROM_BACKS : THICKNESS_ENDLESS;
}

static void draw(const job *j, raster_target *target, raster_mode mode, const view *v, selection chosen)
{
    target->mode = mode;
    raster_begin(j, target);
    raster_draw(j, target, v, 0, 0, chosen);
}

/* Depth peeling (Everitt 2001). */
static void peel(const job *j, raster_target *target, const view *v, const gbuffer_options *options)
{
    target->other = texture_create(j->gpu, GL_DEPTH_COMPONENT32F, v->width, v->height);
    for (int layer = 1; layer < options->layer; layer++) {
        *target = (raster_target){.depth = target->other, .color = target->color, .other = target->depth};
        draw(j, target, RASTER_PEELED, v, options->chosen);
    }
    draw(j, target, RASTER_OCCLUDERS, v, (selection){.with = INSTANCE_OPAQUE, .by_camera = true});
}

raster_target gbuffer_rasterise(const job *j, const view *v, const gbuffer_options *options)
{
    gpu *g = j->gpu;
    raster_target target = {.depth = texture_create(g, GL_DEPTH_COMPONENT32F, v->width, v->height),
                            .color = options->visibility.id ? options->visibility
                                                            : texture_create(g, GL_RG32UI, v->width, v->height)};
    draw(j, &target, RASTER_VISIBILITY, v, options->chosen);
    if (options->layer > 0)
        peel(j, &target, v, options);
    return target;
}

void gbuffer_fill(const job *j, const view *v, const gbuffer_options *options, raster_target *drawn,
                  const block_list *blocks, surface_buffer *out)
{
    gpu *g = j->gpu;
    float thickness = options->traced ? thickness_of(&j->request->ssr.thickness) : 0;
    if (thickness == THICKNESS_FROM_BACKS && blocks->count > 0)
        draw(j, drawn, RASTER_BACKS, v, options->chosen);
    out->eye = view_eye(v);
    vec4s depth = view_depth(v);
    use_gbuffer(j, "", options);
    view_bind(g, v);
    uniform_floats(g, "screen_depth", depth.raw);
    uniform_number(g, "thickness", thickness);
    resolve_bind(g, drawn->color, drawn->depth, out, (region){0});
    blocks_dispatch(g, blocks);
}

void gbuffer_clear(gpu *g, const surface_buffer *surfaces)
{
    /* NO_DEPTH in shaders/resources/hiz.glsl. */
    static const float no_depth[] = {-1, 0, 0, 2};
    texture_clear(g, surfaces->position);
    texture_clear(g, surfaces->shape);
    if (gpu_ok(g))
        glClearTexSubImage(surfaces->planes.id, 0, 0, 0, 0, surfaces->width, surfaces->height, 1, GL_RGBA, GL_FLOAT,
                           no_depth);
}

void gbuffer_capture(const job *j, const view *v, const gbuffer_options *options, surface_buffer *out)
{
    gpu *g = j->gpu;
    texture_mark mark = textures_mark(g);
    raster_target drawn = gbuffer_rasterise(j, v, options);
    region crop = v->crop;
    if (crop.width < v->width || crop.height < v->height)
        gbuffer_clear(g, out);
    block_list blocks =
        blocks_within(g, v->width, v->height, crop.x, crop.y, crop.x + crop.width, crop.y + crop.height);
    gbuffer_fill(j, v, options, &drawn, &blocks, out);
    textures_release(g, mark);
    out->shown = blocks_with_flags(g, out->shape, 0, 0, NULL);
}

cube_capture gbuffer_rasterise_cube(const job *j, vec3s centre, int side)
{
    float reach = bounds_radius(bounds_add_point(j->world.static_box, centre));
    cube_capture cube = {.centre = centre,
                         .side = side,
                         .near = fmaxf(1e-6F * reach, 1e-20F),
                         .visibility = texture_create(j->gpu, GL_RG32UI, 3 * side, 2 * side),
                         .backs = texture_create(j->gpu, GL_DEPTH_COMPONENT32F, 3 * side, 2 * side)};
    for (raster_mode mode = RASTER_VISIBILITY; mode <= RASTER_BACKS; mode++) {
        raster_target target = {.mode = mode, .depth = cube.backs, .color = cube.visibility};
        raster_begin(j, &target);
        for (int face = 0; face < 6; face++) {
            view v = view_of(cube_face_camera(centre, face, cube.near), side, side);
            raster_draw(j, &target, &v, face % 3 * side, face / 3 * side, PROBE_CONTENT);
        }
    }
    return cube;
}

void gbuffer_unfold_cube(const job *j, const cube_capture *cube, const surface_buffer *atlas, region square)
{
    gpu *g = j->gpu;
    vec4s eye = glms_vec4(cube->centre, 1);
    use_gbuffer(j, "PROBE", &(gbuffer_options){.chosen = PROBE_CONTENT, .samples = 1});
    uniform_floats(g, "eye", eye.raw);
    uniform_number(g, "face_side", cube->side);
    uniform_number(g, "near", cube->near);
    resolve_bind(g, cube->visibility, cube->backs, atlas, square);
    program_dispatch(g, square.width, square.height);
}
