/* Puts the images of material maps on the device, with their mipmaps (shaders/gpu_scene/maps.glsl). */
#ifndef GLISK_GPU_SCENE_MAPS_H
#define GLISK_GPU_SCENE_MAPS_H

#include "gpu/texture.h"
#include "scene/scene.h"

enum { MAP_PAGES = 4 };

typedef struct {
    texture pages[MAP_PAGES], table;
    int page_count;
    bool shared_exponents; /* some image has them */
    int row_bits;
} map_images;

/* An image is prepared apart for colour and for data, since their mipmaps differ. */
size_t map_entry(const material *m, map_slot slot);

/* Adds all that maps_upload() reads. */
void maps_hash(gpu *g, const scene *world, hasher *hash);
map_images maps_upload(gpu *g, const scene *world, const glisk_limits *limits);

/* What the scene's images take in the cache of decoded assets. */
size_t maps_decoded_bytes(const scene *world);

/* The macro that spares the shaders the pages and formats that the scene does not use. */
const char *maps_macro(const map_images *maps);

/* `samples` is how many jittered frames will be averaged. */
void maps_bind(gpu *g, const map_images *maps, int samples);

#endif
