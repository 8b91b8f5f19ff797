/* Turns a decoded frame into upright linear RGB with sRGB's primaries. zimg does it in two steps: Y'CbCr to R'G'B' of
 * 16 bits, which clips the signal to its range, and then, a row at a time, the transfer function and the primaries. */
#include <libavutil/pixdesc.h>
#include <stdlib.h>
#include <zimg.h>

#include "assets/video/video_track.h"

/* In cd/m², from ITU-R BT.2408: the white of an HDR video, which becomes 1. */
static const double HDR_WHITE = 203;

enum { ALIGNMENT = 64 };

/* A tag of the frame, or else the container's. FFmpeg and zimg both number them as ITU-T H.273 does. */
#define TAG(frame_value, container_value, unspecified)                                                                 \
    ((frame_value) != (unspecified) ? (frame_value) : (container_value))

typedef struct {
    zimg_filter_graph *graph;
    void *scratch;
} conversion;

static bool names_matrix(enum AVColorSpace space)
{
    return space != AVCOL_SPC_UNSPECIFIED && space != AVCOL_SPC_RESERVED && space != AVCOL_SPC_RGB;
}

static enum AVColorSpace matrix_of(const AVFrame *frame, const AVCodecParameters *container)
{
    if (names_matrix(frame->colorspace))
        return frame->colorspace;
    if (names_matrix(container->color_space))
        return container->color_space;
    return frame->width >= 1280 || frame->height > 576 ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
}

static zimg_image_format rgb_format(unsigned width, unsigned height, zimg_pixel_type_e type)
{
    zimg_image_format format;
    zimg_image_format_default(&format, ZIMG_API_VERSION);
    format.width = width;
    format.height = height;
    format.pixel_type = type;
    format.color_family = ZIMG_COLOR_RGB;
    format.matrix_coefficients = ZIMG_MATRIX_RGB;
    format.pixel_range = ZIMG_RANGE_FULL;
    return format;
}

/* zimg takes only whole chroma samples, so an odd size is rounded up. */
static zimg_image_format coded_format(const AVFrame *frame, const AVCodecParameters *container)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    zimg_image_format format = rgb_format(FFALIGN(frame->width, 1 << layout->log2_chroma_w),
                                          FFALIGN(frame->height, 1 << layout->log2_chroma_h), ZIMG_PIXEL_WORD);
    format.depth = layout->comp[0].depth;
    if (layout->flags & AV_PIX_FMT_FLAG_RGB)
        return format;
    format.color_family = layout->nb_components < 3 ? ZIMG_COLOR_GREY : ZIMG_COLOR_YUV;
    format.matrix_coefficients = (zimg_matrix_coefficients_e)matrix_of(frame, container);
    format.subsample_w = layout->log2_chroma_w;
    format.subsample_h = layout->log2_chroma_h;
    if (TAG(frame->color_range, container->color_range, AVCOL_RANGE_UNSPECIFIED) != AVCOL_RANGE_JPEG)
        format.pixel_range = ZIMG_RANGE_LIMITED;
    /* Untagged chroma lies as in MPEG-2 and H.264: on the left luma sample, and midway down. */
    enum AVChromaLocation site = TAG(frame->chroma_location, container->chroma_location, AVCHROMA_LOC_UNSPECIFIED);
    format.chroma_location = site && site < AVCHROMA_LOC_NB ? site - AVCHROMA_LOC_LEFT : ZIMG_CHROMA_LEFT;
    return format;
}

/* One row of R'G'B'. Other transfer functions and primaries than these count as sRGB's. */
static zimg_image_format signal_format(const AVFrame *frame, const AVCodecParameters *container)
{
    zimg_image_format format = rgb_format(frame->width, 1, ZIMG_PIXEL_WORD);
    int transfer = TAG(frame->color_trc, container->color_trc, AVCOL_TRC_UNSPECIFIED);
    int primaries = TAG(frame->color_primaries, container->color_primaries, AVCOL_PRI_UNSPECIFIED);
    bool known = transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_ARIB_STD_B67 || transfer == AVCOL_TRC_LINEAR;
    format.transfer_characteristics = known ? transfer : ZIMG_TRANSFER_IEC_61966_2_1;
    format.color_primaries =
        primaries == AVCOL_PRI_BT2020 || primaries == AVCOL_PRI_SMPTE432 ? primaries : ZIMG_PRIMARIES_BT709;
    return format;
}

static bool conversion_open(conversion *out, const zimg_image_format *from, const zimg_image_format *to)
{
    zimg_graph_builder_params settings;
    zimg_graph_builder_params_default(&settings, ZIMG_API_VERSION);
    settings.resample_filter_uv = ZIMG_RESIZE_BILINEAR;
    settings.nominal_peak_luminance = HDR_WHITE;
    /* The fast curves work on each channel alone, but HLG's display gamma goes by luminance. */
    settings.allow_approximate_gamma = from->transfer_characteristics != ZIMG_TRANSFER_ARIB_B67;
    size_t size;
    out->graph = zimg_filter_graph_build(from, to, &settings);
    return out->graph && !zimg_filter_graph_get_tmp_size(out->graph, &size) &&
           !posix_memalign(&out->scratch, ALIGNMENT, size);
}

