/* One request on its way through the pipeline. No pass sees it: each is handed what it reads. */
#ifndef GLISK_PIPELINE_JOB_H
#define GLISK_PIPELINE_JOB_H

#include "pipeline/cache.h"
#include "pipeline/timer.h"
#include "resources/shadow_maps.h"
#include "techniques/output/segmentation.h"
#include "techniques/probes/probes.h"
#include "techniques/temporal/temporal.h"

typedef struct {
    gpu *gpu;
    const glisk_request *request;
    glisk_render_options options;
    const glisk_limits *limits;
    asset_source *assets;
    asset_cache *decoded;
    cache *results;
    int *recent_layers; /* for frame_render() */
    timer timer;

    scene world;
    sky_load sky; /* decoded while the scene is built */
    scene_ids ids;
    view view;
    mirror_list mirrors;
    quality quality;
    gpu_scene scene;
    shadow_maps shadows;
    probe_tier probes;
    picture picture;
    segmentation segmentation; /* empty without an id image or `output.annotations` */
    double exposure;           /* of the images, in stops */
    double motion_range;       /* of the `motion` image in integer formats; 0 if that is not asked for */

    const frame_record *before; /* of the same sequence; NULL for a first frame */
    frame_record *record;       /* NULL outside a sequence */
} job;

#endif
