/* A still picture or a video, which is told from its bytes and opened once for each content. */
#ifndef GLISK_ASSETS_VIDEO_FOOTAGE_H
#define GLISK_ASSETS_VIDEO_FOOTAGE_H

#include "assets/image/hdr_image.h"
#include "assets/store/asset_cache.h"

/* Equal keys mean equal frames. No frame of a video is decoded for it. */
bool footage_identify(asset_cache *cache, const asset_ref *asset, double time, digest *key, glisk_error *error);

/* The frame in linear RGB, over black, or NULL. It is good until the cache is trimmed or another time is asked for.
 * `aspect` is its width over its height as it is shown. */
const hdr_image *footage_load(asset_cache *cache, const asset_ref *asset, double time, double *aspect,
                              glisk_error *error);

#endif