/* Each image is three planes, `from_plane` or `to_plane` bytes apart, whose rows are `stride` bytes apart. */
static bool conversion_run(const conversion *step, const uint8_t *from, size_t from_plane, uint8_t *to, size_t to_plane,
                           size_t stride)
{
    zimg_image_buffer_const source = {.version = ZIMG_API_VERSION};
    zimg_image_buffer target = {.version = ZIMG_API_VERSION};
    for (size_t c = 0; c < 3; c++) {
        source.plane[c] = (__typeof__(*source.plane)){from + c * from_plane, (ptrdiff_t)stride, ZIMG_BUFFER_MAX};
        target.plane[c] = (__typeof__(*target.plane)){to + c * to_plane, (ptrdiff_t)stride, ZIMG_BUFFER_MAX};
    }
    return !zimg_filter_graph_process(step->graph, &source, &target, step->scratch, NULL, NULL, NULL, NULL);
}

/* As 16-bit numbers, however the frame packs them. */
static void read_line(const AVFrame *frame, int component, int y, int width, void *out)
{
    av_read_image_line2(out, (const uint8_t **)frame->data, frame->linesize, av_pix_fmt_desc_get(frame->format), 0, y,
                        component, width, 0, sizeof(uint16_t));
}

static void unpack_planes(const AVFrame *frame, const zimg_image_format *coded, uint8_t *planes, size_t stride)
{
    for (int c = 0; c < (coded->color_family == ZIMG_COLOR_GREY ? 1 : 3); c++)
        for (int y = 0; y < AV_CEIL_RSHIFT(frame->height, c ? coded->subsample_h : 0); y++)
            read_line(frame, c, y, AV_CEIL_RSHIFT(frame->width, c ? coded->subsample_w : 0),
                      planes + ((size_t)c * coded->height + y) * stride);
}

/* Lays a row over black, without what is out of gamut. `row` is three planes of `length` floats, and room for alpha. */
static void store_row(const AVFrame *frame, orientation turn, int y, float *row, size_t length, float *rgb)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    uint16_t *alpha = layout->flags & AV_PIX_FMT_FLAG_ALPHA ? (uint16_t *)(row + 3 * length) : NULL;
    if (alpha)
        read_line(frame, layout->nb_components - 1, y, frame->width, alpha);
    float opaque = (float)((1 << layout->comp[layout->nb_components - 1].depth) - 1);
    for (int x = 0; x < frame->width; x++) {
        float *texel = rgb + 3 * upright_index(turn, x, y, frame->width, frame->height);
        for (size_t c = 0; c < 3; c++)
            texel[c] = FFMAX(row[c * length + x], 0) * (alpha ? (float)alpha[x] / opaque : 1);
    }
}

/* Fails only for want of memory. */
static bool convert(const AVFrame *frame, const video_track *track, const zimg_image_format *coded, float *rgb)
{
    zimg_image_format whole = rgb_format(coded->width, coded->height, ZIMG_PIXEL_WORD);
    zimg_image_format signal = signal_format(frame, track->codec),
                      linear = rgb_format(frame->width, 1, ZIMG_PIXEL_FLOAT);
    linear.transfer_characteristics = ZIMG_TRANSFER_LINEAR;
    linear.color_primaries = ZIMG_PRIMARIES_BT709;
    size_t length = FFALIGN(coded->width, ALIGNMENT), stride = length * sizeof(uint16_t),
           plane = stride * coded->height;
    uint8_t *codes = aligned_alloc(ALIGNMENT, 3 * plane), *signals = aligned_alloc(ALIGNMENT, 3 * plane);
    float *row = aligned_alloc(ALIGNMENT, 4 * length * sizeof *row);
    conversion steps[2] = {0};
    bool done = codes && signals && row && conversion_open(&steps[0], coded, &whole) &&
                conversion_open(&steps[1], &signal, &linear);
    if (done)
        unpack_planes(frame, coded, codes, stride);
    done = done && conversion_run(&steps[0], codes, plane, signals, plane, stride);
    for (int y = 0; done && y < frame->height; y++) {
        done = conversion_run(&steps[1], signals + y * stride, plane, (uint8_t *)row, length * sizeof *row, 0);
        store_row(frame, track->turn, y, row, length, rgb);
    }
    for (size_t i = 0; i < 2; i++) {
        zimg_filter_graph_free(steps[i].graph);
        free(steps[i].scratch);
    }
    free(codes);
    free(signals);
    free(row);
    return done;
}

bool video_frame_linearize(decoding *d, const video_track *track, const AVFrame *frame, video_picture *out)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    if (!layout || layout->flags & (AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_FLOAT | AV_PIX_FMT_FLAG_BAYER))
        return decoding_refuse(d, "has pixels of a kind that cannot be shown");
    if (!decoding_check_size(d, frame->width, frame->height))
        return false;
    zimg_image_format coded = coded_format(frame, track->codec);
    if (coded.matrix_coefficients == ZIMG_MATRIX_YCGCO || coded.matrix_coefficients > ZIMG_MATRIX_BT2020_NCL) {
        const char *name = av_color_space_name((enum AVColorSpace)coded.matrix_coefficients);
        return decoding_refuse(d, "has the colour matrix \"%s\"; a video must be BT.601, BT.709, BT.2020 or RGB",
                               name ? name : "unknown");
    }
    float *rgb = reallocarray(out->linear.rgb, (size_t)frame->width * (size_t)frame->height, sizeof(float[3]));
    if (!rgb)
        return decoding_out_of_memory(d);
    AVRational pixel = track->pixel_aspect.num > 0 ? track->pixel_aspect : frame->sample_aspect_ratio;
    double aspect = (pixel.num > 0 && pixel.den > 0 ? av_q2d(pixel) : 1) * frame->width / frame->height;
    *out = track->turn.transposed ? (video_picture){{frame->height, frame->width, rgb}, 1 / aspect}
                                  : (video_picture){{frame->width, frame->height, rgb}, aspect};
    return convert(frame, track, &coded, rgb) || decoding_out_of_memory(d);
}
