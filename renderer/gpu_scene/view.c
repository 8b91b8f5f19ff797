#include "gpu_scene/view.h"

view view_of(camera c, int width, int height)
{
    return (view){.camera = c,
                  .width = width,
                  .height = height,
                  .whole = {0, 0, width, height},
                  .crop = {0, 0, width, height},
                  .clip = {{0, 0, 0, 1}}};
}

view view_reduced(const view *v, double factor)
{
    view small = *v;
    small.hairlines = false;
    small.width = (int)ceil(v->width / factor);
    small.height = (int)ceil(v->height / factor);
    small.whole = (region){0, 0, small.width, small.height};
    int left = v->crop.x * small.width / v->width, top = v->crop.y * small.height / v->height;
    small.crop = (region){left, top, ((v->crop.x + v->crop.width) * small.width + v->width - 1) / v->width - left,
                          ((v->crop.y + v->crop.height) * small.height + v->height - 1) / v->height - top};
    return small;
}

view view_part(const view *v, region part)
{
    if (part.width == v->width && part.height == v->height)
        return *v;
    view cut = *v;
    camera *c = &cut.camera;
    c->shift.x += c->half_width * (float)(2 * part.x + part.width - v->width) / (float)v->width;
    c->shift.y -= c->half_height * (float)(2 * part.y + part.height - v->height) / (float)v->height;
    c->half_width *= (float)part.width / (float)v->width;
    c->half_height *= (float)part.height / (float)v->height;
    cut.width = part.width;
    cut.height = part.height;
    cut.whole.x -= part.x;
    cut.whole.y -= part.y;
    cut.crop = (region){0, 0, part.width, part.height};
    return cut;
}

float view_mirror_margin(const view *v, const mirror *m)
{
    return 4 + 4 * m->roughness * m->roughness * (float)v->whole.height;
}

/* The pixels around a mirror. */
static region mirror_crop(const view *v, const mirror *m)
{
    mat4s to_screen = view_screen_matrix(v);
    bounds seen = bounds_empty();
    int behind = 0;
    for (int corner = 0; corner < 8; corner++) {
        vec4s p = glms_mat4_mulv(to_screen, glms_vec4(bounds_corner(m->box, corner), 1));
        if (p.w > 0)
            seen = bounds_add_point(seen, glms_vec3_divs(glms_vec3(p), p.w));
        else
            behind++;
    }
    if (behind > 0)
        return behind == 8 ? (region){0} : v->crop;
    float width = (float)v->width, height = (float)v->height, margin = view_mirror_margin(v, m);
    int left = (int)glm_clamp(seen.min.x - margin, 0, width), top = (int)glm_clamp(seen.min.y - margin, 0, height);
    return (region){left, top, (int)glm_clamp(seen.max.x + margin, 0, width) - left,
                    (int)glm_clamp(seen.max.y + margin, 0, height) - top};
}

static vec3s reflected(vec4s plane, vec3s v, float w)
{
    return glms_vec3_muladds(glms_vec3(plane), -2 * glms_vec4_dot(plane, glms_vec4(v, w)), v);
}

view view_mirrored(const view *v, const mirror *m, bounds everything)
{
    view seen = *v;
    camera *c = &seen.camera;
    c->position = reflected(m->plane, c->position, 1);
    c->right = reflected(m->plane, c->right, 0);
    c->up = reflected(m->plane, c->up, 0);
    c->forward = reflected(m->plane, c->forward, 0);
    float middle = glms_vec3_dot(glms_vec3_sub(bounds_centre(everything), c->position), c->forward);
    float radius = 1.01F * bounds_radius(everything);
    c->far = middle + radius;
    c->near = c->orthographic ? middle - radius : 1e-6F * (fabsf(middle) + radius);
    seen.crop = mirror_crop(v, m);
    /* Just clear of the mirror, and of whatever lies in its plane. */
    seen.clip = m->plane;
    seen.clip.w -= 1e-5F * (bounds_radius(m->box) + fabsf(m->plane.w));
    return seen;
}

float view_pixel_width(const view *v, vec3s point)
{
    const camera *c = &v->camera;
    return 2 * c->half_height / (float)v->height * (c->orthographic ? 1 : glms_vec3_distance(point, c->position));
}

static bool is_edge_on(const view *v, const instance *placed, bounds own)
{
    const camera *c = &v->camera;
    vec3s offset = glms_vec3_sub(bounds_centre(placed->box), c->position), sides[3];
    float pixel = view_pixel_width(v, bounds_centre(placed->box));
    for (int i = 0; i < 3; i++)
        sides[i] = glms_vec3_scale(glms_vec3(placed->transform.col[i]), own.max.raw[i] - own.min.raw[i]);
    for (int i = 0; i < 3; i++) {
        vec3s a = sides[(i + 1) % 3], b = sides[(i + 2) % 3];
        float across = sqrtf(glm_min(glms_vec3_norm2(a), glms_vec3_norm2(b)));
        if (across <= 8 * pixel)
            continue;
        vec3s sight = c->orthographic ? c->forward : glms_vec3_normalize(offset);
        float facing = fabsf(glms_vec3_dot(glms_vec3_normalize(glms_vec3_cross(a, b)), sight));
        if (glms_vec3_norm(sides[i]) + across * facing < pixel)
            return true;
    }
    return false;
}

