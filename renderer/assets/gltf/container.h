/* Finds the JSON of a .gltf, a .glb or a zip of one. */
#ifndef GLISK_ASSETS_GLTF_CONTAINER_H
#define GLISK_ASSETS_GLTF_CONTAINER_H

#include "assets/gltf/reader.h"

/* Sets the reader's `root`, and its `binary` and `zip` where the file has them. */
bool container_open(gltf_reader *reader);
void container_close(gltf_reader *reader);

#endif
