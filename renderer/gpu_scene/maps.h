/* Puts the images of material maps on the device, with their mipmaps (shaders/gpu_scene/maps.glsl). */
#ifndef GLISK_PASSES_MAPS_H
#define GLISK_PASSES_MAPS_H

#include "pipeline/job.h"

/* An image is prepared apart for colour and for data, since their mipmaps differ. */
size_t map_entry(const material *m, map_slot slot);

/* Adds all that maps_upload() reads. */
void maps_hash(const job *j, hasher *hash);
void maps_upload(job *j);

/* What the scene's images take in the cache of decoded assets. */
size_t maps_decoded_bytes(const scene *world);

/* The macro that spares shaders/gpu_scene/maps.glsl the pages and formats that the scene does not use. */
const char *maps_macro(const job *j);

/* `samples` is how many jittered frames will be averaged. */
void maps_bind(const job *j, int samples);

#endif
