#include "assets/video/video_color.h"

#include <libavutil/pixdesc.h>
#include <string.h>

#include "base/srgb.h"

/* In cd/m², from ITU-R BT.2408: the white of an HDR video, which becomes 1, and the peak of an HLG display. */
static const double HDR_WHITE = 203, HLG_PEAK = 1000;

static const float FROM_BT2020[3][3] = {
    {1.660491F, -0.587641F, -0.072850F}, {-0.124550F, 1.132900F, -0.008349F}, {-0.018151F, -0.100579F, 1.118730F}};
static const float FROM_DISPLAY_P3[3][3] = {
    {1.224940F, -0.224940F, 0}, {-0.042057F, 1.042057F, 0}, {-0.019638F, -0.078636F, 1.098274F}};

/* The shares of red and blue in luma, from ITU-T H.273. */
static const struct {
    enum AVColorSpace space;
    float red, blue;
} MATRICES[] = {{AVCOL_SPC_BT709, 0.2126F, 0.0722F},   {AVCOL_SPC_BT470BG, 0.299F, 0.114F},
                {AVCOL_SPC_SMPTE170M, 0.299F, 0.114F}, {AVCOL_SPC_FCC, 0.30F, 0.11F},
                {AVCOL_SPC_SMPTE240M, 0.212F, 0.087F}, {AVCOL_SPC_BT2020_NCL, 0.2627F, 0.0593F}};

static bool names_matrix(enum AVColorSpace space)
{
    return space != AVCOL_SPC_UNSPECIFIED && space != AVCOL_SPC_RESERVED && space != AVCOL_SPC_RGB;
}

static enum AVColorSpace space_of(const AVFrame *frame, const AVCodecParameters *container)
{
    if (names_matrix(frame->colorspace))
        return frame->colorspace;
    if (names_matrix(container->color_space))
        return container->color_space;
    return frame->width >= 1280 || frame->height > 576 ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
}

static bool set_matrix(decoding *d, enum AVColorSpace space, video_color *out)
{
    for (size_t i = 0; i < sizeof MATRICES / sizeof *MATRICES; i++) {
        if (MATRICES[i].space != space)
            continue;
        float red = MATRICES[i].red, blue = MATRICES[i].blue, green = 1 - red - blue;
        float matrix[3][3] = {{1, 0, 2 * (1 - red)},
                              {1, -2 * blue * (1 - blue) / green, -2 * red * (1 - red) / green},
                              {1, 2 * (1 - blue), 0}};
        memcpy(out->matrix, matrix, sizeof matrix);
        return true;
    }
    const char *name = av_color_space_name(space);
    return decoding_refuse(d, "has the colour matrix \"%s\"; a video must be BT.601, BT.709, BT.2020 or RGB",
                           name ? name : "unknown");
}

static void set_range(bool full, bool rgb, int depth, video_color *out)
{
    float step = ldexpf(1, depth - 8);
    for (size_t c = 0; c < 3; c++) {
        bool chroma = c > 0 && !rgb;
        float span = full ? 256 * step - 1 : (chroma ? 224.0F : 219.0F) * step;
        out->zero[c] = (chroma ? 128.0F : full ? 0.0F : 16.0F) * step;
        for (size_t row = 0; row < 3; row++)
            out->matrix[row][c] /= span;
    }
}

/* The HDR curves are those of ITU-R BT.2100. */
static double signal_light(enum AVColorTransferCharacteristic transfer, double signal)
{
    if (transfer == AVCOL_TRC_SMPTE2084) {
        double root = pow(signal, 1 / 78.84375);
        return 10000 / HDR_WHITE * pow(fmax(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root), 16384.0 / 2610);
    }
    if (transfer == AVCOL_TRC_ARIB_STD_B67)
        return signal <= 0.5 ? signal * signal / 3 : (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    return transfer == AVCOL_TRC_LINEAR ? signal : srgb_decode(signal);
}

bool video_color_choose(decoding *d, const AVFrame *frame, const AVCodecParameters *container, video_color *out)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    bool rgb = layout->flags & AV_PIX_FMT_FLAG_RGB;
    *out = (video_color){.matrix = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    if (!rgb && !set_matrix(d, space_of(frame, container), out))
        return false;
    enum AVColorRange range = frame->color_range ? frame->color_range : container->color_range;
    set_range(rgb || range == AVCOL_RANGE_JPEG, rgb, layout->comp[0].depth, out);

    enum AVColorTransferCharacteristic transfer =
        frame->color_trc != AVCOL_TRC_UNSPECIFIED ? frame->color_trc : container->color_trc;
    for (int i = 0; i < CURVE_STEPS + 2; i++)
        out->curve[i] = (float)signal_light(transfer, fmin((double)i / CURVE_STEPS, 1));
    out->hybrid_log = transfer == AVCOL_TRC_ARIB_STD_B67;

    enum AVColorPrimaries primaries =
        frame->color_primaries != AVCOL_PRI_UNSPECIFIED ? frame->color_primaries : container->color_primaries;
    if (primaries == AVCOL_PRI_BT2020)
        out->gamut = FROM_BT2020;
    else if (primaries == AVCOL_PRI_SMPTE432)
        out->gamut = FROM_DISPLAY_P3;
    return true;
}

static float positive_dot(const float row[3], const float values[3])
{
    float sum = row[0] * values[0] + row[1] * values[1] + row[2] * values[2];
    return sum > 0 ? sum : 0;
}

static float curve_at(const float *curve, float signal)
{
    float place = (signal < 1 ? signal : 1) * CURVE_STEPS;
    int step = (int)place;
    return curve[step] + (place - (float)step) * (curve[step + 1] - curve[step]);
}

void video_color_apply(const video_color *color, float *texels, size_t count)
{
    static const float luminance[] = {0.2627F, 0.6780F, 0.0593F};
    for (float *texel = texels; texel < texels + 3 * count; texel += 3) {
        float codes[] = {texel[0] - color->zero[0], texel[1] - color->zero[1], texel[2] - color->zero[2]}, light[3];
        for (size_t c = 0; c < 3; c++)
            light[c] = curve_at(color->curve, positive_dot(color->matrix[c], codes));
        float gain = color->hybrid_log ? (float)(HLG_PEAK / HDR_WHITE) * powf(positive_dot(luminance, light), 0.2F) : 1;
        for (size_t c = 0; c < 3; c++)
            texel[c] = gain * (color->gamut ? positive_dot(color->gamut[c], light) : light[c]);
    }
}
