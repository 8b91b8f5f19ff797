/* Works out when each frame shows, and which keyframe it needs. */
#include <math.h>
#include <stdlib.h>

#include "assets/video/video_track.h"

/* WebM rounds its times to this. A coarser clock is taken as exact. */
static const double MILLISECOND = 1e-3;

/* An edit list hides some frames, and VP8 has some that only serve to predict others. */
static bool is_shown(const video_track *track, const AVPacket *packet)
{
    bool hidden = track->codec->codec_id == AV_CODEC_ID_VP8 && !(packet->data[0] & 0x10);
    return !hidden && !(packet->flags & AV_PKT_FLAG_DISCARD) && packet->pts != AV_NOPTS_VALUE;
}

/* A frame that follows a keyframe but shows before it needs the keyframe before. Without one, it cannot be shown.
 * `start` is left in ticks. */
static void list_frames(video_track *track)
{
    size_t latest = SIZE_MAX, earlier = SIZE_MAX;
    for (size_t i = 0; i < track->packet_count; i++) {
        const AVPacket *packet = track->packets[i];
        if (packet->flags & AV_PKT_FLAG_KEY) {
            earlier = latest;
            latest = i;
        }
        size_t keyframe = latest != SIZE_MAX && packet->pts < track->packets[latest]->pts ? earlier : latest;
        if (keyframe != SIZE_MAX && is_shown(track, packet))
            track->frames[track->frame_count++] = (track_frame){(double)packet->pts, i, keyframe};
    }
}

static int by_start(const void *a, const void *b)
{
    const track_frame *left = a, *right = b;
    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    return (left->packet > right->packet) - (left->packet < right->packet);
}

/* Where the file does not say, the last frame lasts as long as the one before. */
static double last_length(const video_track *track)
{
    const track_frame *last = &track->frames[track->frame_count - 1];
    int64_t ticks = track->packets[last->packet]->duration;
    if (ticks > 0)
        return (double)ticks * av_q2d(track->tick);
    return fmax(track->frame_count > 1 ? last->start - last[-1].start : 0, MILLISECOND);
}

/* Gives a video of constant rate its exact times, so that rounding does not add up as it loops. */
static void snap_to_frame_rate(video_track *track)
{
    if (track->rate.num <= 0 || track->rate.den <= 0)
        return;
    double rate = av_q2d(track->rate), television = round(rate * 1.001) / 1.001, tolerance = 2.01 * track->slack;
    if (fabs(rate / television - 1) < 1e-6) /* libavformat only comes near 60000/1001 */
        rate = television;
    for (size_t i = 0; i < track->frame_count; i++)
        if (fabs(track->frames[i].start - (double)i / rate) > tolerance)
            return;
    for (size_t i = 0; i < track->frame_count; i++)
        track->frames[i].start = (double)i / rate;
    if (fabs(track->duration - (double)track->frame_count / rate) <= 2 * tolerance)
        track->duration = (double)track->frame_count / rate;
    track->slack = 0;
}

bool video_track_time(decoding *d, video_track *track)
{
    track->frames = calloc(track->packet_count + 1, sizeof *track->frames);
    if (!track->frames)
        return decoding_out_of_memory(d);
    list_frames(track);
    if (track->frame_count == 0 || track->tick.num <= 0 || track->tick.den <= 0)
        return decoding_refuse(d, "is an empty or damaged video: no frame can be shown");
    qsort(track->frames, track->frame_count, sizeof *track->frames, by_start);
    double first = track->frames[0].start, tick = av_q2d(track->tick);
    for (size_t i = 0; i < track->frame_count; i++)
        track->frames[i].start = (track->frames[i].start - first) * tick;
    track->duration = track->frames[track->frame_count - 1].start + last_length(track);
    track->slack = fmin(tick, MILLISECOND) / 2;
    snap_to_frame_rate(track);
    return true;
}
