/* What the two C++ files share: arrays that C can free, and a stop to exceptions. */
#ifndef GLISK_ASSETS_MESHES_SHIM_H
#define GLISK_ASSETS_MESHES_SHIM_H

#include <cstdio>
#include <cstdlib>
#include <new>
#include <stdexcept>

#include "assets/meshes/libraries.h"

template <typename Item> void allocate(Item *&items, size_t count)
{
    items = static_cast<Item *>(std::calloc(count + 1, sizeof(Item)));
    if (!items)
        throw std::bad_alloc();
}

template <typename Work> bool guarded(parser_failure *failure, Work work)
{
    try {
        work();
        return true;
    } catch (const std::bad_alloc &) {
        failure->out_of_memory = true;
    } catch (const std::exception &thrown) {
        (void)std::snprintf(failure->cause, sizeof failure->cause, "%s", thrown.what());
    }
    return false;
}

#endif
