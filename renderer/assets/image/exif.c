/* EXIF orientation: how a camera was held, and so how its rows must be turned. */
#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

#include "assets/image/codecs.h"

/* libexif wants the header that a JPEG file has, and reads no more than such a file's segment can hold. */
static const char HEADER[] = "Exif\0";
enum { MOST_EXIF_BYTES = 65534 - sizeof HEADER };

/* By the value of the tag. */
static const orientation ORIENTATIONS[] = {
    [2] = {false, true, false}, [3] = {false, true, true}, [4] = {false, false, true}, [5] = {true, false, false},
    [6] = {true, false, true},  [7] = {true, true, true},  [8] = {true, true, false},
};

bool exif_has_header(const uint8_t *bytes, size_t size)
{
    return size >= sizeof HEADER && memcmp(bytes, HEADER, sizeof HEADER) == 0;
}

static int orientation_in(ExifData *exif)
{
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < 2)
        return 0;
    ExifShort value = exif_get_short(entry->data, exif_data_get_byte_order(exif));
    return value < sizeof ORIENTATIONS / sizeof *ORIENTATIONS ? value : 0;
}

bool decoding_read_exif(decoding *d, const uint8_t *bytes, size_t size)
{
    if (d->as_stored)
        return true;
    size_t skipped = exif_has_header(bytes, size) ? sizeof HEADER : 0;
    size_t used = size - skipped < MOST_EXIF_BYTES ? size - skipped : MOST_EXIF_BYTES;
    uint8_t *segment = malloc(sizeof HEADER + used);
    if (!segment)
        return decoding_out_of_memory(d);
    memcpy(segment, HEADER, sizeof HEADER);
    memcpy(segment + sizeof HEADER, bytes + skipped, used);
    ExifData *exif = exif_data_new_from_data(segment, (unsigned)(sizeof HEADER + used));
    free(segment);
    if (!exif)
        return decoding_out_of_memory(d);
    d->turn = ORIENTATIONS[orientation_in(exif)];
    exif_data_unref(exif);
    return true;
}

bool decoding_turn_upright(decoding *d)
{
    if (!d->turn.transposed && !d->turn.mirror_x && !d->turn.mirror_y)
        return true;
    bitmap stored = d->image;
    size_t width = (size_t)stored.width, height = (size_t)stored.height;
    size_t texel = decoding_samples(d) * sample_size(stored.type);
    uint8_t *turned = malloc(width * height * texel);
    if (!turned)
        return decoding_out_of_memory(d);
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            memcpy(turned + upright_index(d->turn, x, y, width, height) * texel,
                   (const uint8_t *)stored.rgba + (y * width + x) * texel, texel);
    free(stored.rgba);
    d->image.rgba = turned;
    d->image.width = d->turn.transposed ? stored.height : stored.width;
    d->image.height = d->turn.transposed ? stored.width : stored.height;
    d->image.turned = true;
    return true;
}
