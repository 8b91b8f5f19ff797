#include "assets/model/curve.h"

#include <math.h>

/* A cubic key is an in-tangent, a value and an out-tangent. */
static const float *value_of(const model_channel *channel, size_t key)
{
    return channel->values + (channel->curve == CURVE_CUBIC ? 3 * key + 1 : key) * channel->width;
}

/* The last key that is not after `time`, or the first. Times are compared as the file stores them, so that a request
 * for 0.1 s meets the key at 0.1 s. */
static size_t key_before(const model_channel *channel, double time)
{
    size_t low = 0, high = channel->key_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (channel->times[middle] <= (float)time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* The weights of two rotations for spherical linear interpolation, the short way round (Shoemake 1985). */
static void slerp_weights(const float *from, const float *to, double share, double weights[2])
{
    double cosine = 0;
    for (int i = 0; i < 4; i++)
        cosine += (double)from[i] * to[i];
    double angle = acos(fmin(fabs(cosine), 1));
    if (angle > 1e-6) {
        weights[0] = sin((1 - share) * angle) / sin(angle);
        weights[1] = sin(share * angle) / sin(angle);
    }
    weights[1] *= cosine < 0 ? -1 : 1;
}

static void sample_hermite(const float *from, const float *to, size_t width, double span, double t, double *out)
{
    const float *leaving = from + width, *arriving = to - width;
    double rise = t * t * (3 - 2 * t);
    for (size_t i = 0; i < width; i++)
        out[i] = (1 - rise) * from[i] + rise * to[i] + span * t * (1 - t) * ((1 - t) * leaving[i] - t * arriving[i]);
}

void curve_sample(const model_channel *channel, double time, double *out)
{
    size_t key = key_before(channel, time);
    const float *from = value_of(channel, key);
    if (channel->curve == CURVE_STEP || key + 1 == channel->key_count || (float)time <= channel->times[key]) {
        for (size_t i = 0; i < channel->width; i++)
            out[i] = from[i];
        return;
    }
    const float *to = value_of(channel, key + 1);
    double span = (double)channel->times[key + 1] - channel->times[key], share = (time - channel->times[key]) / span;
    if (channel->curve == CURVE_CUBIC) {
        sample_hermite(from, to, channel->width, span, share, out);
        return;
    }
    double weights[2] = {1 - share, share};
    if (channel->path == PATH_ROTATION)
        slerp_weights(from, to, share, weights);
    for (size_t i = 0; i < channel->width; i++)
        out[i] = weights[0] * from[i] + weights[1] * to[i];
}
