#include "techniques/gbuffer/gbuffer.h"

#include "gpu/program.h"
#include "tables/geometry.h"

static const float THICKNESS_FROM_BACKS = -1, THICKNESS_ENDLESS = 1e30F;

static void use_gbuffer(gpu *g, const gpu_scene *s, const char *macro, const gbuffer_options *options)
{
    program_use(g, "gbuffer", macro, materials_macro(s->world, options->chosen), maps_macro(&s->maps),
                options->weighted ? "WEIGHTED" : "", NULL);
    gpu_scene_bind(g, s);
    maps_bind(g, &s->maps, options->samples);
    uniform_number(g, "faint_roughness", options->faint_roughness);
    uniform_number(g, "wanted", options->wanted);
    uniform_number(g, "side", options->side);
    uniform_number(g, "opaque", options->layer == 0 && options->wanted != LAYER_CLEARCOAT);
    uniform_number(g, "all_solid", options->all_solid);
}

static void resolve_bind(gpu *g, texture visibility, texture backs, const gbuffer *out, region where)
{
    uniform_texture(g, "visibility", visibility);
    uniform_texture(g, "backs", backs);
    uniform_pair(g, "corner", where.x, where.y);
    gbuffer_bind_as(g, out, "out_");
}

static float thickness_of(const thickness_spec *thickness)
{
    if (thickness->kind == THICKNESS_METRES)
        return (float)thickness->metres;
    return thickness->kind == THICKNESS_AUTO ? THICKNESS_FROM_BACKS : THICKNESS_ENDLESS;
}

static void draw(gpu *g, const gpu_scene *s, raster_target *target, raster_mode mode, const view *v, selection chosen)
{
    target->mode = mode;
    raster_begin(g, s, target);
    raster_draw(g, s, target, v, 0, 0, chosen);
}

static void draw_occluders(gpu *g, const gpu_scene *s, raster_target *target, const view *v,
                           const gbuffer_options *options)
{
    if (options->opaque_depth.id)
        texture_copy(g, options->opaque_depth, target->depth);
    else
        draw(g, s, target, RASTER_VISIBILITY, v, (selection){.with = INSTANCE_OPAQUE, .by_camera = true});
    target->keeps_depth = true;
    if (options->chosen.without & INSTANCE_REFRACTS && scene_has(s->world, INSTANCE_REFRACTS))
        draw(g, s, target, RASTER_VISIBILITY, v, (selection){.with = INSTANCE_REFRACTS, .by_camera = true});
}

/* Depth peeling (Everitt 2001). */
static void peel(gpu *g, const gpu_scene *s, raster_target *target, const view *v, const gbuffer_options *options)
{
    target->other = texture_create(g, GL_DEPTH_COMPONENT32F, v->width, v->height);
    for (int layer = 1; layer <= options->layer; layer++) {
        *target = (raster_target){
            .depth = target->other, .color = target->color, .other = target->depth, .samples = target->samples};
        if (layer == options->layer)
            draw_occluders(g, s, target, v, options);
        target->decals = true;
        draw(g, s, target, layer == 1 ? RASTER_VISIBILITY : RASTER_PEELED, v, options->chosen);
    }
    target->decals = target->keeps_depth = false;
}

static texture draw_veils(gpu *g, const gpu_scene *s, const raster_target *behind, const view *v)
{
    raster_target target = {.depth = behind->depth,
                            .color = texture_create(g, GL_R32F, v->width, v->height),
                            .other = texture_create(g, GL_R16, v->width, v->height),
                            .samples = behind->samples};
    draw(g, s, &target, RASTER_TRANSMITTANCE, v, VEILS);
    return target.other;
}

static raster_target rasterise_flat(gpu *g, const gpu_scene *s, const view *v, const gbuffer_options *options)
{
    raster_target target = {.depth = texture_create(g, GL_DEPTH_COMPONENT32F, v->width, v->height),
                            .color = options->visibility.id ? options->visibility
                                                            : texture_create(g, GL_RG32UI, v->width, v->height),
                            .samples = options->samples};
    if (options->layer > 0) {
        peel(g, s, &target, v, options);
    } else {
        draw(g, s, &target, RASTER_VISIBILITY, v, options->chosen);
        if (options->opaque_depth.id)
            texture_copy(g, target.depth, options->opaque_depth);
    }
    if (options->weighted)
        target.front_transmittance = draw_veils(g, s, &target, v);
    return target;
}

