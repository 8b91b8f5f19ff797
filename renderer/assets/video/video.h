/* An MP4 or WebM video with its decoder, which stays where the last frame left it. Errors name `asset`. */
#ifndef GLISK_ASSETS_VIDEO_VIDEO_H
#define GLISK_ASSETS_VIDEO_VIDEO_H

#include "assets/image/hdr_image.h"

typedef struct video video;

typedef struct {
    hdr_image linear; /* upright */
    double aspect;    /* width over height as it is shown */
} video_picture;

/* Whether the bytes start as an MP4, MOV, WebM or Matroska file does. */
bool video_recognise(const uint8_t *bytes, size_t size);

/* Decodes nothing. The bytes are not needed after the call. */
video *video_open(const asset_bytes *file, const asset_ref *asset, const glisk_limits *limits, glisk_error *error);
void video_close(video **clip);

/* The frame that shows `time` seconds after the first one starts. The video loops, also before 0. */
size_t video_frame_at(const video *clip, double time);

/* NULL on failure. The picture is good until another frame is asked for. */
const video_picture *video_decode(video *clip, size_t frame, const asset_ref *asset, const glisk_limits *limits,
                                  glisk_error *error);

/* The memory that it holds now; the decoder's share is an estimate. */
size_t video_bytes(const video *clip);

#endif
