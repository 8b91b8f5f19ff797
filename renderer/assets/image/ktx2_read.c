#include "assets/image/codecs.h"
#include "assets/ktx2/ktx2.h"

bool decode_ktx2(decoding *d)
{
    ktx2_file file = {.whole = {d->bytes, d->size}, .asset = d->asset, .error = d->error};
    if (!ktx2_open(&file) || !decoding_allocate(d, file.width, file.height, file.format.type))
        return false;
    d->image.two_channel = file.two_channel;
    if (!d->as_stored)
        d->turn = (orientation){.mirror_x = file.leftward, .mirror_y = file.upward};
    return ktx2_decode(&file, d->image.rgba, decoding_samples(d));
}
