#include "techniques/temporal/motion.h"

#include <stdlib.h>
#include <string.h>

#include "gpu_scene/geometry.h"
#include "techniques/gbuffer/gbuffer.h"

/* An instance as it was: see `former_table` in shaders/temporal/motion.comp. */
typedef struct {
    float rows[3][4];
    int32_t number, vertex_offset, layered, unused;
} former_row;

/* `part` counts the instances of one node, and is carried from each instance to the next. */
static digest instance_name(const job *j, size_t index, uint32_t *part)
{
    const instance *placed = &j->world.instances[index];
    bool same_node = index > 0 && placed[-1].object_id == placed->object_id && placed[-1].node == placed->node;
    *part = same_node ? *part + 1 : 0;
    uint32_t numbers[] = {placed->object_id > j->request->object_count, placed->node, *part};
    hasher hash = hasher_begin();
    hasher_add_text(&hash, scene_object_name(j->request, placed->object_id));
    hasher_add(&hash, numbers, sizeof numbers);
    return hasher_end(&hash);
}

/* The job's own table belongs to the cache, which may drop it before the next frame. */
static texture vertices_copy(const job *j)
{
    texture table = texture_create_table(j->gpu, GL_RGBA32F, (size_t)j->meshes.vertices.width, NULL);
    for (size_t i = 0; i < j->world.mesh_count; i++) {
        const mesh *m = &j->world.meshes[i];
        texture_fill_table(j->gpu, table, TEXELS(vertex) * j->placed.starts[i].vertex, TEXELS(vertex) * m->vertex_count,
                           m->vertices);
    }
    return table;
}

void scene_pose_take(const job *j, scene_pose *out)
{
    const scene *world = &j->world;
    out->view = view_of(j->eye, j->request->output.width, j->request->output.height);
    memcpy(out->origin, world->origin, sizeof out->origin);
    out->vertices = vertices_copy(j);
    out->instances = gpu_host_memory(j->gpu, world->instance_count, sizeof *out->instances);
    uint32_t part = 0;
    for (size_t i = 0; i < world->instance_count && gpu_ok(j->gpu); i++) {
        const instance *placed = &world->instances[i];
        const mesh *m = &world->meshes[placed->mesh];
        out->instances[i] = (instance_pose){placed->transform, j->placed.starts[placed->mesh].vertex, m->vertex_count,
                                            m->triangle_count};
        digest name = instance_name(j, i, &part);
        if (!digest_map_put(&out->places, &name, i))
            glisk_error_set(&j->gpu->error, GLISK_ERROR_MEMORY, NULL, "out of memory");
    }
}

void scene_pose_release(scene_pose *pose)
{
    free(pose->instances);
    digest_map_release(&pose->places);
}

const scene_pose *pose_before(const job *j)
{
    return j->before ? &j->before->pose : &j->record->pose;
}

/* What turns a point of this frame's scene into the same place in the last one's. */
static vec3s origin_shift(const job *j)
{
    vec3s shift;
    for (int i = 0; i < 3; i++)
        shift.raw[i] = (float)(j->world.origin[i] - pose_before(j)->origin[i]);
    return shift;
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
    row.number = (int32_t)place + 1;
    row.vertex_offset = (int32_t)then->first_vertex - (int32_t)now->first_vertex;
    mat4s transposed = glms_mat4_transpose(then->transform);
    memcpy(row.rows, transposed.raw, sizeof row.rows);
    return row;
}

static texture former_table(const job *j)
{
    former_row *rows = gpu_host_memory(j->gpu, j->world.instance_count, sizeof *rows);
    uint32_t part = 0;
    for (size_t i = 0; rows && i < j->world.instance_count; i++) {
        digest name = instance_name(j, i, &part);
        rows[i] = former_of(pose_before(j), &j->record->pose.instances[i], &name);
        const instance *placed = &j->world.instances[i];
        rows[i].layered = placed->flags & INSTANCE_BLENDED || j->world.materials[placed->material].clearcoat > 0;
    }
    texture table = texture_create_table(j->gpu, GL_RGBA32UI, TEXELS(*rows) * j->world.instance_count, rows);
    free(rows);
    return table;
}

void motion_bind(const job *j)
{
    mat4s now = view_screen_matrix(&j->record->pose.view), before = view_screen_matrix(&pose_before(j)->view);
    vec3s shift = origin_shift(j);
    uniform_floats(j->gpu, "screen_now", now.raw[0]);
    uniform_floats(j->gpu, "screen_before", before.raw[0]);
    uniform_floats(j->gpu, "origin_shift", shift.raw);
}

motion_field motion_find(const job *j, const surface_buffer *centres, texture visibility)
{
    gpu *g = j->gpu;
    motion_field motion = {.shifts = texture_create(g, GL_RGBA32F, centres->width, centres->height),
                           .places = texture_create(g, GL_RGBA32F, centres->width, centres->height),
                           .facings = texture_create(g, GL_RGBA32F, centres->width, centres->height)};
    texture formers = former_table(j);
    program_use(g, "motion", NULL);
    geometry_bind(j, 1);
    surface_buffer_bind(j, centres);
    motion_bind(j);
    uniform_texture(g, "visibility", visibility);
    uniform_texture(g, "former_table", formers);
    uniform_texture(g, "former_vertices", pose_before(j)->vertices);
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
