/* KEYs: how a request names something in a model, by its name or as "#index". */
#ifndef GLISK_SCENE_MODEL_KEYS_H
#define GLISK_SCENE_MODEL_KEYS_H

#include "assets/model/model.h"

typedef struct {
    char text[24];
} index_key;

index_key model_index_key(size_t index);

/* Finds the item that has the key for its name, composed or decomposed, in one of the request's collections. */
const void *model_key_find(const char *key, const void *items, size_t count, size_t item_size);

/* Fails, with the nearest name, if a key of the object's `nodes` or `materials` names nothing. */
bool model_keys_check(const object_spec *object, const model *source, glisk_error *error);

/* The index of the object's `animation`, which must be given; MODEL_NONE for "none". */
bool model_animation_find(const object_spec *object, const model *source, uint32_t *index, glisk_error *error);

/* The index of the object's `variant`; MODEL_NONE without one. */
bool model_variant_find(const object_spec *object, const model *source, uint32_t *index, glisk_error *error);

#endif
