/* The state of reading one OBJ, PLY or STL file. The first failure is kept and later ones are dropped. */
#ifndef GLISK_ASSETS_MESHES_READER_H
#define GLISK_ASSETS_MESHES_READER_H

#include <stdio.h>

#include "assets/meshes/libraries.h"
#include "assets/meshes/text.h"
#include "assets/model/model.h"
#include "assets/store/archive.h"
#include "base/digest_map.h"

/* A material of the file, with paths that start in the model's folder. */
typedef struct {
    mtl_material given;
    bool from_blender;
} mesh_material;

typedef struct {
    const model_file *file;
    glisk_error *error;
    bool failed;
    model *out;
    arena scratch;

    archive *zip;
    const char *entry; /* the model's path in `zip` */
    span content;      /* the model's bytes */
    const char *side;  /* the side file that messages are about, or NULL */

    /* While this is set, side files are only listed, and no geometry is read. */
    model_side_visitor *visit;
    void *visit_context;

    FILE *checked; /* collects what a parser is to be given */
    char *checked_bytes;
    size_t checked_size;

    polygon_mesh mesh;
    const char **groups; /* their names */
    mesh_material *materials;
    model_image *images;
    size_t group_count, material_count, image_count;
    digest_map material_places, image_places;
    uint64_t spent_bytes;
} mesh_reader;

/* These return false. `line` is 0 where there is none to name. */
bool mesh_fail(mesh_reader *reader, size_t line, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool mesh_fail_as(mesh_reader *reader, glisk_error_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool mesh_fail_memory(mesh_reader *reader);
bool mesh_fail_parsing(mesh_reader *reader, const parser_failure *failure);

void mesh_warn(mesh_reader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Refuses more triangles than the limit, and more vertices than those could use. */
bool mesh_check_counts(mesh_reader *reader, uint64_t vertices, uint64_t triangles);

/* Counts side files, and pictures that are made of them, against what one model may hold. */
bool mesh_spend(mesh_reader *reader, uint64_t bytes);

/* Zeroed memory that lasts as long as the model, or as the reader. NULL once anything has failed. */
void *mesh_keep_items(mesh_reader *reader, size_t count, size_t item_size);
void *mesh_borrow(mesh_reader *reader, size_t count, size_t item_size);

/* A copy in valid UTF-8 that lasts as long as the model. Never NULL. */
const char *mesh_keep_name(mesh_reader *reader, span name);

bool mesh_add_group(mesh_reader *reader, span name);

/* Between these two, write to `checked`. The second fills `checked_bytes`. */
bool mesh_begin_checked(mesh_reader *reader);
bool mesh_end_checked(mesh_reader *reader);
void mesh_write(mesh_reader *reader, span text, const char *after);

/* The path from the model's folder of a name that is written in the file at `parent`, or in the model if that is NULL.
 * Of an absolute path or a URL only the last part counts. NULL on failure. */
const char *mesh_side_path(mesh_reader *reader, const char *parent, span name);

/* The bytes, from malloc, or NULL. With `optional`, an absent file is no failure. */
uint8_t *mesh_read_side(mesh_reader *reader, const char *path, bool optional, size_t *size);

/* Tells `visit` of the path. */
void mesh_list_side(mesh_reader *reader, const char *path);

#endif
