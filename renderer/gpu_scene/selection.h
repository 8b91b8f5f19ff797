/* Which instances a pass sees. */
#ifndef GLISK_GPU_SCENE_SELECTION_H
#define GLISK_GPU_SCENE_SELECTION_H

#include "scene/scene.h"

/* The instances that have all the flags of `with`, none of `without`, and that stop at least `least_opacity` of the
 * light. Of one whose alpha varies, `with` chooses the opaque or the blended part. */
typedef struct {
    unsigned with, without;
    float least_opacity;
    bool by_camera;        /* a one-sided surface is then unseen from behind; it still stops light and rays */
    const uint32_t *among; /* if given, raster_draw() looks only at these instances, which are in the draw order */
    size_t among_count;
} selection;

#define PROBE_CONTENT ((selection){.with = INSTANCE_IN_REFLECTIONS | INSTANCE_OPAQUE, .without = INSTANCE_DYNAMIC})

/* What the camera sees of blended surfaces, but for clear glass. */
#define VEILS ((selection){.with = INSTANCE_BLENDED, .least_opacity = 0.11F, .by_camera = true})

static inline bool selection_has(selection chosen, const scene *world, const instance *placed)
{
    if ((placed->flags & chosen.with) != chosen.with || placed->flags & (chosen.without | INSTANCE_ALPHA_ZERO))
        return false;
    const material *m = &world->materials[placed->material];
    float opacity = placed->flags & INSTANCE_BLENDED ? m->base_color.w * (1 - 0.9F * m->transmission) : 1;
    return opacity >= chosen.least_opacity;
}

bool selection_any(selection chosen, const scene *world);

/* Whether any instance has all these flags. */
bool scene_has(const scene *world, unsigned flags);

#endif
