/* Makes the images that a request asks for, and reads them back. */
#ifndef GLISK_OUTPUT_OUTPUT_H
#define GLISK_OUTPUT_OUTPUT_H

#include "gpu_scene/gpu_scene.h"
#include "resources/gbuffer.h"
#include "resources/picture.h"
#include "resources/quality.h"

/* What the images show. Each needs only some of it. */
typedef struct {
    view view;
    const quality *quality;
    const picture *shaded;
    const gbuffer *centres; /* the G-buffer at the pixels' centres */
    texture motion;         /* none outside a sequence */
    double motion_range;
    double depth_unit;                         /* 0 to scale depth between the clip planes */
    texture screens_diffuse, screens_specular; /* the means of their light */
    background_spec background;
    double exposure; /* in stops */
    tonemap_kind tonemap;
} output_sources;

/* Whether an image needs `shaded`, and whether `centres`. */
bool image_is_shaded(glisk_image_kind kind);
bool image_is_data(glisk_image_kind kind);

/* Any but the id images. If `later` is given, the pixels come from that. */
glisk_image output_image(gpu *g, const gpu_scene *s, const output_sources *from, glisk_image_kind kind,
                         glisk_format format, readback *later);

#endif
