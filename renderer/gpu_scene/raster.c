#include "gpu_scene/raster.h"

#include <inttypes.h>
#include <stdlib.h>

#include "gpu/program.h"

/* Where alpha varies, what is beyond these counts as wholly clear or wholly opaque, and needs no layer. */
static const float NEARLY_CLEAR = 0.01F, NEARLY_OPAQUE = 0.99F;

/* Within this radius of its bounds, a stand-in's outline is off by less than half a pixel. */
static const float LOW_LOD_PIXELS = 24;

/* In pixels. Lines are one wide. Both are pulled toward the eye, so that they win over the faces that they lie on. */
static const float POINT_SIZE = 2, HAIRLINE_BIAS = 2;

typedef enum { SIDES_NONE, SIDES_BOTH, SIDES_ONE } sides;

/* Planes that are positive on the side that the view sees: the near and clip planes, then the four sides. */
typedef struct {
    vec4s planes[6];
    vec3s eye;
    unsigned cutting; /* a bit for each plane that some of the scene may lie behind */
} frustum;

static vec4s clip_about_eye(const view *v)
{
    return glms_vec4(glms_vec3(v->clip), glms_vec4_dot(v->clip, glms_vec4(v->camera.position, 1)));
}

/* The least and the greatest value of a plane over a box. */
static inline vec2s plane_range(const frustum *f, int index, bounds box)
{
    vec3s normal = glms_vec3(f->planes[index]);
    float middle = glms_vec3_dot(normal, glms_vec3_sub(bounds_centre(box), f->eye)) + f->planes[index].w;
    float reach = 0.501F * glms_vec3_dot(glms_vec3_abs(normal), glms_vec3_sub(box.max, box.min));
    return (vec2s){{middle - reach, middle + reach}};
}

static frustum frustum_of(const view *v, const scene *world)
{
    mat4s rows = glms_mat4_transpose(view_clip_matrix(v));
    vec4s w = rows.col[3];
    frustum f = {.planes = {glms_vec4_sub(w, rows.col[2]), clip_about_eye(v), glms_vec4_add(w, rows.col[0]),
                            glms_vec4_sub(w, rows.col[0]), glms_vec4_add(w, rows.col[1]),
                            glms_vec4_sub(w, rows.col[1])},
                 .eye = v->camera.position};
    for (int i = 0; i < 6; i++)
        f.cutting |= plane_range(&f, i, world->box).x > 0 ? 0 : 1U << i;
    return f;
}

static inline sides sides_to_draw(const gpu_scene *s, const frustum *f, raster_mode mode, selection chosen,
                                  const instance *placed)
{
    bool whole = true; /* neither the near plane nor the clip plane cuts it */
    for (unsigned left = f->cutting; left; left &= left - 1) {
        int plane = __builtin_ctz(left);
        vec2s range = plane_range(f, plane, placed->box);
        if (range.y < 0)
            return SIDES_NONE;
        whole &= plane > 1 || range.x > 0;
    }
    bool closed = s->world->meshes[placed->mesh].closed;
    if (mode == RASTER_BACKS)
        return closed && !(placed->flags & INSTANCE_ALPHA_VARIES) ? SIDES_ONE : SIDES_NONE;
    if (chosen.by_camera && s->world->materials[placed->material].one_sided)
        return SIDES_ONE;
    /* The inside of an opaque solid shows only where a plane cuts it or the camera is in it. */
    return closed && whole && !(placed->flags & (INSTANCE_BLENDED | INSTANCE_ALPHA_VARIES)) ? SIDES_ONE : SIDES_BOTH;
}

/* Away from the axis of a wide view, a pixel covers less. */
static float narrowest_pixel(const view *v, vec3s point)
{
    const camera *c = &v->camera;
    float cosine =
        c->orthographic ? 1 : glms_vec3_dot(c->forward, glms_vec3_normalize(glms_vec3_sub(point, c->position)));
    return view_pixel_width(v, point) * cosine * cosine;
}

/* A stand-in lies inside its mesh, so a shadow cast by the full one would fall on it. Shadows always take the stand-in.
 */
