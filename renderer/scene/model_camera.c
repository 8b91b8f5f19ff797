/* Finds a camera in the models by its name. */
#include "scene/camera.h"

#include <string.h>

#include "assets/store/names.h"
#include "base/text.h"
#include "scene/model_keys.h"

static const char POINTER[] = "/scene/camera/name";

static const model_node *locator_node(const scene *world, const locator *place)
{
    return &world->objects[place->object].source->nodes[place->node];
}

const model_camera *locator_camera(const scene *world, const locator *place)
{
    uint32_t index = locator_node(world, place)->camera;
    return index == MODEL_NONE ? NULL : &world->objects[place->object].source->cameras[index];
}

/* How well the key names the locator's camera: 0 for not at all, and best by the camera's own name or index. */
static int key_rank(const scene *world, const locator *place, const char *key)
{
    const model_node *node = locator_node(world, place);
    if (name_equal(key, locator_camera(world, place)->name) || strcmp(key, model_index_key(node->camera).text) == 0)
        return 3 + node->in_scene;
    return name_equal(key, node->name) ? 1 + node->in_scene : 0;
}

static int name_rank(const glisk_request *request, const scene *world, const locator *place)
{
    const char *name = request->camera.name, *object = request->objects[place->object].name;
    size_t length = strlen(object);
    if (!locator_camera(world, place))
        return 0;
    int rank = key_rank(world, place, name);
    if (!rank && strncmp(name, object, length) == 0 && name[length] == '/' && name[length + 1])
        rank = key_rank(world, place, name + length + 1);
    return rank;
}

static void fail_unknown(const scene *world, const char *name, glisk_error *error)
{
    suggestion search = {.typed = name};
    index_key numbered = {""};
    for (size_t i = world->locator_count; i-- > 0;) {
        const locator *place = &world->locators[i];
        if (!locator_camera(world, place))
            continue;
        numbered = model_index_key(locator_node(world, place)->camera);
        const char *names[] = {locator_node(world, place)->name, locator_camera(world, place)->name};
        for (size_t direction = 0; direction < 2; direction++)
            if (*names[direction])
                suggestion_offer(&search, names[direction]);
    }
    if (*numbered.text)
        glisk_error_set(error, GLISK_ERROR_INVALID, POINTER, "unknown camera \"%.200s\"; did you mean \"%s\"?", name,
                        search.nearest ? search.nearest : numbered.text);
    else
        glisk_error_set(error, GLISK_ERROR_INVALID, POINTER, "unknown camera \"%.200s\"; no model has a camera", name);
}

const locator *model_camera_find(const glisk_request *request, const scene *world, glisk_error *error)
{
    const char *name = request->camera.name;
    const locator *found = NULL;
    int best = 0;
    for (size_t i = 0; i < world->locator_count; i++) {
        const locator *place = &world->locators[i];
        int rank = name_rank(request, world, place);
        if (rank && found && found->object != place->object) {
            const char *first = request->objects[found->object].name;
            glisk_error_set(error, GLISK_ERROR_INVALID, POINTER,
                            "both \"%s\" and \"%s\" have the camera \"%s\"; write \"%s/%s\" to choose", first,
                            request->objects[place->object].name, name, first, name);
            return NULL;
        }
        if (rank > best) {
            found = place;
            best = rank;
        }
    }
    if (!found)
        fail_unknown(world, name, error);
    return found;
}
