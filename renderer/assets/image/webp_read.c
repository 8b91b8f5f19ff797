#include <string.h>
#include <webp/decode.h>
#include <webp/demux.h>

#include "assets/image/codecs.h"

enum { RIFF_HEADER_BYTES = 12 };

static bool succeeded(decoding *d, VP8StatusCode status)
{
    if (status == VP8_STATUS_OK)
        return true;
    if (status == VP8_STATUS_OUT_OF_MEMORY)
        return decoding_out_of_memory(d);
    return status == VP8_STATUS_NOT_ENOUGH_DATA ? decoding_cut_short(d) : decoding_refuse(d, "is a damaged WebP file");
}

static bool read_orientation(decoding *d)
{
    WebPDemuxer *file = WebPDemux(&(WebPData){d->bytes, d->size});
    WebPChunkIterator exif;
    bool done = true;
    if (file && WebPDemuxGetChunk(file, "EXIF", 1, &exif)) {
        done = decoding_read_exif(d, exif.chunk.bytes, exif.chunk.size);
        WebPDemuxReleaseChunkIterator(&exif);
    }
    WebPDemuxDelete(file);
    return done;
}

bool decode_webp(decoding *d)
{
    if (d->size >= RIFF_HEADER_BYTES && memcmp(d->bytes + 8, "WEBP", 4) != 0)
        return decoding_refuse(d, "is a RIFF file, but not a WebP picture");
    if (d->size < RIFF_HEADER_BYTES || little_endian(d->bytes + 4, 4) > d->size - 8)
        return decoding_cut_short(d);
    WebPDecoderConfig config;
    WebPInitDecoderConfig(&config);
    if (!succeeded(d, WebPGetFeatures(d->bytes, d->size, &config.input)))
        return false;
    if (config.input.has_animation)
        return decoding_refuse(d, "is an animated WebP file, not a still picture");
    if (!decoding_allocate(d, config.input.width, config.input.height, SAMPLE_U8))
        return false;
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = (WebPRGBABuffer){
        .rgba = d->image.rgba,
        .stride = d->image.width * 4,
        .size = (size_t)d->image.width * (size_t)d->image.height * 4,
    };
    return succeeded(d, WebPDecode(d->bytes, d->size, &config)) && read_orientation(d);
}
