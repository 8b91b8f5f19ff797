#include "materials/bc7_line.h"

#include <math.h>

/* The loops over channels and rows are the whole cost of encoding, and -O2 leaves them rolled. */
#define UNROLLED _Pragma("GCC unroll 4")

enum { REFITS = 2 };

/* Sums over a group of texels. Only the products with a <= b are kept. */
typedef struct {
    lanes count, sums[4], products[4][4];
} moments;

typedef struct {
    const bc7_texels *texels;
    const line_format *format;
    lanes inside[4]; /* by row: 1 for the group's texels, else 0 */
    int first, end;  /* the range of channels */
    lanes used;      /* by channel: 1 in that range, else 0 */
} group;

static inline lanes spread(float value)
{
    return (lanes){value, value, value, value};
}

static inline float total(lanes values)
{
    return (values[0] + values[2]) + (values[1] + values[3]);
}

static inline lanes choose(int_lanes condition, lanes yes, lanes no)
{
    return (lanes)((condition & (int_lanes)yes) | (~condition & (int_lanes)no));
}

static inline lanes clamped(lanes values, float most)
{
    values = choose(values > 0, values, spread(0));
    return choose(values < most, values, spread(most));
}

static inline lanes to_floats(int_lanes values)
{
    return __builtin_convertvector(values, lanes);
}

/* Of values that are not negative. */
static inline int_lanes rounded(lanes values)
{
    return __builtin_convertvector(values + 0.5F, int_lanes);
}

static inline void moments_add(moments *sum, const lanes values[4], lanes weight)
{
    sum->count += weight;
    UNROLLED
    for (int a = 0; a < 4; a++) {
        lanes weighted = values[a] * weight;
        sum->sums[a] += weighted;
        UNROLLED
        for (int b = a; b < 4; b++)
            sum->products[a][b] += weighted * values[b];
    }
}

/* The moments of one group, the same in every lane but for the channels that `keep` sets to 0 there. */
static moments group_moments(const bc7_texels *texels, const lanes inside[4], const lanes keep[4])
{
    moments sum = {0};
    for (int row = 0; row < 4; row++) {
        const lanes values[4] = {texels->rows[0][row], texels->rows[1][row], texels->rows[2][row],
                                 texels->rows[3][row]};
        moments_add(&sum, values, inside[row]);
    }
    sum.count = spread(total(sum.count));
    UNROLLED
    for (int a = 0; a < 4; a++) {
        sum.sums[a] = total(sum.sums[a]) * keep[a];
        UNROLLED
        for (int b = a; b < 4; b++)
            sum.products[a][b] = total(sum.products[a][b]) * keep[a] * keep[b];
    }
    return sum;
}

static inline void multiply(lanes matrix[4][4], const lanes vector[4], lanes out[4])
{
    UNROLLED
    for (int a = 0; a < 4; a++)
        out[a] =
            matrix[a][0] * vector[0] + matrix[a][1] * vector[1] + matrix[a][2] * vector[2] + matrix[a][3] * vector[3];
}

/* Finds the direction of most variance by power iteration, from the row of the channel that varies most. Returns the
 * squared distance left across it. */
static lanes principal_axis(const moments *sum, lanes axis[4])
{
    /* Scaled to at most about 1, so that the powers stay in range. */
    const float scale = 1.0F / (1 << 18);
    lanes scatter[4][4], share = 1 / sum->count, trace = {0}, largest = spread(-1), start[4] = {0}, next[4];
    UNROLLED
    for (int a = 0; a < 4; a++) {
        UNROLLED
        for (int b = a; b < 4; b++)
            scatter[a][b] = scatter[b][a] = (sum->products[a][b] - sum->sums[a] * sum->sums[b] * share) * scale;
    }
    UNROLLED
    for (int a = 0; a < 4; a++) {
        int_lanes larger = scatter[a][a] > largest;
        largest = choose(larger, scatter[a][a], largest);
        trace += scatter[a][a];
        UNROLLED
        for (int b = 0; b < 4; b++)
            start[b] = choose(larger, scatter[a][b], start[b]);
    }
    multiply(scatter, start, next);
    multiply(scatter, next, axis);
    lanes along = next[0] * axis[0] + next[1] * axis[1] + next[2] * axis[2] + next[3] * axis[3];
    lanes length = next[0] * next[0] + next[1] * next[1] + next[2] * next[2] + next[3] * next[3];
    return (trace - along / (length + 1e-30F)) / scale;
}