bool view_misses_wall(const view *v, const scene *world)
{
    for (size_t i = 0; i < world->instance_count; i++)
        if (is_edge_on(v, &world->instances[i], world->meshes[world->instances[i].mesh].box))
            return true;
    return false;
}

camera camera_along(vec3s position, vec3s forward)
{
    vec3s up = fabsf(forward.y) < 0.99F ? (vec3s){{0, 1, 0}} : (vec3s){{0, 0, -1}};
    vec3s right = glms_vec3_normalize(glms_vec3_cross(forward, up));
    return (camera){.position = position, .right = right, .up = glms_vec3_cross(right, forward), .forward = forward};
}

camera cube_face_camera(vec3s position, int face, float near)
{
    vec3s forward = {{0}}, up = {{0}};
    forward.raw[face / 2] = face % 2 ? -1 : 1;
    up.raw[(face / 2 + 1) % 3] = 1;
    return (camera){.position = position,
                    .right = glms_vec3_cross(forward, up),
                    .up = up,
                    .forward = forward,
                    .half_width = 1,
                    .half_height = 1,
                    .near = near};
}

vec4s view_depth(const view *v)
{
    const camera *c = &v->camera;
    if (!c->orthographic)
        return (vec4s){{c->near, 0, 0, 1}};
    /* Depth 0 stands for "nothing", so the farthest surface must stay above it. */
    float span = 1.1F * (c->far - c->near);
    return (vec4s){{1 + c->near / span, -1 / span, 1, 0}};
}

mat4s view_clip_matrix(const view *v)
{
    const camera *c = &v->camera;
    vec4s depth = view_depth(v);
    vec4s z = glms_vec4(glms_vec3_scale(c->forward, depth.y), depth.x);
    vec4s w = glms_vec4(glms_vec3_scale(c->forward, depth.w), depth.z);
    vec4s x = glms_vec4(glms_vec3_scale(c->right, 1 / c->half_width), 0);
    vec4s y = glms_vec4(glms_vec3_scale(c->up, -1 / c->half_height), 0);
    x = glms_vec4_muladds(w, -2 * v->jitter.x / (float)v->width - c->shift.x / c->half_width, x);
    y = glms_vec4_muladds(w, -2 * v->jitter.y / (float)v->height + c->shift.y / c->half_height, y);
    return glms_mat4_transpose((mat4s){.col = {x, y, z, w}});
}

mat4s view_screen_matrix(const view *v)
{
    float x = 0.5F * (float)v->width, y = 0.5F * (float)v->height;
    mat4s to_pixels = {{{x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, 1, 0}, {x, y, 0, 1}}};
    return glms_translate(glms_mat4_mul(to_pixels, view_clip_matrix(v)), glms_vec3_negate(v->camera.position));
}

vec4s view_eye(const view *v)
{
    const camera *c = &v->camera;
    return c->orthographic ? glms_vec4(glms_vec3_negate(c->forward), 0) : glms_vec4(c->position, 1);
}

void view_bind(gpu *g, const view *v)
{
    const camera *c = &v->camera;
    vec3s across = glms_vec3_scale(c->right, 2 * c->half_width / (float)v->width);
    vec3s down = glms_vec3_scale(c->up, -2 * c->half_height / (float)v->height);
    vec3s corner = glms_vec3_add(glms_vec3_scale(across, v->jitter.x - 0.5F * (float)v->width),
                                 glms_vec3_scale(down, v->jitter.y - 0.5F * (float)v->height));
    corner = glms_vec3_muladds(c->right, c->shift.x, glms_vec3_muladds(c->up, c->shift.y, corner));
    mat3s origins = {.col[2] = c->position}, directions = {.col[2] = c->forward};
    mat3s *spread = c->orthographic ? &origins : &directions;
    *spread = (mat3s){.col = {across, down, glms_vec3_add(spread->col[2], corner)}};
    uniform_floats(g, "view_axes", (mat3s){.col = {c->right, c->up, c->forward}}.raw[0]);
    float turn_across = 1.0F / (float)v->width, turn_down = -0.5F / (float)v->height;
    uniform_floats(
        g, "view_turns",
        (const float[]){turn_across, turn_down, v->jitter.x * turn_across - 0.5F, v->jitter.y * turn_down + 0.25F});
    uniform_pair(g, "view_lens", 0.5 * c->aperture, c->focus_distance);
    uniform_floats(g, "view_origins", origins.raw[0]);
    uniform_floats(g, "view_directions", directions.raw[0]);
}