static bool drawn_low_lod(const view *v, raster_mode mode, const instance *placed)
{
    return placed->flags & INSTANCE_LOW_LOD &&
           (mode == RASTER_DEPTH || mode == RASTER_TRANSMITTANCE ||
            bounds_radius(placed->box) < LOW_LOD_PIXELS * narrowest_pixel(v, bounds_centre(placed->box)));
}

static bool too_many_in_full(const gpu_scene *s)
{
    uint64_t triangles = 0;
    for (size_t i = 0; i < s->world->instance_count; i++)
        triangles += s->world->meshes[s->world->instances[i].mesh].triangle_count;
    return triangles > s->most_triangles;
}

/* The scene was counted with its crowds as stand-ins, but a view draws in full those that it sees large. */
void raster_check_triangles(gpu *g, const gpu_scene *s, const view *v, selection chosen)
{
    if (!gpu_ok(g) || !too_many_in_full(s))
        return;
    frustum f = frustum_of(v, s->world);
    uint64_t triangles = 0;
    for (size_t i = 0; i < s->world->instance_count; i++) {
        const instance *placed = &s->world->instances[i];
        const mesh *m = &s->world->meshes[placed->mesh];
        if (selection_has(chosen, s->world, placed) &&
            sides_to_draw(s, &f, RASTER_VISIBILITY, chosen, placed) != SIDES_NONE)
            triangles += drawn_low_lod(v, RASTER_VISIBILITY, placed) ? m->lod_triangle_count : m->triangle_count;
    }
    if (triangles > s->most_triangles)
        glisk_error_set(&g->error, GLISK_ERROR_TOO_LARGE, "/scene/objects",
                        "one view draws %" PRIu64 " triangles, but the limit \"triangles\" is %" PRIu64, triangles,
                        s->most_triangles);
}

static bool same_call(const instance *a, const instance *b)
{
    return a->mesh == b->mesh && (a->flags & INSTANCE_FLIPPED) == (b->flags & INSTANCE_FLIPPED);
}

/* The vertex shader fetches their ends from the table of triangles. */
static void draw_hairlines(gpu *g, const instance *placed, size_t count, size_t first_copy, size_t copies)
{
    bool points = placed->flags & INSTANCE_POINTS;
    int ends = points ? 1 : 2;
    uniform_number(g, "ends", ends);
    glPointSize(POINT_SIZE);
    if (program_ready(g))
        glDrawArraysInstancedBaseInstance(points ? GL_POINTS : GL_LINES, 0, (GLsizei)(ends * count), (GLsizei)copies,
                                          (GLuint)first_copy);
}

static void draw_list(gpu *g, const gpu_scene *s, const view *v, const uint32_t *list, size_t count, bool low_lod)
{
    texture_mark mark = textures_mark(g);
    /* With room for all, every view takes the same buffer from the pool. */
    texture ids = texture_create_table(g, GL_R32UI, s->world->instance_count, NULL);
    texture_fill_table(g, ids, 0, count, list);
    glBindVertexBuffer(1, ids.buffer, 0, sizeof *list);
    const camera *c = &v->camera;
    bool mirrored = glms_vec3_dot(glms_vec3_cross(c->right, c->up), c->forward) > 0;
    for (size_t first = 0, end = 0; first < count && gpu_ok(g); first = end) {
        const instance *placed = &s->world->instances[list[first]];
        while (end < count && same_call(placed, &s->world->instances[list[end]]))
            end++;
        /* Rows run from the top, which turns the winding over. */
        glFrontFace(mirrored == ((placed->flags & INSTANCE_FLIPPED) != 0) ? GL_CW : GL_CCW);
        const mesh *m = &s->world->meshes[placed->mesh];
        size_t skipped = low_lod ? m->triangle_count : 0,
               triangles = low_lod ? m->lod_triangle_count : m->triangle_count;
        uintptr_t offset = (s->instances.starts[placed->mesh].triangle + skipped) * 3 * sizeof(uint32_t);
        uniform_number(g, "first_triangle", (double)skipped);
        if (placed->flags & INSTANCE_HAIRLINE)
            draw_hairlines(g, placed, triangles, first, end - first);
        else if (program_ready(g))
            glDrawElementsInstancedBaseInstance(GL_TRIANGLES, (GLsizei)(3 * triangles), GL_UNSIGNED_INT,
                                                (const void *)offset, // NOLINT: GL takes offsets so
                                                (GLsizei)(end - first), (GLuint)first);
    }
    textures_release(g, mark);
}

