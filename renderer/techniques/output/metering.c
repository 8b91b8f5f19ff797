#include "techniques/output/metering.h"

#include <stdlib.h>

#include "gpu/program.h"

/* What white paint shows in the main light. It leaves a third of a stop for the light's peaks. */
static const double WHITE = 0.8;

/* The main light is the geometric mean of the readings between these quantiles. Above them lie hot spots, such as a
 * lamp's own shade. */
static const double LOW_QUANTILE = 0.85, HIGH_QUANTILE = 0.97;

/* Between these shares of incident readings, they take over from the others. */
static const double FEW = 0.1, ENOUGH = 0.4;

/* A texel of shaders/output/metering.comp. */
typedef struct {
    float level;
    float weight, reflected_weight; /* one is 0: the level is of incident light, or of what the surface shows */
    float unused;
} reading;

static int dimmest_first(const void *a, const void *b)
{
    const reading *x = a, *y = b;
    int order = (x->level > y->level) - (x->level < y->level);
    return order ? order : (x->weight > y->weight) - (x->weight < y->weight);
}

static double incident_exposure(reading *readings, size_t count, double total)
{
    qsort(readings, count, sizeof *readings, dimmest_first);
    double below = 0, stops = 0;
    double low = LOW_QUANTILE * total, high = HIGH_QUANTILE * total;
    for (size_t i = 0; i < count; i++) {
        double within = fmin(below + readings[i].weight, high) - fmax(below, low);
        if (within > 0)
            stops += log2(WHITE / readings[i].level) * within / (high - low);
        below += readings[i].weight;
    }
    return stops;
}

/* The roots keep highlights from darkening the rest of a shiny thing. */
static double exposure_for(reading *readings, size_t count)
{
    double incident = 0, reflected = 0, roots = 0;
    for (size_t i = 0; i < count; i++) {
        incident += readings[i].weight;
        reflected += readings[i].reflected_weight;
        roots += readings[i].reflected_weight * sqrt((double)readings[i].level);
    }
    double stops = incident_exposure(readings, count, incident);
    if (!(roots > 0))
        return stops;
    double trust = fmin(fmax((incident / (incident + reflected) - FEW) / (ENOUGH - FEW), 0), 1);
    return trust * stops + (1 - trust) * log2(WHITE / pow(roots / reflected, 2));
}

double metering_exposure(gpu *g, const gpu_scene *s, const gbuffer *points, const picture *shaded)
{
    texture_mark mark = textures_mark(g);
    texture target = texture_create(g, GL_RGBA32F, points->width, points->height);
    program_use(g, "metering", s->lights.grid.level_count > 0 ? "CULLED" : "", s->lights.any_box ? "BOXES" : "", NULL);
    gpu_scene_bind(g, s);
    gbuffer_bind(g, points);
    uniform_texture(g, "color", shaded->color);
    uniform_texture(g, "reflection", shaded->reflection);
    uniform_texture(g, "cover", shaded->cover);
    uniform_pair(g, "picture_size", shaded->color.width, shaded->color.height);
    uniform_number(g, "sun_highlights", shaded->traced_samples == 0);
    uniform_texture(g, "out_readings", target);
    program_dispatch(g, target.width, target.height);
    reading *readings = texture_read(g, target, GL_FLOAT);
    double stops = readings ? exposure_for(readings, (size_t)target.width * target.height) : 0;
    free(readings);
    textures_release(g, mark);
    return stops;
}
