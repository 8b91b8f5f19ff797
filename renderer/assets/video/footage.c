#include "assets/video/footage.h"

#include <stdlib.h>

#include "assets/video/video.h"

typedef struct {
    digest key;
    video *clip; /* NULL for a still */
    hdr_image still;
} footage;

static void release_footage(void *value)
{
    footage *doomed = value;
    video_close(&doomed->clip);
    free(doomed->still.rgb);
    free(doomed);
}

static void *open_footage(const asset_bytes *file, const asset_ref *asset, const glisk_limits *limits, size_t *bytes,
                          glisk_error *error)
{
    footage *out = calloc(1, sizeof *out);
    if (!out)
        asset_fail_memory(asset, error);
    else if (video_recognise(file->bytes, file->size))
        out->clip = video_open(file, asset, limits, error);
    else if (!hdr_image_decode_flat(file, asset, limits, true, &out->still, error) &&
             error->code == GLISK_ERROR_INVALID)
        glisk_error_set(error, error->code, asset->pointer, "%s (a video must be MP4, MOV, WebM or Matroska)",
                        error->detail);
    if (!out || (!out->clip && !out->still.rgb)) {
        free(out);
        return NULL;
    }
    out->key = asset_cache_key("footage", &file->content, NULL, 0);
    *bytes = out->clip ? video_bytes(out->clip) : sizeof(float[3]) * out->still.width * out->still.height;
    return out;
}

static footage *find_footage(asset_cache *cache, const asset_ref *asset, glisk_error *error)
{
    static const asset_decoder decoder = {"footage", open_footage, release_footage};
    digest content;
    if (!asset_source_identify(asset_cache_source(cache), asset, &content, error))
        return NULL;
    return asset_cache_load(cache, &decoder, asset, NULL, &content, error);
}

bool footage_identify(asset_cache *cache, const asset_ref *asset, double time, digest *key, glisk_error *error)
{
    const footage *found = find_footage(cache, asset, error);
    if (!found)
        return false;
    size_t frame = found->clip ? video_frame_at(found->clip, time) : 0;
    *key = asset_cache_key("frame", &found->key, &frame, sizeof frame);
    return true;
}

const hdr_image *footage_load(asset_cache *cache, const asset_ref *asset, double time, double *aspect,
                              glisk_error *error)
{
    footage *found = find_footage(cache, asset, error);
    if (!found)
        return NULL;
    if (!found->clip) {
        *aspect = (double)found->still.width / found->still.height;
        return &found->still;
    }
    size_t frame = video_frame_at(found->clip, time);
    const video_picture *picture = video_decode(found->clip, frame, asset, asset_cache_limits(cache), error);
    asset_cache_resize(cache, &found->key, video_bytes(found->clip));
    if (!picture)
        return NULL;
    *aspect = picture->aspect;
    return &picture->linear;
}
