/* The content of a data: URI (RFC 2397). */
#ifndef GLISK_ASSETS_STORE_SOURCE_DATA_H
#define GLISK_ASSETS_STORE_SOURCE_DATA_H

#include "assets/store/source.h"

/* The caller frees `out->bytes`. */
bool source_data_read(const asset_ref *asset, uint64_t most_bytes, asset_bytes *out, glisk_error *error);

#endif
