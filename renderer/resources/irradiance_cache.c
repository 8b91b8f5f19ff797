#include "resources/irradiance_cache.h"

#include "gpu/program.h"

void irradiance_cache_bind(gpu *g, const irradiance_cache *cache)
{
    uniform_texture(g, "cache_keys", cache->keys);
    uniform_texture(g, "cache_direct", cache->direct);
    uniform_texture(g, "cache_indirect", cache->indirect);
    uniform_number(g, "cache_slots", cache->keys.width * cache->keys.height);
    uniform_texture(g, "cache_eyes", cache->eyes);
    uniform_number(g, "cache_eye_count", cache->eye_count);
    uniform_floats(g, "cache_growth", cache->growth.raw);
    uniform_floats(g, "cache_axis", cache->axis.raw);
    uniform_floats(g, "cache_shift", cache->shift.raw);
}
