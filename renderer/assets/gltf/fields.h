/* Typed members of glTF's JSON objects. A member that is absent or null gives the fallback. */
#ifndef GLISK_ASSETS_GLTF_FIELDS_H
#define GLISK_ASSETS_GLTF_FIELDS_H

#include "assets/gltf/reader.h"

/* The place's value is NULL when the member is absent. */
json_place gltf_object(gltf_reader *reader, const json_place *owner, const char *key);
json_place gltf_array(gltf_reader *reader, const json_place *owner, const char *key);
/* An array of objects. Empty on failure. */
void gltf_list_of(gltf_reader *reader, const json_place *owner, const char *key, gltf_list *out);

bool gltf_has(const json_place *owner, const char *key);
bool gltf_require(gltf_reader *reader, const json_place *owner, const char *key);

bool gltf_flag(gltf_reader *reader, const json_place *owner, const char *key);
const char *gltf_text(gltf_reader *reader, const json_place *owner, const char *key, const char *fallback);
/* The owner's name, kept in the model. */
const char *gltf_name(gltf_reader *reader, const json_place *owner);
/* The position of the member's text among `words`, which end with NULL; the first is the fallback. */
int gltf_word(gltf_reader *reader, const json_place *owner, const char *key, const char *const *words);

/* Numbers fit a float. */
double gltf_number(gltf_reader *reader, const json_place *owner, const char *key, double fallback);
/* Leaves `out` as it is when the member is absent. */
void gltf_numbers(gltf_reader *reader, const json_place *owner, const char *key, double *out, size_t count);
/* A whole number below 2^40, so that products with a stride cannot wrap. */
uint64_t gltf_size(gltf_reader *reader, const json_place *owner, const char *key, uint64_t fallback);

/* An index below `count`, or MODEL_NONE. */
uint32_t gltf_index_at(gltf_reader *reader, const json_place *place, size_t count);
uint32_t gltf_index(gltf_reader *reader, const json_place *owner, const char *key, size_t count);
uint32_t gltf_required_index(gltf_reader *reader, const json_place *owner, const char *key, size_t count);

#endif