static void set_enabled(GLenum what, bool enabled)
{
    (enabled ? glEnable : glDisable)(what);
}

static void attach_and_clear(const raster_target *target)
{
    static const GLenum attachments[] = {GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
    raster_mode mode = target->mode;
    int colors = mode == RASTER_TRANSMITTANCE ? 2 : mode != RASTER_DEPTH && mode != RASTER_BACKS;
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, target->depth.id, 0);
    glFramebufferTexture(GL_FRAMEBUFFER, attachments[0], colors > 0 ? target->color.id : 0, 0);
    glFramebufferTexture(GL_FRAMEBUFFER, attachments[1], colors > 1 ? target->other.id : 0, 0);
    glDrawBuffers(colors, attachments);
    glDisable(GL_SCISSOR_TEST);
    glDepthMask(mode != RASTER_TRANSMITTANCE);
    if (mode == RASTER_TRANSMITTANCE) {
        glClearBufferfv(GL_COLOR, 0, (const GLfloat[]){0, 0, 0, 0});
        glClearBufferfv(GL_COLOR, 1, (const GLfloat[]){1, 1, 1, 1});
    } else {
        if (!target->keeps_depth)
            glClearBufferfv(GL_DEPTH, 0, (const GLfloat[]){0});
        if (colors > 0)
            glClearBufferuiv(GL_COLOR, 0, (const GLuint[]){0, 0, 0, 0});
    }
    glEnable(GL_SCISSOR_TEST);
}

void raster_begin(gpu *g, const gpu_scene *s, const raster_target *target)
{
    if (!gpu_ok(g))
        return;
    attach_and_clear(target);
    set_enabled(GL_BLEND, target->mode == RASTER_TRANSMITTANCE);
    glBlendEquationi(0, GL_MAX);
    glBlendFunci(1, GL_DST_COLOR, GL_ZERO);
    set_enabled(GL_POLYGON_OFFSET_FILL, target->decals);
    glPolygonOffset(0.05F, 16);

    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, s->meshes.triangles.buffer);
    glBindVertexBuffer(0, s->meshes.vertices.buffer, 0, sizeof(vertex));
    glVertexAttribFormat(0, 3, GL_FLOAT, GL_FALSE, offsetof(vertex, position));
    glVertexAttribIFormat(1, 1, GL_INT, 0);
    glVertexBindingDivisor(1, 1);
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);
    glCullFace(target->mode == RASTER_BACKS ? GL_FRONT : GL_BACK);
}

/* The factor and the offset on depth that bring a point HAIRLINE_BIAS pixels nearer. */
static vec2s hairline_pull(const view *v)
{
    float pull = HAIRLINE_BIAS * 2 * v->camera.half_height / (float)v->height;
    return v->camera.orthographic ? (vec2s){{1, -pull * view_depth(v).y}} : (vec2s){{1 + pull, 0}};
}

static void use_raster(gpu *g, const gpu_scene *s, const raster_target *target, const view *v, selection chosen,
                       bool varied, bool hairlines)
{
    static const char *const macros[] = {
        [RASTER_DEPTH] = "",
        [RASTER_VISIBILITY] = "VISIBILITY",
        [RASTER_BACKS] = "BACKS",
        [RASTER_PEELED] = "PEELED",
        [RASTER_TRANSMITTANCE] = "TRANSLUCENT_SHADOWS",
    };
    mat4s matrix = view_clip_matrix(v);
    program_use(g, "raster", macros[target->mode], varied ? "CUTOUT" : "", varied ? maps_macro(&s->maps) : "",
                hairlines ? "HAIRLINES" : "", NULL);
    gpu_scene_bind(g, s);
    maps_bind(g, &s->maps, target->samples ? target->samples : 1);
    uniform_floats(g, "raster_eye", v->camera.position.raw);
    uniform_floats(g, "raster_matrix", matrix.raw[0]);
    uniform_floats(g, "raster_clip", clip_about_eye(v).raw);
    uniform_pair(g, "hairline_pull", hairline_pull(v).x, hairline_pull(v).y);
    uniform_texture(g, "visibility", target->color);
    uniform_texture(g, "peeled", target->other);
    /* Jittered frames average the dither within a pixel, and a shadow's filter over its neighbours. */
    bool shadow = target->mode == RASTER_DEPTH || target->mode == RASTER_TRANSMITTANCE;
    uniform_number(g, "dithered", shadow || target->samples > 1);
    uniform_number(g, "dither_block", target->samples > 1 ? 1 : 4);
    uniform_number(g, "dither_phase", v->jitter.x);
    uniform_pair(g, "opacity_range",
                 chosen.with & INSTANCE_OPAQUE ? NEARLY_OPAQUE : fmaxf(chosen.least_opacity, NEARLY_CLEAR),
                 chosen.with & INSTANCE_BLENDED ? NEARLY_OPAQUE : 2);
}

