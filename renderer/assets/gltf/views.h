/* Buffers and buffer views, each read, checked and decompressed when it is first needed. */
#ifndef GLISK_ASSETS_GLTF_VIEWS_H
#define GLISK_ASSETS_GLTF_VIEWS_H

#include "assets/gltf/reader.h"

typedef struct gltf_view {
    gltf_span data;
    size_t stride; /* 0 when packed */
} gltf_view;

void views_begin(gltf_reader *reader);

/* The view that the owner's "bufferView" names, or NULL. */
const gltf_view *gltf_view_of(gltf_reader *reader, const json_place *owner);

/* Whether the buffer is only there for readers that cannot decompress. */
bool buffer_is_fallback(gltf_reader *reader, const json_place *buffer);

#endif
