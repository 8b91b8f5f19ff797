/* Takes the video's packets out of its container, which can reach nothing but the bytes that it is given. */
#include "assets/video/video_track.h"

#include <libavformat/avformat.h>
#include <libavutil/intreadwrite.h>

#include "base/list.h"

enum { BUFFER_BYTES = 1 << 16, PACKET_OVERHEAD = 400, MOST_PACKETS = 1 << 20 };

/* An edit list may play the same bytes again, but not so often that a small file fills the memory. */
enum { MOST_REPEATS = 4, SPARE_BYTES = 1 << 24 };

static const enum AVCodecID CODECS[] = {AV_CODEC_ID_H264,   AV_CODEC_ID_HEVC,  AV_CODEC_ID_VP8,
                                        AV_CODEC_ID_VP9,    AV_CODEC_ID_AV1,   AV_CODEC_ID_MPEG4,
                                        AV_CODEC_ID_PRORES, AV_CODEC_ID_MJPEG, AV_CODEC_ID_FFV1};

typedef struct {
    const uint8_t *bytes;
    int64_t size, at;
} cursor;

static bool is_matroska(const uint8_t *bytes, size_t size)
{
    return size >= 4 && memcmp(bytes, "\x1a\x45\xdf\xa3", 4) == 0;
}

bool video_recognise(const uint8_t *bytes, size_t size)
{
    static const char *const first_boxes[] = {"ftyp", "moov", "mdat", "wide", "free", "skip"};
    for (size_t i = 0; size >= 8 && i < sizeof first_boxes / sizeof *first_boxes; i++)
        if (memcmp(bytes + 4, first_boxes[i], 4) == 0)
            return true;
    return is_matroska(bytes, size);
}

static bool video_fail(decoding *d, int code)
{
    if (code == AVERROR(ENOMEM))
        return decoding_out_of_memory(d);
    return decoding_refuse(d, "is a damaged or incomplete video (%s)", av_err2str(code));
}

static int read_bytes(void *opaque, uint8_t *buffer, int wanted)
{
    cursor *file = opaque;
    if (file->at >= file->size)
        return AVERROR_EOF;
    int count = (int)FFMIN(wanted, file->size - file->at);
    memcpy(buffer, file->bytes + file->at, (size_t)count);
    file->at += count;
    return count;
}

/* libavformat turns every other kind of seek into one of these two. */
static int64_t seek_bytes(void *opaque, int64_t offset, int whence)
{
    cursor *file = opaque;
    if (whence == AVSEEK_SIZE)
        return file->size;
    if (whence != SEEK_SET || offset < 0)
        return AVERROR(EINVAL);
    file->at = offset;
    return offset;
}

static int refuse_to_open(AVFormatContext *format, AVIOContext **io, const char *url, int flags, AVDictionary **options)
{
    (void)format, (void)io, (void)url, (void)flags, (void)options;
    return AVERROR(EPERM);
}

/* Steps over the four-byte id and the size of an EBML element. A size that is left open counts as 0. */
static int64_t element_size(cursor *file)
{
    file->at += 4;
    if (file->at + 8 > file->size)
        return 0;
    int length = 8 - av_log2(file->bytes[file->at]);
    uint64_t size = 0, mask = (UINT64_C(1) << 7 * length) - 1;
    for (int i = 0; i < length; i++)
        size = size << 8 | file->bytes[file->at++];
    return (size & mask) == mask ? 0 : (int64_t)(size & mask);
}

static bool segment_overruns(cursor file)
{
    int64_t header = element_size(&file);
    file.at += header;
    int64_t segment = element_size(&file);
    return segment > file.size - file.at;
}

/* Only the boxes that hold the video count, since some cameras append data of their own. */
static bool box_overruns(cursor file)
{
    while (file.size - file.at >= 8) {
        const uint8_t *box = file.bytes + file.at;
        uint64_t left = (uint64_t)(file.size - file.at), size = AV_RB32(box);
        if (size == 1 && left >= 16)
            size = AV_RB64(box + 8);
        if (size > left)
            return memcmp(box + 4, "moov", 4) == 0 || memcmp(box + 4, "moof", 4) == 0 ||
                   memcmp(box + 4, "mdat", 4) == 0;
        if (size < 8)
            break;
        file.at += (int64_t)size;
    }
    return false;
}

static bool sample_overruns(AVStream *stream, size_t file_size)
{
    for (int i = 0; i < avformat_index_get_entries_count(stream); i++) {
        const AVIndexEntry *sample = avformat_index_get_entry(stream, i);
        if (sample->pos > (int64_t)file_size - sample->size)
            return true;
    }
    return false;
}

/* The first video that is marked as the default, or else the first. Cover art is none. */
static AVStream *choose_stream(const AVFormatContext *format)
{
    AVStream *chosen = NULL;
    for (unsigned i = 0; i < format->nb_streams; i++) {
        AVStream *stream = format->streams[i];
        stream->discard = AVDISCARD_ALL;
        if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO || stream->disposition & AV_DISPOSITION_ATTACHED_PIC)
            continue;
        if (!chosen || stream->disposition & ~chosen->disposition & AV_DISPOSITION_DEFAULT)
            chosen = stream;
    }
    if (chosen)
        chosen->discard = AVDISCARD_NONE;
    return chosen;
}

