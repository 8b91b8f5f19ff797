/* The parts of a video: its packets, their times, and the colour of a decoded frame. */
#ifndef GLISK_ASSETS_VIDEO_VIDEO_TRACK_H
#define GLISK_ASSETS_VIDEO_VIDEO_TRACK_H

#include <libavcodec/avcodec.h>

#include "assets/image/codecs.h"
#include "assets/video/video.h"

typedef struct {
    double start;    /* seconds after the first frame's */
    size_t packet;   /* the one that holds it */
    size_t keyframe; /* the packet to start decoding from */
} track_frame;

/* The packets are taken out of the file once, so that seeking is exact whatever index the file has. */
typedef struct {
    AVCodecParameters *codec;
    AVPacket **packets;  /* in decoding order */
    track_frame *frames; /* in the order shown; at least one */
    size_t packet_count, frame_count;
    size_t bytes;
    double duration;
    double slack; /* a frame may really start this much earlier than the file can say */
    AVRational tick, rate, pixel_aspect;
    orientation turn;
} video_track;

/* Reads `d->bytes`. Release the track even if this fails. */
bool video_track_read(decoding *d, video_track *track);
void video_track_release(video_track *track);

/* Fills `frames`, `duration` and `slack` from the packets. */
bool video_track_time(decoding *d, video_track *track);

/* Reuses the memory of `out`. */
bool video_frame_linearize(decoding *d, const video_track *track, const AVFrame *frame, video_picture *out);

#endif