/* The faces are finer than the pixels, and only say which triangle a pixel's own ray meets. The depths stay clear. */
static raster_target rasterise_panorama(gpu *g, const gpu_scene *s, const view *v, const gbuffer_options *options)
{
    raster_target target = {
        .mode = RASTER_VISIBILITY,
        .depth = texture_create(g, GL_DEPTH_COMPONENT32F, v->width, v->height),
        .color = options->visibility.id ? options->visibility : texture_create(g, GL_RG32UI, v->width, v->height),
        .front_transmittance = options->weighted ? texture_create(g, GL_R32F, v->width, v->height) : (texture){0}};
    raster_begin(g, s, &target);
    int side = (int)fmax(0.6 * fmax(v->width, 2 * v->height), 16);
    gbuffer_options of_face = *options;
    of_face.visibility = of_face.opaque_depth = (texture){0};
    for (int face = 0; face < 6; face++) {
        texture_mark mark = textures_mark(g);
        view flat = view_of(cube_face_camera(v->camera.position, face, 0.5F * v->camera.near), side, side);
        flat.hairlines = v->hairlines;
        flat.jitter = v->jitter;
        raster_target drawn = rasterise_flat(g, s, &flat, &of_face);
        program_use(g, "panorama", options->weighted ? "VEILED" : "", NULL);
        view_bind(g, v);
        uniform_number(g, "face", face);
        uniform_texture(g, "face_visibility", drawn.color);
        uniform_texture(g, "face_transmittance", drawn.front_transmittance);
        uniform_texture(g, "out_visibility", target.color);
        uniform_texture(g, "out_transmittance", target.front_transmittance);
        program_dispatch(g, v->width, v->height);
        textures_release(g, mark);
    }
    return target;
}

raster_target gbuffer_rasterise(gpu *g, const gpu_scene *s, const view *v, const gbuffer_options *options)
{
    return (v->camera.panorama ? rasterise_panorama : rasterise_flat)(g, s, v, options);
}

void gbuffer_fill(gpu *g, const gpu_scene *s, const view *v, const gbuffer_options *options, raster_target *drawn,
                  const tile_list *tiles, gbuffer *out)
{
    float thickness = options->ssr ? thickness_of(options->ssr) : 0;
    if (thickness == THICKNESS_FROM_BACKS && !tiles_known_empty(g, tiles))
        draw(g, s, drawn, RASTER_BACKS, v, options->chosen);
    out->eye = view_eye(v);
    out->whole = v->whole;
    vec4s depth = view_depth(v);
    use_gbuffer(g, s, s->instances.any_hairline ? "HAIRLINES" : "", options);
    view_bind(g, v);
    uniform_floats(g, "screen_depth", depth.raw);
    uniform_number(g, "thickness", thickness);
    uniform_texture(g, "front_transmittance", drawn->front_transmittance);
    resolve_bind(g, drawn->color, drawn->depth, out, (region){0});
    tiles_dispatch(g, tiles);
}

void gbuffer_capture(gpu *g, const gpu_scene *s, const view *v, const gbuffer_options *options, gbuffer *out)
{
    texture_mark mark = textures_mark(g);
    raster_target drawn = gbuffer_rasterise(g, s, v, options);
    region crop = v->crop;
    if (crop.width < v->width || crop.height < v->height || options->layer > 0)
        gbuffer_clear(g, out);
    tile_list tiles = options->layer > 0 ? tiles_with_triangles(g, drawn.color)
                                         : tiles_within(g, v->width, v->height, crop.x, crop.y, crop.x + crop.width,
                                                        crop.y + crop.height);
    gbuffer_fill(g, s, v, options, &drawn, &tiles, out);
    textures_release(g, mark);
    out->shown = tiles_with_flags(g, out->normal, 0, 0, NULL);
}

cube_capture gbuffer_rasterise_cube(gpu *g, const gpu_scene *s, vec3s centre, int side)
{
    float reach = bounds_radius(bounds_add_point(s->world->static_box, centre));
    cube_capture cube = {.centre = centre,
                         .side = side,
                         .near = fmaxf(1e-6F * reach, 1e-20F),
                         .visibility = texture_create(g, GL_RG32UI, 3 * side, 2 * side),
                         .backs = texture_create(g, GL_DEPTH_COMPONENT32F, 3 * side, 2 * side)};
    for (raster_mode mode = RASTER_VISIBILITY; mode <= RASTER_BACKS; mode++) {
        raster_target target = {.mode = mode, .depth = cube.backs, .color = cube.visibility};
        raster_begin(g, s, &target);
        for (int face = 0; face < 6; face++) {
            view v = view_of(cube_face_camera(centre, face, cube.near), side, side);
            raster_draw(g, s, &target, &v, face % 3 * side, face / 3 * side, PROBE_CONTENT);
        }
    }
    return cube;
}

void gbuffer_unfold_cube(gpu *g, const gpu_scene *s, const cube_capture *cube, const gbuffer *atlas, region square)
{
    vec4s eye = glms_vec4(cube->centre, 1);
    use_gbuffer(g, s, "PROBE", &(gbuffer_options){.chosen = PROBE_CONTENT, .samples = 1});
    uniform_floats(g, "eye", eye.raw);
    uniform_number(g, "face_side", cube->side);
    uniform_number(g, "near", cube->near);
    resolve_bind(g, cube->visibility, cube->backs, atlas, square);
    program_dispatch(g, square.width, square.height);
}
