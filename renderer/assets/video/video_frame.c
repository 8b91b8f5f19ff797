/* Turns a decoded frame into an upright picture of light, a row at a time and without rounding on the way. */
#include <libavutil/pixdesc.h>
#include <stdlib.h>

#include "assets/video/video_color.h"

typedef struct {
    const AVFrame *frame;
    const AVPixFmtDescriptor *layout;
    float site[2];   /* of the first chroma sample, in luma samples from the first of those */
    uint16_t *codes; /* room for two rows of one component */
    float *row;      /* three numbers a texel */
} frame_reader;

static void read_codes(const frame_reader *r, int component, int y, int count, uint16_t *codes)
{
    av_read_image_line2(codes, (const uint8_t **)r->frame->data, r->frame->linesize, r->layout, 0, y, component, count,
                        0, sizeof *codes);
}

/* The two of `count` samples that a luma position lies between, and the share of the second. */
static float between(int position, float site, int halvings, int count, int pair[2])
{
    float place = ((float)position - site) / (float)(1 << halvings);
    place = place > 0 ? place : 0;
    pair[0] = (int)place;
    pair[1] = FFMIN(pair[0] + 1, count - 1);
    return place - (float)pair[0];
}

static void read_chroma(const frame_reader *r, int component, int y)
{
    int across = r->layout->log2_chroma_w, down = r->layout->log2_chroma_h, rows[2], columns[2];
    int width = AV_CEIL_RSHIFT(r->frame->width, across), height = AV_CEIL_RSHIFT(r->frame->height, down);
    float lower = between(y, r->site[1], down, height, rows);
    uint16_t *above = r->codes, *below = r->codes + width;
    read_codes(r, component, rows[0], width, above);
    read_codes(r, component, rows[1], width, below);
    for (int x = 0; x < r->frame->width; x++) {
        float right = between(x, r->site[0], across, width, columns), mixed[2];
        for (int i = 0; i < 2; i++)
            mixed[i] = (float)above[columns[i]] + lower * (float)(below[columns[i]] - above[columns[i]]);
        r->row[3 * x + component] = mixed[0] + right * (mixed[1] - mixed[0]);
    }
}

static void read_row(const frame_reader *r, const video_color *color, int y)
{
    size_t width = (size_t)r->frame->width;
    read_codes(r, 0, y, r->frame->width, r->codes);
    for (size_t x = 0; x < width; x++) {
        r->row[3 * x] = r->codes[x];
        r->row[3 * x + 1] = r->row[3 * x + 2] = color->zero[1];
    }
    for (int component = 1; r->layout->nb_components >= 3 && component < 3; component++)
        read_chroma(r, component, y);
    video_color_apply(color, r->row, width);
    if (!(r->layout->flags & AV_PIX_FMT_FLAG_ALPHA))
        return;
    int alpha = r->layout->nb_components - 1;
    read_codes(r, alpha, y, r->frame->width, r->codes);
    for (size_t i = 0; i < 3 * width; i++) {
        uint16_t cover = r->codes[i / 3];
        r->row[i] *= (float)cover / (float)((1 << r->layout->comp[alpha].depth) - 1);
    }
}

static void place_row(const video_track *track, const float *row, int width, int y, hdr_image *out)
{
    for (int x = 0; x < width; x++, row += 3) {
        int column = track->transposed ? y : x, line = track->transposed ? x : y;
        column = track->flip_x ? out->width - 1 - column : column;
        line = track->flip_y ? out->height - 1 - line : line;
        memcpy(out->rgb + 3 * ((size_t)line * (size_t)out->width + (size_t)column), row, sizeof(float[3]));
    }
}

/* Untagged chroma lies as in MPEG-2 and H.264: on the left luma sample, and midway down. */
static void find_site(frame_reader *r, const AVCodecParameters *container)
{
    int x = 0, y = 0;
    enum AVChromaLocation location = r->frame->chroma_location ? r->frame->chroma_location : container->chroma_location;
    if (avcodec_enum_to_chroma_pos(&x, &y, location) < 0)
        avcodec_enum_to_chroma_pos(&x, &y, AVCHROMA_LOC_LEFT);
    r->site[0] = (float)(x * ((1 << r->layout->log2_chroma_w) - 1)) / 256;
    r->site[1] = (float)(y * ((1 << r->layout->log2_chroma_h) - 1)) / 256;
}

static bool shape_picture(const video_track *track, const AVFrame *frame, video_picture *out)
{
    float *rgb = reallocarray(out->light.rgb, (size_t)frame->width * (size_t)frame->height, sizeof(float[3]));
    if (!rgb)
        return false;
    AVRational pixel = track->pixel_aspect.num > 0 ? track->pixel_aspect : frame->sample_aspect_ratio;
    double aspect = (pixel.num > 0 && pixel.den > 0 ? av_q2d(pixel) : 1) * frame->width / frame->height;
    if (track->transposed)
        *out = (video_picture){{frame->height, frame->width, rgb}, 1 / aspect};
    else
        *out = (video_picture){{frame->width, frame->height, rgb}, aspect};
    return true;
}

bool video_frame_light(decoding *d, const video_track *track, const AVFrame *frame, video_picture *out)
{
    frame_reader r = {frame, av_pix_fmt_desc_get(frame->format), .codes = NULL};
    if (!r.layout || r.layout->flags & (AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_FLOAT | AV_PIX_FMT_FLAG_BAYER))
        return decoding_refuse(d, "has pixels of a kind that cannot be shown");
    video_color color;
    if (!decoding_check_size(d, frame->width, frame->height) || !video_color_choose(d, frame, track->codec, &color))
        return false;
    find_site(&r, track->codec);
    r.codes = calloc((size_t)frame->width, sizeof(uint16_t[2]));
    r.row = calloc((size_t)frame->width, sizeof(float[3]));
    bool done = r.codes && r.row && shape_picture(track, frame, out);
    for (int y = 0; done && y < frame->height; y++) {
        read_row(&r, &color, y);
        place_row(track, r.row, frame->width, y, &out->light);
    }
    free(r.codes);
    free(r.row);
    return done || decoding_out_of_memory(d);
}
