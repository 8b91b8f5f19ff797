#include "gpu_scene/emitters.h"

#include <stdlib.h>

#include "gpu/program.h"
#include "gpu/row.h"
#include "gpu_scene/materials.h"
#include "tables/lights.h"

ROW(emitter_row, EMITTER_ROW);

static float brightness_of(const scene *world, const instance *placed, unsigned left_out)
{
    const material *m = &world->materials[placed->material];
    float luminance = glms_vec3_dot(m->emissive, (vec3s){{0.2126F, 0.7152F, 0.0722F}});
    return !m->unlit && selection_has((selection){.without = left_out}, world, placed) ? luminance * m->base_color.w
                                                                                       : 0;
}

bool emitters_any(const scene *world)
{
    for (size_t i = 0; i < world->instance_count; i++)
        if (brightness_of(world, &world->instances[i], 0) > 0)
            return true;
    return false;
}

static double list_triangles(const scene *world, unsigned left_out, emitter_row *rows, size_t *count)
{
    double power = 0;
    for (size_t i = 0; i < world->instance_count; i++) {
        const instance *placed = &world->instances[i];
        float brightness = brightness_of(world, placed, left_out);
        for (size_t k = 0; brightness > 0 && k < world->meshes[placed->mesh].triangle_count; k++) {
            float own = brightness * instance_triangle(world, placed, k).area;
            if (!isnormal(own))
                continue;
            power += own;
            rows[(*count)++] = (emitter_row){(int)i, (int)k, .share = own};
        }
    }
    return power;
}

emitter_list emitters_upload(gpu *g, const scene *world, unsigned left_out)
{
    size_t most = 0, count = 0;
    bool mapped = false, elusive = false;
    float brightest = 0;
    for (size_t i = 0; i < world->instance_count; i++) {
        const instance *placed = &world->instances[i];
        if (brightness_of(world, placed, left_out) > 0) {
            most += world->meshes[placed->mesh].triangle_count;
            mapped |= instance_is_mapped(world, placed);
            elusive |= !selection_has(PROBE_CONTENT, world, placed);
            brightest = fmaxf(brightest, brightness_of(world, placed, left_out));
        }
    }
    emitter_row *rows = gpu_host_memory(g, most, sizeof *rows);
    double power = rows ? list_triangles(world, left_out, rows, &count) : 0, up_to = 0;
    for (size_t i = 0; i < count; i++) {
        up_to += rows[i].share / power;
        rows[i].share = (float)(rows[i].share / power);
        rows[i].up_to = (float)up_to;
    }
    emitter_list list = {
        texture_create_table(g, GL_RGBA32UI, count, rows), (int)count, (float)power, brightest, elusive, mapped};
    free(rows);
    return list;
}

void emitters_bind(gpu *g, const emitter_list *emitters)
{
    uniform_texture(g, "emitter_table", emitters->table);
    uniform_number(g, "emitter_count", emitters->count);
    uniform_number(g, "emitter_power", emitters->power);
}
