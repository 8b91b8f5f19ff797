/* Which instance each pixel shows, and what follows from that: id images, boxes and masks. */
#ifndef GLISK_OUTPUT_SEGMENTATION_H
#define GLISK_OUTPUT_SEGMENTATION_H

#include "gpu/readback.h"
#include "gpu_scene/view.h"
#include "scene/ids.h"

typedef struct {
    uint32_t *instances; /* 1 + its index, or 0; rows from the top. The owner frees it. */
    int width, height;
} segmentation;

/* The pixels of a group of instances. */
typedef struct {
    uint32_t pixels;
    region box;
    char *mask; /* COCO's compressed run-length encoding, if asked for */
} segment;

/* Queues the reading of a visibility buffer, which the second function ends. */
readback segmentation_begin(gpu *g, texture visibility);
segmentation segmentation_read(gpu *g, readback *instances, int width, int height);

/* `object_id`, `node_id` or `label_id`. */
glisk_image segmentation_image(gpu *g, const segmentation *seen, const scene_ids *ids, glisk_image_kind kind,
                               glisk_format format);

/* `groups` gives each instance a number below `count`, or NO_SEGMENT. NULL on failure. */
#define NO_SEGMENT UINT32_MAX
segment *segments_measure(gpu *g, const segmentation *seen, const uint32_t *groups, size_t count, bool masks);
void segments_free(segment *segments, size_t count);

#endif