/* What one program and one culling state draw. Batches are drawn in the order of these bits' sum. */
enum { BATCH_BOTH_SIDES = 1, BATCH_ALPHA_VARIES = 2, BATCH_LOW_LOD = 4, BATCH_HAIRLINES = 8, BATCHES = 12 };

/* BATCHES for an instance that is not drawn. */
static unsigned batch_of(const gpu_scene *s, const view *v, const frustum *f, raster_mode mode, selection chosen,
                         const instance *placed)
{
    if (!selection_has(chosen, s->world, placed) || (placed->flags & INSTANCE_HAIRLINE && !v->hairlines))
        return BATCHES;
    sides drawn = sides_to_draw(s, f, mode, chosen, placed);
    unsigned batch = (drawn == SIDES_BOTH ? BATCH_BOTH_SIDES : 0) |
                     (placed->flags & INSTANCE_ALPHA_VARIES ? BATCH_ALPHA_VARIES : 0) |
                     (drawn_low_lod(v, mode, placed) ? BATCH_LOW_LOD : 0) |
                     (placed->flags & INSTANCE_HAIRLINE ? BATCH_HAIRLINES : 0);
    return drawn == SIDES_NONE || batch > BATCHES ? BATCHES : batch;
}

/* The instances that a view draws, batch after batch, each in the draw order. The caller frees them. */
static uint32_t *cull(gpu *g, const gpu_scene *s, const view *v, raster_mode mode, selection chosen,
                      size_t counts[BATCHES + 1])
{
    const uint32_t *among = chosen.among ? chosen.among : s->instances.draw_order;
    size_t count = chosen.among ? chosen.among_count : s->world->instance_count, next[BATCHES + 1] = {0};
    uint32_t *list = gpu_host_memory(g, count, sizeof *list + 1);
    if (!list)
        return NULL;
    uint8_t *batches = (uint8_t *)(list + count);
    frustum f = frustum_of(v, s->world);
    for (size_t i = 0; i < count; i++) {
        batches[i] = (uint8_t)batch_of(s, v, &f, mode, chosen, &s->world->instances[among[i]]);
        counts[batches[i]]++;
    }
    for (int batch = 0; batch < BATCHES; batch++)
        next[batch + 1] = next[batch] + counts[batch];
    for (size_t i = 0; i < count; i++)
        list[next[batches[i]]++] = among[i];
    return list;
}

void raster_draw(gpu *g, const gpu_scene *s, const raster_target *target, const view *v, int x, int y, selection chosen)
{
    if (target->mode == RASTER_VISIBILITY && s->instances.any_low_lod)
        raster_check_triangles(g, s, v, chosen);
    set_enabled(GL_CLIP_DISTANCE0, !glms_vec3_eq(glms_vec3(v->clip), 0));
    glScissor(x + v->crop.x, y + v->crop.y, v->crop.width, v->crop.height);
    glViewport(x, y, v->width, v->height);
    size_t counts[BATCHES + 1] = {0}, first = 0;
    uint32_t *list = cull(g, s, v, target->mode, chosen, counts);
    for (unsigned batch = 0; batch < BATCHES && list; first += counts[batch++]) {
        if (counts[batch] == 0)
            continue;
        use_raster(g, s, target, v, chosen, batch & BATCH_ALPHA_VARIES, batch & BATCH_HAIRLINES);
        set_enabled(GL_CULL_FACE, !(batch & BATCH_BOTH_SIDES));
        draw_list(g, s, v, list + first, counts[batch], batch & BATCH_LOW_LOD);
    }
    free(list);
}