lanes bc7_split_residuals(const bc7_texels *texels, const uint16_t second_groups[4])
{
    const int_lanes members = {second_groups[0], second_groups[1], second_groups[2], second_groups[3]};
    lanes residuals = {0}, axis[4];
    moments groups[2] = {0};
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < 16; i++) {
            const lanes values[4] = {spread(texels->rows[0][i / 4][i % 4]), spread(texels->rows[1][i / 4][i % 4]),
                                     spread(texels->rows[2][i / 4][i % 4]), spread(texels->rows[3][i / 4][i % 4])};
            moments_add(&groups[side], values, to_floats(((members >> i) & 1) ^ side));
        }
        residuals += principal_axis(&groups[side], axis);
    }
    return residuals;
}

lanes bc7_residuals_without_channel(const bc7_texels *texels)
{
    const lanes all[4] = {spread(1), spread(1), spread(1), spread(1)};
    const lanes keep[4] = {{0, 1, 1, 1}, {1, 0, 1, 1}, {1, 1, 0, 1}, {1, 1, 1, 0}};
    lanes axis[4];
    moments sum = group_moments(texels, all, keep);
    return principal_axis(&sum, axis);
}

/* The ends of the group's extent along its principal axis. */
static void first_ends(const group *part, lanes ends[2])
{
    const lanes keep[4] = {spread(part->used[0]), spread(part->used[1]), spread(part->used[2]), spread(part->used[3])};
    moments sum = group_moments(part->texels, part->inside, keep);
    lanes axes[4], low = {0}, high = {0};
    principal_axis(&sum, axes);
    lanes mean = (lanes){sum.sums[0][0], sum.sums[1][0], sum.sums[2][0], sum.sums[3][0]} / sum.count;
    lanes axis = {axes[0][0], axes[1][0], axes[2][0], axes[3][0]};
    axis /= fabsf(axis[0]) + fabsf(axis[1]) + fabsf(axis[2]) + fabsf(axis[3]) + 1e-30F;
    for (int row = 0; row < 4; row++) {
        lanes along = {0};
        for (int c = part->first; c < part->end; c++)
            along += (part->texels->rows[c][row] - mean[c]) * axis[c];
        along *= part->inside[row];
        low = choose(along < low, along, low);
        high = choose(along > high, along, high);
    }
    float least = 0, most = 0;
    for (int i = 0; i < 4; i++) {
        least = low[i] < least ? low[i] : least;
        most = high[i] > most ? high[i] : most;
    }
    axis /= total(axis * axis) + 1e-6F;
    ends[0] = mean + axis * least;
    ends[1] = mean + axis * most;
}

/* The nearest end that has the given low bit. `decoded` gets its value in 8 bits. */
static inline int_lanes quantise(lanes end, const line_format *format, int low_bit, lanes *decoded)
{
    int extra = format->low_bit != LOW_BIT_NONE, bits = format->end_bits + extra;
    lanes scaled = (end * ((float)((1 << bits) - 1) / 255) - (float)low_bit) * (extra ? 0.5F : 1);
    int_lanes stored = rounded(clamped(scaled, (float)((1 << format->end_bits) - 1)));
    int_lanes top = (stored << extra | low_bit) << (8 - bits);
    *decoded = to_floats(top | top >> bits);
    return stored;
}

