#include "assets/video/video_track.h"

#include <math.h>
#include <stdlib.h>

/* A decoder pads its frames by at most this much a side, and holds about this many. */
enum { PADDING = 128, HELD_FRAMES = 18 };

/* So that a frame's time still finds it when it was rounded to six decimals. */
static const double ROUNDING = 1e-6;

struct video {
    video_track track;
    AVCodecContext *decoder;
    AVFrame *decoded;
    size_t next_packet;
    size_t frame_bytes;
    bool showing; /* `picture` is the frame `shown`, and the decoder stands just after it */
    size_t shown;
    video_picture picture;
};

/* A decoder hands a packet's time on to its frame, so the time is replaced by the frame's number, or by -1. */
static void number_packets(video_track *track)
{
    for (size_t i = 0; i < track->packet_count; i++) {
        track->packets[i]->pts = -1;
        track->packets[i]->dts = AV_NOPTS_VALUE;
    }
    for (size_t i = 0; i < track->frame_count; i++)
        track->packets[track->frames[i].packet]->pts = (int64_t)i;
}

video *video_open(const asset_bytes *file, const asset_ref *asset, const glisk_limits *limits, glisk_error *error)
{
    decoding d = {.bytes = file->bytes, .size = file->size, .asset = asset, .limits = limits, .error = error};
    video *clip = calloc(1, sizeof *clip);
    if (clip)
        clip->decoded = av_frame_alloc();
    if (!clip || !clip->decoded)
        decoding_out_of_memory(&d);
    if (clip && clip->decoded && video_track_read(&d, &clip->track))
        number_packets(&clip->track);
    else
        video_close(&clip);
    return clip;
}

void video_close(video **clip)
{
    if (!*clip)
        return;
    avcodec_free_context(&(*clip)->decoder);
    av_frame_free(&(*clip)->decoded);
    video_track_release(&(*clip)->track);
    free((*clip)->picture.linear.rgb);
    free(*clip);
    *clip = NULL;
}

size_t video_frame_at(const video *clip, double time)
{
    const video_track *track = &clip->track;
    double within = fmod(time + track->slack + ROUNDING, track->duration);
    within += within < 0 ? track->duration : 0;
    size_t low = 0, high = track->frame_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(track->frames[middle].start <= within ? &low : &high) = middle;
    }
    return low;
}

/* A new decoder, since a flushed one remembers things that could make a frame depend on what was asked before. */
static int start_at(video *clip, size_t packet, const glisk_limits *limits)
{
    const AVCodecParameters *parameters = clip->track.codec;
    const AVCodec *codec = avcodec_find_decoder(parameters->codec_id);
    avcodec_free_context(&clip->decoder);
    clip->decoder = avcodec_alloc_context3(codec);
    if (!clip->decoder || avcodec_parameters_to_context(clip->decoder, parameters) < 0)
        return AVERROR(ENOMEM);
    double padding = PADDING * ((double)parameters->width + parameters->height + PADDING);
    clip->decoder->max_pixels = (int64_t)fmin((double)limits->image_pixels + padding, INT_MAX);
    /* H.264's decoder marks the frames that it had to patch, and if strict would also stop at harmless flaws. */
    clip->decoder->err_recognition = codec->id == AV_CODEC_ID_H264 ? 0 : AV_EF_EXPLODE;
    clip->decoder->flags |= AV_CODEC_FLAG_BITEXACT;
    clip->next_packet = packet;
    return avcodec_open2(clip->decoder, codec, NULL);
}

static bool is_damaged(const AVFrame *frame)
{
    return frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT;
}

/* Decodes until the frame is in `decoded`. AVERROR_EOF if it did not come. */
static int run_to(video *clip, size_t frame)
{
    const video_track *track = &clip->track;
    for (;;) {
        int code = avcodec_receive_frame(clip->decoder, clip->decoded);
        if (code >= 0 && clip->decoded->pts >= 0 && is_damaged(clip->decoded))
            return AVERROR_INVALIDDATA;
        if (code >= 0 && clip->decoded->pts >= (int64_t)frame)
            return clip->decoded->pts == (int64_t)frame ? 0 : AVERROR_EOF;
        if (code == AVERROR(EAGAIN)) {
            const AVPacket *packet =
                clip->next_packet < track->packet_count ? track->packets[clip->next_packet++] : NULL;
            code = avcodec_send_packet(clip->decoder, packet);
        }
        if (code < 0)
            return code;
    }
}

static int run_from(video *clip, size_t packet, size_t frame, const glisk_limits *limits)
{
    int code = start_at(clip, packet, limits);
    return code < 0 ? code : run_to(clip, frame);
}

/* Goes on from where the decoder stands, unless a keyframe is nearer. Some streams do not give a whole picture at what
 * their file calls a keyframe, and are decoded from their start. */
static int reach(video *clip, size_t frame, const glisk_limits *limits)
{
    const track_frame *frames = clip->track.frames;
    size_t keyframe = frames[frame].keyframe;
    if (clip->showing && clip->shown < frame && keyframe <= clip->next_packet && run_to(clip, frame) == 0)
        return 0;
    int code = run_from(clip, keyframe, frame, limits);
    if (code < 0 && code != AVERROR(ENOMEM) && keyframe != frames[0].keyframe)
        code = run_from(clip, frames[0].keyframe, frame, limits);
    return code;
}

const video_picture *video_decode(video *clip, size_t frame, const asset_ref *asset, const glisk_limits *limits,
                                  glisk_error *error)
{
    if (clip->showing && clip->shown == frame)
        return &clip->picture;
    decoding d = {.asset = asset, .limits = limits, .error = error};
    int code = reach(clip, frame, limits);
    const AVFrame *decoded = clip->decoded;
    clip->shown = frame;
    if (code == AVERROR(ENOMEM))
        clip->showing = decoding_out_of_memory(&d);
    else if (code < 0)
        clip->showing = decoding_refuse(&d, "is a damaged video: its frame at %.3f s cannot be decoded",
                                        clip->track.frames[frame].start);
    else
        clip->showing = video_frame_linearize(&d, &clip->track, decoded, &clip->picture);
    clip->frame_bytes = 0;
    for (size_t i = 0; clip->showing && i < AV_NUM_DATA_POINTERS && decoded->buf[i]; i++)
        clip->frame_bytes += decoded->buf[i]->size;
    av_frame_unref(clip->decoded);
    if (clip->showing)
        return &clip->picture;
    avcodec_free_context(&clip->decoder);
    return NULL;
}

size_t video_bytes(const video *clip)
{
    const hdr_image *linear = &clip->picture.linear;
    return clip->track.bytes + HELD_FRAMES * clip->frame_bytes + sizeof(float[3]) * linear->width * linear->height;
}
