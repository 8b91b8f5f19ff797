/* What a video screen shows, and the mask of its `emitter_uv` model. Nothing is decoded until it is asked for. */
#ifndef GLISK_SCENE_SCREEN_PICTURES_H
#define GLISK_SCENE_SCREEN_PICTURES_H

#include "assets/image/hdr_image.h"
#include "assets/store/asset_cache.h"

/* Its pixels are good until the cache is trimmed, or another time is asked for. */
typedef struct {
    const hdr_image *pixels;
    double aspect; /* width over height as it is shown: a video's pixels need not be square */
} screen_frame;

typedef struct {
    const hdr_image *pixels;
    float u_start, u_end, v_start, v_end;
} screen_mask;

/* Equal keys mean equal frames, so two times within one frame of a video have one key. */
bool screen_frame_identify(asset_cache *cache, const screen_spec *spec, double time, digest *key, glisk_error *error);
bool screen_frame_load(asset_cache *cache, const screen_spec *spec, double time, screen_frame *out, glisk_error *error);

/* The key is of the pixels alone. */
bool screen_mask_identify(asset_cache *cache, const screen_spec *spec, digest *key, glisk_error *error);
bool screen_mask_load(asset_cache *cache, const screen_spec *spec, screen_mask *out, glisk_error *error);

#endif