/* The container may leave the size to the stream, and then the decoder holds the limit. */
static bool check_codec(decoding *d, const AVCodecParameters *codec)
{
    for (size_t i = 0; i < sizeof CODECS / sizeof *CODECS; i++)
        if (codec->codec_id == CODECS[i] && avcodec_find_decoder(CODECS[i]))
            return codec->width == 0 || decoding_check_size(d, codec->width, codec->height);
    return decoding_refuse(d,
                           "has the codec \"%s\"; a video must be H.264, H.265, VP8, VP9, AV1, MPEG-4, ProRes, Motion "
                           "JPEG or FFV1",
                           avcodec_get_name(codec->codec_id));
}

/* The display matrix takes (x, y) to (m[0] x + m[3] y, m[1] x + m[4] y); the nearest quarter turn is used. */
static void read_orientation(const AVStream *stream, video_track *track)
{
    int32_t m[9];
    size_t size = 0;
    const uint8_t *data = av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, &size);
    if (!data || size < sizeof m)
        return;
    memcpy(m, data, sizeof m);
    bool transposed = llabs(m[1]) > llabs(m[0]);
    track->turn = (orientation){transposed, m[transposed ? 1 : 0] < 0, m[transposed ? 3 : 4] < 0};
}

static bool keep_packet(decoding *d, const AVPacket *packet, video_track *track)
{
    if (packet->flags & AV_PKT_FLAG_CORRUPT)
        return decoding_cut_short(d);
    track->bytes += (size_t)packet->size;
    if (track->packet_count == MOST_PACKETS || track->bytes > MOST_REPEATS * d->size + SPARE_BYTES)
        return decoding_too_large(d, "has more than %d frames, or plays its data more than %d times", MOST_PACKETS,
                                  MOST_REPEATS);
    AVPacket *kept = av_packet_clone(packet);
    if (kept && list_reserve(&track->packets, track->packet_count, sizeof(AVPacket *))) {
        track->packets[track->packet_count++] = kept;
        return true;
    }
    av_packet_free(&kept);
    return decoding_out_of_memory(d);
}

static bool read_packets(decoding *d, AVFormatContext *format, const AVStream *stream, video_track *track)
{
    AVPacket *packet = av_packet_alloc();
    int code = packet ? 0 : AVERROR(ENOMEM);
    bool going = true;
    while (going && code >= 0 && (code = av_read_frame(format, packet)) >= 0) {
        /* To a decoder, an empty packet means the end. */
        going = packet->stream_index != stream->index || packet->size == 0 || keep_packet(d, packet, track);
        av_packet_unref(packet);
    }
    av_packet_free(&packet);
    track->bytes += track->packet_count * PACKET_OVERHEAD;
    return going && (code == AVERROR_EOF || video_fail(d, code));
}

static bool read_stream(decoding *d, AVFormatContext *format, video_track *track)
{
    AVStream *stream = choose_stream(format);
    if (!stream)
        return decoding_refuse(d, "has no video track");
    if (!check_codec(d, stream->codecpar))
        return false;
    if (sample_overruns(stream, d->size))
        return decoding_cut_short(d);
    track->codec = avcodec_parameters_alloc();
    if (!track->codec || avcodec_parameters_copy(track->codec, stream->codecpar) < 0)
        return decoding_out_of_memory(d);
    track->tick = stream->time_base;
    track->rate = stream->avg_frame_rate;
    track->pixel_aspect = stream->sample_aspect_ratio;
    read_orientation(stream, track);
    return read_packets(d, format, stream, track);
}

/* The demuxer is named, so no other sees the bytes, and nothing is decoded to learn about the streams. */
static bool read_container(decoding *d, AVIOContext *io, video_track *track)
{
    AVFormatContext *format = avformat_alloc_context();
    if (!format)
        return decoding_out_of_memory(d);
    format->pb = io;
    format->io_open = refuse_to_open;
    const AVInputFormat *demuxer = av_find_input_format(is_matroska(d->bytes, d->size) ? "matroska" : "mov");
    int code = avformat_open_input(&format, "", demuxer, NULL);
    /* A header that claims absurd sizes also ends as a want of memory. */
    bool done =
        code >= 0 ? read_stream(d, format, track) : video_fail(d, code == AVERROR(ENOMEM) ? AVERROR_INVALIDDATA : code);
    avformat_close_input(&format);
    return done;
}

bool video_track_read(decoding *d, video_track *track)
{
    *track = (video_track){0};
    av_log_set_level(AV_LOG_QUIET);
    cursor file = {d->bytes, (int64_t)d->size, 0};
    /* libavformat would play what there is of such a file, and it would loop too early. */
    if (is_matroska(d->bytes, d->size) ? segment_overruns(file) : box_overruns(file))
        return decoding_cut_short(d);
    uint8_t *buffer = av_malloc(BUFFER_BYTES);
    AVIOContext *io = buffer ? avio_alloc_context(buffer, BUFFER_BYTES, 0, &file, read_bytes, NULL, seek_bytes) : NULL;
    bool done = io ? read_container(d, io, track) : decoding_out_of_memory(d);
    av_free(io ? io->buffer : buffer);
    avio_context_free(&io);
    return done && video_track_time(d, track);
}

void video_track_release(video_track *track)
{
    for (size_t i = 0; i < track->packet_count; i++)
        av_packet_free(&track->packets[i]);
    free(track->packets);
    free(track->frames);
    avcodec_parameters_free(&track->codec);
}
