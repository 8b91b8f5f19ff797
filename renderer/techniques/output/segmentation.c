#include "techniques/output/segmentation.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/program.h"

readback segmentation_begin(gpu *g, texture visibility)
{
    texture_mark mark = textures_mark(g);
    texture instances = texture_create_table(g, GL_R32UI, (size_t)visibility.width * visibility.height, NULL);
    program_use(g, "instance_ids", NULL);
    uniform_texture(g, "visibility", visibility);
    uniform_texture(g, "out_instances", instances);
    program_dispatch(g, visibility.width, visibility.height);
    readback queued = readback_begin(g, instances, GL_UNSIGNED_INT);
    textures_release(g, mark);
    return queued;
}

segmentation segmentation_read(gpu *g, readback *instances, int width, int height)
{
    return (segmentation){readback_end(g, instances), width, height};
}

static uint32_t id_at(const segmentation *seen, const scene_ids *ids, glisk_image_kind kind, size_t pixel)
{
    if (!seen->instances[pixel])
        return 0;
    const instance_ids *shown = &ids->instances[seen->instances[pixel] - 1];
    if (kind == GLISK_IMAGE_OBJECT_ID)
        return shown->object;
    return kind == GLISK_IMAGE_NODE_ID ? shown->node : shown->label;
}

glisk_image segmentation_image(gpu *g, const segmentation *seen, const scene_ids *ids, glisk_image_kind kind,
                               glisk_format format)
{
    glisk_image image = {kind, format, (uint32_t)seen->width, (uint32_t)seen->height, .channels = 3};
    uint8_t *out = image.pixels = gpu_ok(g) ? gpu_host_memory(g, glisk_image_bytes(&image), 1) : NULL;
    for (size_t i = 0; out && i < (size_t)seen->width * seen->height; i++) {
        uint32_t id = id_at(seen, ids, kind, i);
        if (format == GLISK_FORMAT_EXR)
            memcpy(out + 16 * i, (float[]){(float)id, (float)id, (float)id, 1}, 16);
        else if (format == GLISK_FORMAT_PNG16)
            memcpy(out + 8 * i, (uint16_t[]){(uint16_t)id, (uint16_t)(id >> 16), 0, UINT16_MAX}, 8);
        else
            memcpy(out + 4 * i, (uint8_t[]){(uint8_t)id, (uint8_t)(id >> 8), (uint8_t)(id >> 16), UINT8_MAX}, 4);
    }
    return image;
}

/* A mask is the lengths of its runs, down each column from the left, starting with a run that is outside it. */
typedef struct {
    size_t size, runs;
    int64_t end;     /* of the last run */
    int64_t last[2]; /* the latest length of each parity */
} run_encoder;

/* From the fourth on, a length is stored as the difference from the one two before; in characters of 5 bits from "0"
 * on, lowest first, with 32 added to all but the last. Without a `mask` it only counts them. */
static void end_run(run_encoder *coder, char *mask, int64_t end)
{
    int64_t length = end - coder->end, value = length - (coder->runs > 2 ? coder->last[coder->runs % 2] : 0);
    coder->last[coder->runs++ % 2] = length;
    coder->end = end;
    for (bool more = true; more; coder->size++) {
        int64_t digit = value & 31;
        value = (value - digit) / 32;
        more = value != (digit & 16 ? -1 : 0);
        if (mask)
            mask[coder->size] = (char)('0' + digit + (more ? 32 : 0));
    }
}

static uint32_t group_at(const segmentation *seen, const uint32_t *groups, int x, int y)
{
    uint32_t shown = seen->instances[(size_t)y * seen->width + x];
    return shown ? groups[shown - 1] : NO_SEGMENT;
}

static void encode_runs(const segmentation *seen, const uint32_t *groups, segment *segments, size_t count,
                        run_encoder *coders)
{
    memset(coders, 0, count * sizeof *coders);
    uint32_t open = NO_SEGMENT;
    int64_t at = 0;
    for (int x = 0; x < seen->width; x++) {
        for (int y = 0; y < seen->height; y++, at++) {
            uint32_t group = group_at(seen, groups, x, y);
            if (group != open && open != NO_SEGMENT)
                end_run(&coders[open], segments[open].mask, at);
            if (group != open && group != NO_SEGMENT)
                end_run(&coders[group], segments[group].mask, at);
            open = group;
        }
    }
    for (size_t i = 0; i < count; i++)
        end_run(&coders[i], segments[i].mask, at);
}

/* Once to find their sizes, and once to write them. */
static void encode_masks(gpu *g, const segmentation *seen, const uint32_t *groups, segment *segments, size_t count)
{
    run_encoder *coders = gpu_host_memory(g, count + 1, sizeof *coders);
    if (!coders)
        return;
    encode_runs(seen, groups, segments, count, coders);
    for (size_t i = 0; i < count; i++)
        segments[i].mask = segments[i].pixels ? gpu_host_memory(g, coders[i].size + 1, 1) : NULL;
    encode_runs(seen, groups, segments, count, coders);
    free(coders);
}

/* Pixels come row by row, so a box never grows upward. */
static void add_pixel(segment *s, int x, int y)
{
    region *box = &s->box;
    if (s->pixels++ == 0)
        *box = (region){x, y, 1, 1};
    int right = x < box->x + box->width ? box->x + box->width : x + 1;
    box->x = x < box->x ? x : box->x;
    box->width = right - box->x;
    box->height = y + 1 - box->y;
}

segment *segments_measure(gpu *g, const segmentation *seen, const uint32_t *groups, size_t count, bool masks)
{
    segment *segments = gpu_ok(g) ? gpu_host_memory(g, count + 1, sizeof *segments) : NULL;
    if (!segments)
        return NULL;
    for (int y = 0; y < seen->height; y++) {
        for (int x = 0; x < seen->width; x++) {
            uint32_t group = group_at(seen, groups, x, y);
            if (group != NO_SEGMENT)
                add_pixel(&segments[group], x, y);
        }
    }
    if (masks)
        encode_masks(g, seen, groups, segments, count);
    if (gpu_ok(g))
        return segments;
    segments_free(segments, count);
    return NULL;
}

void segments_free(segment *segments, size_t count)
{
    for (size_t i = 0; segments && i < count; i++)
        free(segments[i].mask);
    free(segments);
}
