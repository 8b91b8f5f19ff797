/* Finds the bytes behind an asset reference, and nothing outside the library and the store. */
#ifndef GLISK_ASSETS_STORE_SOURCE_H
#define GLISK_ASSETS_STORE_SOURCE_H

#include "base/hash.h"
#include "glisk/limits.h"
#include "request/request.h"

typedef struct asset_source asset_source;

typedef struct {
    uint8_t *bytes;
    size_t size;
    digest content;
} asset_bytes;

typedef enum { REFERENCE_PATH, REFERENCE_STORED, REFERENCE_DATA, REFERENCE_URL } reference_kind;

reference_kind reference_kind_of(const char *reference);

/* What a message calls the asset: its reference, unless that is a whole data: URI. */
const char *asset_label(const asset_ref *asset);

/* Sets an error at the asset's pointer that reads: "LABEL" and then the words given. Both return false. */
bool asset_fail(const asset_ref *asset, glisk_error *error, glisk_error_code code, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
bool asset_fail_memory(const asset_ref *asset, glisk_error *error);

/* The reference that `found` stands for when it is written inside the file `parent`: a relative path starts in that
 * file's folder, and the rest stay as they are. A path from a URI must have had its percent escapes decoded. The caller
 * frees the result, and reads it like any other reference, which is what keeps it inside the library. */
char *asset_source_resolve(const asset_ref *parent, const char *found, glisk_error *error);

/* `library` and `data_dir` may be NULL. With `trusted`, paths may be absolute or leave the library. */
asset_source *asset_source_create(const char *library, const char *data_dir, bool trusted, const glisk_limits *limits,
                                  glisk_error *error);
void asset_source_destroy(asset_source **source);

/* The digest of the asset's content now. Cheap for a file that has not changed since it was last read. */
bool asset_source_identify(asset_source *source, const asset_ref *asset, digest *content, glisk_error *error);

/* The caller frees `out->bytes`. */
bool asset_source_read(asset_source *source, const asset_ref *asset, asset_bytes *out, glisk_error *error);

/* The same for a file that is open already. `*out` starts zeroed. */
bool asset_file_read(int file, const asset_ref *asset, uint64_t most_bytes, asset_bytes *out, glisk_error *error);

#endif
