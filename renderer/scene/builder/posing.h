/* A model at one moment, and the meshes that it has then. */
#ifndef GLISK_SCENE_BUILDER_POSING_H
#define GLISK_SCENE_BUILDER_POSING_H

#include "scene/builder/builder.h"

typedef struct {
    const asset_entry *file;
    model_pose pose;
    digest moment;    /* the model, the choice of animation and the time */
    uint32_t variant; /* or MODEL_NONE */
} posed_model;

/* The caller releases `out->pose`, also on failure. */
bool posing_make(builder *b, const object_spec *object, double time, posed_model *out);

/* A primitive of the node's mesh at rest, as the variant has it. */
const model_primitive *posing_primitive(const posed_model *posed, uint32_t node, size_t primitive);

/* A primitive of the node's mesh, morphed and skinned. Its arrays are borrowed. */
bool posing_mesh(builder *b, const posed_model *posed, uint32_t node, size_t primitive, mesh *out);

#endif
