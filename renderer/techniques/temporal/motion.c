#include "techniques/temporal/motion.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/program.h"
#include "gpu/row.h"
#include "tables/geometry.h"

ROW(former_row, FORMER_ROW);

/* `part` counts the instances of one node, and is carried from each instance to the next. */
static digest instance_name(const scene *world, const glisk_request *request, size_t index, uint32_t *part)
{
    const instance *placed = &world->instances[index];
    bool same_node = index > 0 && placed[-1].object_id == placed->object_id && placed[-1].node == placed->node;
    *part = same_node ? *part + 1 : 0;
    uint32_t numbers[] = {placed->object_id > request->object_count, placed->node, *part};
    hasher hash = hasher_begin();
    hasher_add_text(&hash, scene_object_name(request, placed->object_id));
    hasher_add(&hash, numbers, sizeof numbers);
    return hasher_end(&hash);
}

/* The scene's own table belongs to the cache, which may drop it before the next frame. */
static texture vertices_copy(gpu *g, const gpu_scene *s)
{
    texture table = texture_create_table(g, GL_RGBA32F, (size_t)s->meshes.vertices.width, NULL);
    for (size_t i = 0; i < s->world->mesh_count; i++) {
        const mesh *m = &s->world->meshes[i];
        texture_fill_table(g, table, TEXELS(vertex) * s->instances.starts[i].vertex, TEXELS(vertex) * m->vertex_count,
                           m->vertices);
    }
    return table;
}

scene_pose scene_pose_take(gpu *g, const gpu_scene *s, const glisk_request *request, const view *v)
{
    const scene *world = s->world;
    scene_pose pose = {.view = *v, .names = gpu_host_memory(g, world->instance_count, sizeof(digest))}, *out = &pose;
    memcpy(out->origin, world->origin, sizeof out->origin);
    out->vertices = vertices_copy(g, s);
    out->instances = gpu_host_memory(g, world->instance_count, sizeof *out->instances);
    uint32_t part = 0;
    for (size_t i = 0; i < world->instance_count && gpu_ok(g); i++) {
        const instance *placed = &world->instances[i];
        const mesh *m = &world->meshes[placed->mesh];
        out->instances[i] = (instance_pose){placed->transform, s->instances.starts[placed->mesh].vertex,
                                            m->vertex_count, m->triangle_count};
        out->names[i] = instance_name(world, request, i, &part);
        if (!digest_map_put(&out->places, &out->names[i], i))
            glisk_error_set(&g->error, GLISK_ERROR_MEMORY, NULL, "out of memory");
    }
    return pose;
}

void scene_pose_release(scene_pose *pose)
{
    free(pose->instances);
    free(pose->names);
    digest_map_release(&pose->places);
}

static former_row former_of(const scene_pose *before, const instance_pose *now, const digest *name)
{
    former_row row = {.number = -1};
    size_t place;
    if (!digest_map_find(&before->places, name, &place))
        return row;
    const instance_pose *then = &before->instances[place];
    if (then->vertex_count != now->vertex_count || then->triangle_count != now->triangle_count)
        return row;
    mat4s to = glms_mat4_transpose(then->transform);
    return (former_row){to.col[0], to.col[1], to.col[2], .number = (int)place + 1,
                        .vertex_offset = (int)then->first_vertex - (int)now->first_vertex};
}

static texture former_table(gpu *g, const gpu_scene *s, const scene_pose *now, const scene_pose *before)
{
    former_row *rows = gpu_host_memory(g, s->world->instance_count, sizeof *rows);
    for (size_t i = 0; rows && i < s->world->instance_count; i++) {
        rows[i] = former_of(before, &now->instances[i], &now->names[i]);
        const instance *placed = &s->world->instances[i];
        rows[i].layered = placed->flags & INSTANCE_BLENDED || s->world->materials[placed->material].clearcoat > 0;
    }
    texture table = texture_create_table(g, GL_RGBA32UI, TEXELS(*rows) * s->world->instance_count, rows);
    free(rows);
    return table;
}

void motion_bind(gpu *g, const scene_pose *now, const scene_pose *before)
{
    mat4s screen_now = view_screen_matrix(&now->view), screen_before = view_screen_matrix(&before->view);
    vec3s shift;
    for (int i = 0; i < 3; i++)
        shift.raw[i] = (float)(now->origin[i] - before->origin[i]);
    uniform_floats(g, "screen_now", screen_now.raw[0]);
    uniform_floats(g, "screen_before", screen_before.raw[0]);
    uniform_floats(g, "origin_shift", shift.raw);
}

motion_field motion_find(gpu *g, const gpu_scene *s, const scene_pose *now, const scene_pose *before,
                         const gbuffer *centres, texture visibility)
{
    motion_field motion = {.shifts = texture_create(g, GL_RGBA32F, centres->width, centres->height),
                           .places = texture_create(g, GL_RGBA32F, centres->width, centres->height),
                           .facings = texture_create(g, GL_RGBA32F, centres->width, centres->height)};
    texture formers = former_table(g, s, now, before);
    program_use(g, "motion", NULL);
    gpu_scene_bind(g, s);
    gbuffer_bind(g, centres);
    motion_bind(g, now, before);
    uniform_texture(g, "visibility", visibility);
    uniform_texture(g, "former_table", formers);
    uniform_texture(g, "former_vertices", before->vertices);
    uniform_texture(g, "out_shift", motion.shifts);
    uniform_texture(g, "out_place", motion.places);
    uniform_texture(g, "out_facing", motion.facings);
    program_dispatch(g, centres->width, centres->height);
    return motion;
}

double motion_range(gpu *g, const motion_field *motion)
{
    float *shifts = motion->shifts.id ? texture_read(g, motion->shifts, GL_FLOAT) : NULL;
    float most = 1;
    for (size_t i = 0; shifts && i < (size_t)motion->shifts.width * motion->shifts.height; i++)
        most = fmaxf(most, fmaxf(fabsf(shifts[4 * i]), fabsf(shifts[4 * i + 1])));
    free(shifts);
    return ceilf(most);
}
