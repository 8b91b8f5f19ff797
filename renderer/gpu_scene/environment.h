/* The global environment on the device (shaders/gpu_scene/sky.glsl). */
#ifndef GLISK_GPU_SCENE_ENVIRONMENT_H
#define GLISK_GPU_SCENE_ENVIRONMENT_H

#include "assets/store/source.h"
#include "base/parallel.h"
#include "gpu/texture.h"
#include "scene/sky/sky.h"

/* A request may give diffuse light and reflections maps of their own. */
typedef enum { SKY_BACKGROUND, SKY_DIFFUSE, SKY_SPECULAR, SKY_ROLES } sky_role;

typedef struct {
    texture map, levels, irradiance;
    light suns[SKY_MAX_SUNS];
    size_t sun_count;
    float peak_level; /* far above the mean of `levels`; 0 if little of their light is above that */
} sky_maps;

typedef struct {
    sky_maps roles[SKY_ROLES];
} environment_maps;

typedef struct {
    const global_spec *spec;
    digest contents[SKY_ROLES]; /* the keys of the maps or the colour, before they are turned or dimmed */
    environment_maps maps;
} environment;

/* A map on its way from its file to the device. */
typedef struct {
    digest content;
    const global_spec *spec;
    const asset_ref *asset; /* NULL for the colour or the studio */
    asset_bytes file;
    glisk_limits limits;
    hdr_image map;
    sky prepared;
    bool ready;
    background_task task;
} sky_load;

/* Fills all but `maps`. */
bool environment_identify(const global_spec *global, asset_source *assets, environment *out, glisk_error *error);

/* Begins to decode and filter the background's map on another processor, unless it is very large. A fault is left for
 * environment_prepare() to find. `load` must stay in place until sky_load_release(), which is also safe on a zero one.
 */
void environment_preload(const environment *e, asset_source *assets, const glisk_limits *limits, sky_load *load);
void sky_load_release(sky_load *load);

/* Reads only `contents`. It uses up `early`, which may be zero. */
environment_maps environment_prepare(gpu *g, const environment *e, asset_source *assets, const glisk_limits *limits,
                                     sky_load *early);

/* Whether diffuse light and reflections have different maps. */
bool environment_is_split(const environment *e);

/* Of the map for reflections, as the request dims it. */
double environment_peak_level(const environment *e, sky_role role);

/* A sun as the request turns and dims it. */
light environment_sun(const environment *e, sky_role role, size_t index);

void environment_bind(gpu *g, const environment *e, sky_role role);

#endif
