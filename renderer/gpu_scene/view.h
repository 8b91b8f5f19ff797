/* A camera with a grid of pixels: the picture, a probe's face or a shadow map. Row 0 is the top. */
#ifndef GLISK_PASSES_VIEW_H
#define GLISK_PASSES_VIEW_H

#include "gpu/program.h"
#include "scene/mirrors.h"

typedef struct {
    int x, y, width, height;
} region;

typedef struct {
    camera camera;
    int width, height;
    region whole;   /* the picture that it is a part of, in its own pixels */
    vec2s jitter;   /* of every pixel's sample from its centre */
    region crop;    /* nothing is drawn outside it */
    vec4s clip;     /* nor on the negative side of this plane */
    bool hairlines; /* it shows lines and points, which only the picture's own view does */
} view;

view view_of(camera c, int width, int height);

/* The same with pixels about `factor` times as wide. */
view view_reduced(const view *v, double factor);

/* The same pixels within a rectangle. Not for a panorama. */
view view_part(const view *v, region part);

/* What a mirror shows: pixel for pixel, the view along the mirror directions. `everything` bounds the scene. */
view view_mirrored(const view *v, const mirror *m, bounds everything);

/* How many pixels the rays of a rough mirror stray from those of a smooth one. */
float view_mirror_margin(const view *v, const mirror *m);

/* In metres, at a point. */
float view_pixel_width(const view *v, vec3s point);

/* Whether a large, flat object stands so nearly edge-on that it falls between the pixels. */
bool view_misses_wall(const view *v, const scene *world);

/* A camera that looks along the unit vector `forward`, with any roll. The caller sets its size and depths. */
camera camera_along(vec3s position, vec3s forward);

/* One of the six square views from a point, as in shaders/lib/cube.glsl. */
camera cube_face_camera(vec3s position, int face, float near);

/* Depth as a function of the distance d along the axis: (x + y d) / (z + w d). It is 1 at `near` and falls toward 0. */
vec4s view_depth(const view *v);

/* From an offset to the camera, to clip space. */
mat4s view_clip_matrix(const view *v);

/* From a point of the scene to pixels and depth, before the division by w. */
mat4s view_screen_matrix(const view *v);

/* The camera's position, or with w = 0 the direction toward it if it is orthographic. */
vec4s view_eye(const view *v);

/* Sets the uniforms of shaders/lib/view.glsl. */
void view_bind(gpu *g, const view *v);

#endif
