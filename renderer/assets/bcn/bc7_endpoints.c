#include "assets/bcn/bc7_endpoints.h"

#include <math.h>
#include <string.h>

/* The loops over channels and rows are the whole cost of encoding, and -O2 leaves them rolled. */
#define UNROLLED _Pragma("GCC unroll 4")

enum { REFITS = 2 };

/* Sums over a subset of texels. Only the products with a <= b are kept. */
typedef struct {
    lanes count, sums[4], products[4][4];
} moments;

typedef struct {
    const bc7_texels *texels;
    const line_format *format;
    lanes inside[4]; /* by row: 1 for the subset's texels, else 0 */
    int first, end;  /* the range of channels */
    lanes used;      /* by channel: 1 in that range, else 0 */
} subset;

static inline lanes spread(float value)
{
    return (lanes){value, value, value, value};
}

static inline float total(lanes values)
{
    values += __builtin_shufflevector(values, values, 2, 3, 0, 1);
    return values[0] + values[1];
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

static inline lanes dot(const lanes a[4], const lanes b[4])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

/* The moments of one subset, the same in every lane but for the channels that `keep` sets to 0 there. */
static inline void subset_moments(const bc7_texels *texels, const lanes inside[4], const lanes keep[4], moments *sum)
{
    sum->count = spread(total(inside[0] + inside[1] + inside[2] + inside[3]));
    UNROLLED
    for (int a = 0; a < 4; a++) {
        const lanes *rows = texels->rows[a];
        const lanes values[4] = {rows[0] * inside[0], rows[1] * inside[1], rows[2] * inside[2], rows[3] * inside[3]};
        sum->sums[a] = total(values[0] + values[1] + values[2] + values[3]) * keep[a];
        UNROLLED
        for (int b = a; b < 4; b++)
            sum->products[a][b] = total(dot(values, texels->rows[b])) * keep[a] * keep[b];
    }
}

static inline void multiply(lanes matrix[4][4], const lanes vector[4], lanes out[4])
{
    UNROLLED
    for (int a = 0; a < 4; a++)
        out[a] = dot(matrix[a], vector);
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
    return (trace - dot(next, axis) / (dot(next, next) + 1e-30F)) / scale;
}

/* The moments of one subset in a row of numbers: the count, the sums, then the products. */
typedef union {
    lanes fours[4];
    float numbers[16];
} packed_moments;

static inline packed_moments packed_sum(const packed_moments *a, const packed_moments *b)
{
    return (packed_moments){
        {a->fours[0] + b->fours[0], a->fours[1] + b->fours[1], a->fours[2] + b->fours[2], a->fours[3] + b->fours[3]}};
}

/* The moments of every subset of a row's texels, so that those of any subset are four look-ups. */
static void tabulate_row(const bc7_texels *texels, int row, packed_moments row_subsets[16])
{
    row_subsets[0] = (packed_moments){0};
    for (int x = 0; x < 4; x++) {
        float r = texels->rows[0][row][x], g = texels->rows[1][row][x];
        float b = texels->rows[2][row][x], a = texels->rows[3][row][x];
        const packed_moments texel = {
            {{1, r, g, b}, {a, r * r, r * g, r * b}, {r * a, g * g, g * b, g * a}, {b * b, b * a, a * a, 0}}};
        for (int before = 0; before < 1 << x; before++)
            row_subsets[before | 1 << x] = packed_sum(&row_subsets[before], &texel);
    }
}

static inline lanes across(const packed_moments subsets[4], int index)
{
    return (lanes){subsets[0].numbers[index], subsets[1].numbers[index], subsets[2].numbers[index],
                   subsets[3].numbers[index]};
}

/* Of four subsets at once: those in `members`, or with `flip` their complements. */
static lanes subset_residuals(packed_moments row_subsets[4][16], const uint16_t members[4], unsigned flip)
{
    packed_moments subsets[4];
    for (int i = 0; i < 4; i++) {
        unsigned bits = members[i] ^ flip;
        packed_moments upper = packed_sum(&row_subsets[0][bits & 15], &row_subsets[1][bits >> 4 & 15]);
        packed_moments lower = packed_sum(&row_subsets[2][bits >> 8 & 15], &row_subsets[3][bits >> 12]);
        subsets[i] = packed_sum(&upper, &lower);
    }
    moments sum;
    sum.count = across(subsets, 0);
    int next = 5;
    UNROLLED
    for (int a = 0; a < 4; a++) {
        sum.sums[a] = across(subsets, 1 + a);
        UNROLLED
        for (int b = a; b < 4; b++)
            sum.products[a][b] = across(subsets, next++);
    }
    lanes axis[4];
    return principal_axis(&sum, axis);
}

void bc7_partition_residuals(const bc7_texels *texels, const uint16_t *second_subsets, int count, float *residuals)
{
    packed_moments row_subsets[4][16];
    for (int row = 0; row < 4; row++)
        tabulate_row(texels, row, row_subsets[row]);
    for (int i = 0; i < count; i += 4) {
        lanes four = subset_residuals(row_subsets, &second_subsets[i], 0) +
                     subset_residuals(row_subsets, &second_subsets[i], 0xffff);
        memcpy(&residuals[i], &four, sizeof four);
    }
}

lanes bc7_residuals_without_channel(const bc7_texels *texels)
{
    const lanes all[4] = {spread(1), spread(1), spread(1), spread(1)};
    const lanes keep[4] = {{0, 1, 1, 1}, {1, 0, 1, 1}, {1, 1, 0, 1}, {1, 1, 1, 0}};
    lanes axis[4];
    moments sum;
    subset_moments(texels, all, keep, &sum);
    return principal_axis(&sum, axis);
}

/* The endpoints of the subset's extent along its principal axis. */
static void first_endpoints(const subset *part, lanes endpoints[2])
{
    const lanes keep[4] = {spread(part->used[0]), spread(part->used[1]), spread(part->used[2]), spread(part->used[3])};
    moments sum;
    subset_moments(part->texels, part->inside, keep, &sum);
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
    endpoints[0] = mean + axis * least;
    endpoints[1] = mean + axis * most;
}

/* The nearest endpoint that has the given p-bit. `decoded` gets its value in 8 bits. */
static inline int_lanes quantise(lanes end, const line_format *format, int p_bit, lanes *decoded)
{
    int extra = format->p_bit != P_BIT_NONE, bits = format->endpoint_bits + extra;
    lanes scaled = (end * ((float)((1 << bits) - 1) / 255) - (float)p_bit) * (extra ? 0.5F : 1);
    int_lanes stored = rounded(clamped(scaled, (float)((1 << format->endpoint_bits) - 1)));
    int_lanes top = (stored << extra | p_bit) << (8 - bits);
    *decoded = to_floats(top | top >> bits);
    return stored;
}

static void quantise_endpoints(const subset *part, const lanes endpoints[2], bc7_line *line, lanes decoded[2])
{
    p_bit_kind kind = part->format->p_bit;
    float gain[2] = {0}; /* of a p-bit of 1 over one of 0 */
    for (int i = 0; i < 2 && (kind == P_BIT_SHARED || kind == P_BIT_EACH); i++) {
        lanes even, odd;
        quantise(endpoints[i], part->format, 0, &even);
        quantise(endpoints[i], part->format, 1, &odd);
        even -= endpoints[i];
        odd -= endpoints[i];
        gain[i] = total((even * even - odd * odd) * part->used);
    }
    for (int i = 0; i < 2; i++) {
        line->p_bits[i] = kind == P_BIT_SET || (kind == P_BIT_SHARED ? gain[0] + gain[1] : gain[i]) > 0;
        line->endpoints[i] = quantise(endpoints[i], part->format, line->p_bits[i], &decoded[i]);
    }
}

/* Stores the endpoints, gives each texel its nearest step and measures the result. `weights` gets the steps, from 0
 * to 1. */
static bc7_line place_texels(const subset *part, const lanes endpoints[2], lanes weights[4])
{
    bc7_line line;
    lanes decoded[2], errors = {0};
    quantise_endpoints(part, endpoints, &line, decoded);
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

/* The least-squares endpoints for the given steps; false if all texels have the same step. */
static bool refit_endpoints(const subset *part, const lanes weights[4], lanes endpoints[2])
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
        mean[c] = total(dot(part->texels->rows[c], part->inside));
        slope[c] = total(dot(part->texels->rows[c], offsets));
    }
    slope /= total(squares);
    endpoints[0] = mean / count - slope * centre;
    endpoints[1] = endpoints[0] + slope;
    return true;
}

bc7_line bc7_line_fit(const bc7_texels *texels, unsigned members, const line_format *format, bool rough)
{
    const int_lanes channels = {0, 1, 2, 3};
    subset part;
    part.texels = texels;
    part.format = format;
    part.first = format->first_channel;
    part.end = part.first + format->channel_count;
    part.used = -to_floats((channels >= part.first) & (channels < part.end));
    for (int i = 0; i < 4; i++)
        part.inside[i] = -to_floats(((int_lanes){1, 2, 4, 8} & (int)(members >> 4 * i)) != 0);
    lanes endpoints[2], weights[4];
    first_endpoints(&part, endpoints);
    bc7_line best = place_texels(&part, endpoints, weights);
    for (int i = 0; !rough && i < REFITS && best.error > 0 && refit_endpoints(&part, weights, endpoints); i++) {
        bc7_line line = place_texels(&part, endpoints, weights);
        if (line.error >= best.error)
            break;
        best = line;
    }
    return best;
}
