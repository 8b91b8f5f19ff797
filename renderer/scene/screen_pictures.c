#include "scene/screen_pictures.h"

#include "assets/video/footage.h"

bool screen_frame_identify(asset_cache *cache, const screen_spec *spec, double time, digest *key, glisk_error *error)
{
    if (spec->source.reference)
        return footage_identify(cache, &spec->source, time, key, error);
    *key = digest_of(&spec->aspect, sizeof spec->aspect);
    return true;
}

bool screen_frame_load(asset_cache *cache, const screen_spec *spec, double time, screen_frame *out, glisk_error *error)
{
    static float white[] = {1, 1, 1};
    static const hdr_image blank = {1, 1, white};
    *out = (screen_frame){&blank, spec->aspect};
    if (spec->source.reference)
        out->pixels = footage_load(cache, &spec->source, time, &out->aspect, error);
    return out->pixels != NULL;
}
