#include "gpu_scene/selection.h"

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
