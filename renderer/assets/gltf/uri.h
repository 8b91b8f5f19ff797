/* The bytes behind the "uri" of a buffer or an image. Nothing is ever fetched. */
#ifndef GLISK_ASSETS_GLTF_URI_H
#define GLISK_ASSETS_GLTF_URI_H

#include "assets/gltf/reader.h"

/* The relative path that the owner's URI spells. NULL if it has none, if it is a data: URI, and on failure. */
const char *uri_path(gltf_reader *reader, const json_place *owner);

/* The owner must have a URI. The bytes last until uri_release_files. */
bool uri_read(gltf_reader *reader, const json_place *owner, gltf_span *out);
void uri_release_files(gltf_reader *reader);

#endif
