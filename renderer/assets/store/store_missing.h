#ifndef GLISK_ASSETS_STORE_STORE_MISSING_H
#define GLISK_ASSETS_STORE_STORE_MISSING_H

#include "assets/store/source.h"

/* Adds the asset to `error`, which starts out zeroed, if the store or the library lacks it. False once the list
 * is full. */
bool missing_note_asset(const char *data_dir, const char *library, bool trusted, const asset_ref *asset,
                        glisk_error *error);

#endif
