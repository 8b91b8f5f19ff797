#include "gpu_scene/selection.h"

bool selection_has(selection chosen, const scene *world, const instance *placed)
{
    const material *m = &world->materials[placed->material];
    float opacity = placed->flags & INSTANCE_BLENDED ? m->base_color.w * (1 - 0.9F * m->transmission) : 1;
    return (placed->flags & chosen.with) == chosen.with && !(placed->flags & (chosen.without | INSTANCE_ALPHA_ZERO)) &&
           opacity >= chosen.least_opacity;
}

bool selection_any(selection chosen, const scene *world)
{
    for (size_t i = 0; i < world->instance_count; i++)
        if (selection_has(chosen, world, &world->instances[i]))
            return true;
    return false;
}

bool scene_has(const scene *world, unsigned flags)
{
    return selection_any((selection){.with = flags}, world);
}
