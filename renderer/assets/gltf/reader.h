/* The state of reading one glTF file. The first failure is kept and later ones are dropped, so a run of fields can be
 * read without a check after each: a getter that fails returns its fallback, MODEL_NONE or NULL. */
#ifndef GLISK_ASSETS_GLTF_READER_H
#define GLISK_ASSETS_GLTF_READER_H

#include "assets/model/model.h"
#include "assets/store/archive.h"
#include "request/json.h"

typedef struct {
    const uint8_t *bytes;
    size_t size;
} gltf_span;

/* An array whose items can be reached at once, which cJSON's linked lists do not allow. Must not be moved. */
typedef struct {
    json_place place, *items;
    size_t count;
} gltf_list;

typedef struct {
    const model_file *file;
    glisk_error *error;
    bool failed;
    model *out;
    arena scratch;
    uint64_t input_bytes, spent_bytes;

    archive *zip;
    const char *entry; /* the model's path in `zip` */
    uint8_t *inflated; /* its bytes */
    void *side_files;  /* a tsearch tree of those read so far */
    gltf_span binary;  /* a GLB's own buffer */
    cJSON *tree;
    json_place root;

    gltf_list buffers, views, accessors, images, samplers, textures, materials, meshes, nodes, skins;
    /* What is known of each so far, so that a thing that is named many times is read once. */
    struct gltf_buffer *known_buffers;
    struct gltf_view *known_views;
    struct gltf_accessor *known_accessors;
    material_map *known_textures;
    const char **material_faults; /* for each material, why it cannot be drawn, or NULL */
    uint32_t (*uv_sets)[2]; /* for each material, the TEXCOORD_n behind its two sets; the second may be MODEL_NONE */
    uint32_t *renumbering;  /* all zero between two primitives */
    size_t renumbering_count;
} gltf_reader;

/* These three return false. `place` may be NULL. */
bool gltf_fail(gltf_reader *reader, const json_place *place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Takes over the error that another module has just filled. */
bool gltf_fail_with(gltf_reader *reader, const json_place *place, const glisk_error *cause);
bool gltf_fail_memory(gltf_reader *reader, const json_place *place);

void gltf_warn(gltf_reader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Counts memory, or the work of filling it, against what a file of this size may ask for. */
bool gltf_spend(gltf_reader *reader, const json_place *place, uint64_t count, size_t item_size);
/* Refuses a number of triangles past the limit. */
bool gltf_check_triangles(gltf_reader *reader, const json_place *place, uint64_t count);
/* Zeroed memory that lasts as long as the model, or as the reader. NULL once anything has failed. */
void *gltf_keep(gltf_reader *reader, const json_place *place, uint64_t count, size_t item_size);
void *gltf_borrow(gltf_reader *reader, const json_place *place, uint64_t count, size_t item_size);
const char *gltf_keep_text(gltf_reader *reader, const char *text);

#endif
