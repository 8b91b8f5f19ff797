/* Bucket rendering: a large picture is shaded a rectangle at a time, so that only the picture itself grows with its
 * size. */
#ifndef GLISK_PIPELINE_BUCKETS_H
#define GLISK_PIPELINE_BUCKETS_H

#include "gpu_scene/view.h"

typedef struct {
    int columns, rows;
    int width, height; /* of each, with its margins */
    int margin;
} bucket_grid;

typedef struct {
    region shaded, kept;
} bucket;

/* One bucket, unless the view is large. Filters may read `reach` pixels away. */
bucket_grid buckets_plan(const view *v, const mirror_list *mirrors, int reach);
bucket buckets_at(const bucket_grid *grid, const view *v, int index);

#endif
