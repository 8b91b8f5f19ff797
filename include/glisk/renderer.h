/* Renders requests on one device. A renderer belongs to the thread that made it, and a process has one at a time. */
#ifndef GLISK_RENDERER_H
#define GLISK_RENDERER_H

#include "glisk/device.h"
#include "glisk/image.h"
#include "glisk/request.h"

#define GLISK_VERSION "0.2.0"

enum { GLISK_MAX_PASSES = 32, GLISK_MAX_SEQUENCES = 32 };

typedef struct glisk_renderer glisk_renderer;

typedef struct {
    int device;           /* an index from glisk_device_list */
    const char *library;  /* the folder that relative asset paths name; NULL for none */
    const char *data_dir; /* holds the asset store; NULL for none */
    bool trusted_paths;   /* paths may be absolute or leave the folder: for a local user's own files, never a daemon */
    glisk_limits limits;
} glisk_renderer_desc;

/* Called between slices of work, several times a second on usual scenes. Returning false cancels the render; what was
 * finished stays cached. */
typedef struct {
    bool (*keep_going)(void *user);
    void *user;
} glisk_progress;

/* What sets a render of a sweep apart from a request sent alone, whose options are all zero. */
typedef struct {
    bool in_sweep;            /* `cost_ms` leaves out the compiling of shaders, and more pictures stay cached */
    double reference_seconds; /* above 0: the path tracer stops after so long, with the samples that it has */
    bool in_turns;            /* with that, it pauses after about a second, and the same call goes on from there */
    uint64_t sequence;        /* above 0: the renders with this number are frames that share a history */
    uint32_t frame;           /* counts from 0, which starts that history afresh */
    uint32_t
        frames_failed; /* how many of those just before it. It fails unless the history is of the one before them */
    bool last_frame;   /* the history is dropped once it succeeds */
    uint32_t ended_sequences; /* bit N - 1 drops the history of sequence N. Nothing else does, however many there are */
    bool displayed;           /* the result has the 8-bit `color` picture, whatever the request asks for */
} glisk_render_options;

typedef struct {
    char name[24];
    double ms;     /* what the device, or for CPU steps the CPU, spent in this request */
    uint32_t runs; /* how often it ran */
    bool cached;
    bool compiled;   /* its time includes compiling shaders, or loading them from the driver's cache */
    bool has_spread; /* output.repeat is above 1: the rest describe one repeat */
    double min_ms, median_ms, p95_ms, max_ms;
} glisk_pass_time;

/* What a renderer keeps between requests. */
enum {
    GLISK_HELD_CACHE_BYTES,
    GLISK_HELD_DEVICE_BYTES,
    GLISK_HELD_GL_OBJECTS,
    GLISK_HELD_UNCACHED_OBJECTS,
    GLISK_HELD_KINDS,
};

typedef struct {
    glisk_image images[GLISK_IMAGE_KINDS]; /* in the order asked for */
    size_t image_count;
    int paused_at;         /* above 0: the samples that the path tracer had when it paused; there are no images */
    glisk_image displayed; /* that picture, if the options want it and `images` lacks it */
    glisk_pass_time passes[GLISK_MAX_PASSES];
    size_t pass_count;
    double cost_ms; /* of the per-view passes, when they last ran */
    char *facts;    /* a JSON object: every member of `stats` but the times, which the caller completes */
    uint64_t held[GLISK_HELD_KINDS]; /* after this render */
} glisk_result;

glisk_renderer *glisk_renderer_create(const glisk_renderer_desc *desc, glisk_error *error);
void glisk_renderer_destroy(glisk_renderer **renderer);
const glisk_device *glisk_renderer_device(const glisk_renderer *renderer);

/* Between requests: fails, with GLISK_ERROR_DEVICE, if the context has been lost. */
bool glisk_renderer_check(glisk_renderer *renderer, glisk_error *error);

/* `options` and `progress` may be NULL. On failure `result` is left empty. */
bool glisk_renderer_render(glisk_renderer *renderer, const glisk_request *request, const glisk_render_options *options,
                           const glisk_progress *progress, glisk_result *result, glisk_error *error);

/* Bakes the probe of that name, as an equirectangular EXR. The caller frees `*file`. */
bool glisk_renderer_bake(glisk_renderer *renderer, const glisk_request *request, const char *probe,
                         const glisk_progress *progress, uint8_t **file, size_t *size, glisk_error *error);

/* The scene's bounds, what its models hold and its probes as placed, as JSON. The caller frees the text. */
char *glisk_renderer_inspect(glisk_renderer *renderer, const glisk_request *request, glisk_error *error);

/* Frees all that is cached, between calls. Sequences keep their histories. */
void glisk_renderer_forget(glisk_renderer *renderer);

/* The memory that the history of such a frame takes, less what its meshes add. */
uint64_t glisk_estimate_history_bytes(const glisk_request *request);

/* Its pixels, times its samples and repeats. */
double glisk_estimate_samples(const glisk_request *request);

/* Frees each image's pixels and the facts, all from malloc. */
void glisk_result_release(glisk_result *result);

#endif
