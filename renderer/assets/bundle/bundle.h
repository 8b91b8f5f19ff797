/* The parts of a bundle: which files may be read, the zip that holds several, and the rewritten JSON. */
#ifndef GLISK_ASSETS_BUNDLE_BUNDLE_H
#define GLISK_ASSETS_BUNDLE_BUNDLE_H

#include "assets/model/model.h"
#include "assets/store/source.h"
#include "glisk/bundle.h"

/* A bundle with no request, to which files are added one by one. `*id` is left empty for a path that is not here and is
 * left to the daemon's library. */
glisk_bundle *bundle_begin(const glisk_bundle_desc *desc, glisk_error *error);
bool bundle_add(glisk_bundle *bundle, const asset_ref *asset, asset_kind kind, glisk_asset_id *id, glisk_error *error);

/* For a file that could not be added: an id that stands for its path, and that no daemon has. */
bool bundle_add_placeholder(glisk_bundle *bundle, const asset_ref *asset, glisk_asset_id *id);

/* Reads a local file if the rule in glisk/bundle.h lets it be sent. `origin` is the path in the request that led to it.
 * The caller frees `out->bytes`. */
bool bundle_file_read(const glisk_bundle_desc *desc, const char *origin, const asset_ref *asset, asset_bytes *out,
                      glisk_error *error);

/* As model_list_side_files, for the local model `asset` whose bytes are `file`. */
bool bundle_model_list(const glisk_bundle_desc *desc, const asset_ref *asset, const asset_bytes *file,
                       model_side_visitor *visit, void *context, glisk_error *error);

/* Replaces a model that has side files with a zip of them all. */
bool bundle_model_pack(const glisk_bundle_desc *desc, const asset_ref *asset, asset_bytes *file, glisk_error *error);

typedef struct {
    char *name;
    uint8_t *bytes;
    size_t size;
} bundle_entry;

/* A zip whose bytes depend only on the entries and their order. The caller frees it. */
uint8_t *bundle_zip_make(const bundle_entry *entries, size_t count, size_t *size, glisk_error *error);

/* Gives the text that replaces a string, which must need no escapes, or NULL to keep it. */
typedef const char *bundle_replacer(const asset_ref *string, void *context);

/* The JSON with strings replaced, and every other byte as it was. The caller frees it. */
char *bundle_json_rewrite(const char *json, size_t size, const glisk_limits *limits, bundle_replacer *replace,
                          void *context, glisk_error *error);

#endif
