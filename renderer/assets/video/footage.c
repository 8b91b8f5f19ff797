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

static bool open_footage(asset_cache *cache, const asset_ref *asset, footage *out, glisk_error *error)
{
    const glisk_limits *limits = asset_cache_limits(cache);
    asset_bytes file;
    if (!asset_source_read(asset_cache_source(cache), asset, &file, error))
        return false;
    out->key = asset_cache_key("footage", &file.content, NULL, 0);
    if (video_recognise(file.bytes, file.size))
        out->clip = video_open(&file, asset, limits, error);
    else if (!hdr_image_decode_flat(&file, asset, limits, true, &out->still, error) &&
             error->code == GLISK_ERROR_INVALID)
        glisk_error_set(error, error->code, asset->pointer, "%s (a video must be MP4, MOV, WebM or Matroska)",
                        error->detail);
    free(file.bytes);
    return out->clip || out->still.rgb;
}

static footage *read_footage(asset_cache *cache, const asset_ref *asset, glisk_error *error)
{
    footage *read = calloc(1, sizeof *read);
    if (read && !open_footage(cache, asset, read, error)) {
        free(read);
        return NULL;
    }
    if (read) {
        size_t bytes = read->clip ? video_bytes(read->clip) : sizeof(float[3]) * read->still.width * read->still.height;
        if (asset_cache_keep(cache, &read->key, read, bytes, release_footage))
            return read;
    }
    glisk_error_set(error, GLISK_ERROR_MEMORY, asset->pointer, "there is not enough memory for \"%s\"",
                    asset_label(asset));
    return NULL;
}

static footage *find_footage(asset_cache *cache, const asset_ref *asset, glisk_error *error)
{
    digest content;
    if (!asset_source_identify(asset_cache_source(cache), asset, &content, error))
        return NULL;
    digest key = asset_cache_key("footage", &content, NULL, 0);
    footage *known = asset_cache_find(cache, &key);
    return known ? known : read_footage(cache, asset, error);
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
    return &picture->light;
}
