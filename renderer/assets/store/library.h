/* Opens files in the library folder, and nothing outside it. */
#ifndef GLISK_ASSETS_STORE_LIBRARY_H
#define GLISK_ASSETS_STORE_LIBRARY_H

#include "request/request.h"

/* A descriptor of the regular file that `asset` names, or -1. With `trusted`, the path may leave `folder`. */
int library_open(const char *folder, bool trusted, const asset_ref *asset, glisk_error *error);

#endif
