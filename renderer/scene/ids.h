/* The ids that a scene's objects, nodes and labels have in images and in `stats`. They count from 1. */
#ifndef GLISK_SCENE_IDS_H
#define GLISK_SCENE_IDS_H

#include "scene/scene.h"

typedef struct {
    uint32_t object;
    uint32_t node;       /* the object's id, plus the node's index times the number of objects */
    uint32_t label;      /* 0 for none */
    uint32_t label_node; /* the node, itself or above it, that gives its label; MODEL_NONE if the object does */
} instance_ids;

typedef struct {
    uint32_t *objects;   /* by the scene's objects */
    const char **labels; /* by id less 1 */
    size_t label_count;
    instance_ids *instances;
    arena memory;
} scene_ids;

/* The caller calls scene_ids_release, also on failure. */
bool scene_ids_assign(const glisk_request *request, const scene *world, scene_ids *ids, glisk_error *error);
void scene_ids_release(scene_ids *ids);

#endif
