/* Finds the bytes behind an asset reference, and nothing outside the library. */
#ifndef GLISK_ASSETS_SOURCE_H
#define GLISK_ASSETS_SOURCE_H

#include "base/hash.h"
#include "glisk/limits.h"
#include "request/request.h"

typedef struct asset_source asset_source;

typedef struct {
    uint8_t *bytes;
    size_t size;
    digest content;
} asset_bytes;

/* `library` may be NULL. With `trusted`, paths may be absolute or leave it. */
asset_source *asset_source_create(const char *library, bool trusted, const glisk_limits *limits, glisk_error *error);
void asset_source_destroy(asset_source **source);

/* The digest of the asset's content now. Cheap for a file that has not changed since it was last read. */
bool asset_source_identify(asset_source *source, const asset_ref *asset, digest *content, glisk_error *error);

/* The caller frees `out->bytes`. */
bool asset_source_read(asset_source *source, const asset_ref *asset, asset_bytes *out, glisk_error *error);

#endif