static void quantise_ends(const group *part, const lanes ends[2], bc7_line *line, lanes decoded[2])
{
    low_bit_kind kind = part->format->low_bit;
    float gain[2] = {0}; /* of a low bit of 1 over one of 0 */
    for (int i = 0; i < 2 && (kind == LOW_BIT_SHARED || kind == LOW_BIT_EACH); i++) {
        lanes even, odd;
        quantise(ends[i], part->format, 0, &even);
        quantise(ends[i], part->format, 1, &odd);
        even -= ends[i];
        odd -= ends[i];
        gain[i] = total((even * even - odd * odd) * part->used);
    }
    for (int i = 0; i < 2; i++) {
        line->low_bits[i] = kind == LOW_BIT_SET || (kind == LOW_BIT_SHARED ? gain[0] + gain[1] : gain[i]) > 0;
        line->ends[i] = quantise(ends[i], part->format, line->low_bits[i], &decoded[i]);
    }
}

/* Stores the ends, gives each texel its nearest step and measures the result. `weights` gets the steps, from 0 to 1. */
static bc7_line place_texels(const group *part, const lanes ends[2], lanes weights[4])
{
    bc7_line line;
    lanes decoded[2], errors = {0};
    quantise_ends(part, ends, &line, decoded);
    float steps = (float)((1 << part->format->index_bits) - 1);
    lanes span = (decoded[1] - decoded[0]) * part->used;
    lanes to_steps = span * (steps / (total(span * span) + 1e-6F));
    lanes along[4] = {0};
    for (int c = part->first; c < part->end; c++) {
        UNROLLED
        for (int row = 0; row < 4; row++)
            along[row] += (part->texels->rows[c][row] - decoded[0][c]) * to_steps[c];
    }
    UNROLLED
    for (int row = 0; row < 4; row++) {
        line.indices[row] = rounded(clamped(along[row], steps));
        /* The format's weights are the nearest 64ths to even steps. */
        weights[row] = to_floats(rounded(to_floats(line.indices[row]) * (64 / steps))) / 64;
    }
    for (int c = part->first; c < part->end; c++) {
        UNROLLED
        for (int row = 0; row < 4; row++) {
            lanes off = to_floats(rounded(decoded[0][c] + weights[row] * span[c])) - part->texels->rows[c][row];
            errors += off * off * part->inside[row];
        }
    }
    line.error = total(errors);
    return line;
}

/* The least-squares ends for the given steps; false if all texels have the same step. */
static bool refit_ends(const group *part, const lanes weights[4], lanes ends[2])
{
    lanes counts = {0}, sums = {0}, squares = {0}, offsets[4];
    for (int row = 0; row < 4; row++) {
        counts += part->inside[row];
        sums += weights[row] * part->inside[row];
    }
    float count = total(counts), centre = total(sums) / count;
    for (int row = 0; row < 4; row++) {
        offsets[row] = (weights[row] - centre) * part->inside[row];
        squares += offsets[row] * offsets[row];
    }
    if (total(squares) < 1e-4F)
        return false;
    lanes mean = {0}, slope = {0};
    for (int c = part->first; c < part->end; c++) {
        const lanes *rows = part->texels->rows[c], *inside = part->inside;
        mean[c] = total(rows[0] * inside[0] + rows[1] * inside[1] + rows[2] * inside[2] + rows[3] * inside[3]);
        slope[c] = total(rows[0] * offsets[0] + rows[1] * offsets[1] + rows[2] * offsets[2] + rows[3] * offsets[3]);
    }
    slope /= total(squares);
    ends[0] = mean / count - slope * centre;
    ends[1] = ends[0] + slope;
    return true;
}

bc7_line bc7_line_fit(const bc7_texels *texels, unsigned members, const line_format *format)
{
    group part = {.texels = texels, .format = format, .first = format->first_channel};
    part.end = part.first + format->channel_count;
    for (int i = 0; i < 4; i++) {
        part.inside[i] = -to_floats(((int_lanes){1, 2, 4, 8} & (int)(members >> 4 * i)) != 0);
        part.used[i] = i >= part.first && i < part.end;
    }
    lanes ends[2], weights[4];
    first_ends(&part, ends);
    bc7_line best = place_texels(&part, ends, weights);
    for (int i = 0; i < REFITS && best.error > 0 && refit_ends(&part, weights, ends); i++) {
        bc7_line line = place_texels(&part, ends, weights);
        if (line.error >= best.error)
            break;
        best = line;
    }
    return best;
}
