/* Accessors of every form as plain arrays, each unpacked once. */
#ifndef GLISK_ASSETS_GLTF_ACCESSORS_H
#define GLISK_ASSETS_GLTF_ACCESSORS_H

#include "assets/gltf/reader.h"

typedef struct gltf_accessor {
    const json_place *place;
    size_t count, width; /* elements, and numbers in each */
    int component;       /* glTF's componentType */
    bool normalized;
    bool not_finite; /* some float was, and reads as zero */
    bool ascending;  /* known to be so */
    const float *floats, *kept;
    const uint32_t *integers;
} gltf_accessor;

void accessors_begin(gltf_reader *reader);

/* The accessor that a member names, which must have from `least` to `most` numbers an element. NULL if it is absent. */
gltf_accessor *accessor_of(gltf_reader *reader, const json_place *owner, const char *key, size_t least, size_t most);

/* What the accessor's integers are divided by: 1 unless they are normalized. */
float accessor_divisor(const gltf_accessor *accessor);

/* `count` times `width` numbers. NULL on failure, and for a NULL accessor. Only the kept ones outlast the reader. */
const float *accessor_floats(gltf_reader *reader, gltf_accessor *accessor);
const float *accessor_kept_floats(gltf_reader *reader, gltf_accessor *accessor);
const uint32_t *accessor_integers(gltf_reader *reader, gltf_accessor *accessor);

#endif
