/* A Pareto front that grows a point at a time. Along it cost rises and error falls. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "glisk/sweep.h"

/* Two timings of the same work may differ by this share of the lower one, and this many milliseconds more. */
static const double NOISE_SHARE = 0.25, NOISE_MS = 0.5;

static bool is_cheaper(const glisk_pareto *front, double cost, double other)
{
    return (front->timed ? cost * (1 + NOISE_SHARE) + NOISE_MS : cost) < other;
}

/* Transitive, so the order in which points arrive does not matter. */
static bool beats(const glisk_pareto *front, const glisk_pareto_point *a, const glisk_pareto_point *b)
{
    return a->error == b->error ? is_cheaper(front, a->cost, b->cost) : a->error < b->error && a->cost <= b->cost;
}

static int compare_points(const void *first, const void *second)
{
    const glisk_pareto_point *a = first, *b = second;
    return a->error != b->error ? (a->error < b->error) - (a->error > b->error)
                                : (a->index > b->index) - (a->index < b->index);
}

static bool reserve(glisk_pareto *front)
{
    if (front->count < front->capacity)
        return true;
    size_t capacity = 2 * front->capacity + 16;
    glisk_pareto_point *points = reallocarray(front->points, capacity, sizeof *points);
    if (points) {
        front->points = points;
        front->capacity = capacity;
    }
    return points != NULL;
}

bool glisk_pareto_add(glisk_pareto *front, glisk_pareto_point point)
{
    for (size_t i = 0; i < front->count; i++)
        if (beats(front, &front->points[i], &point))
            return true;
    if (!reserve(front))
        return false;
    size_t place = 0;
    for (size_t i = 0; i < front->count; i++)
        if (!beats(front, &point, &front->points[i]))
            front->points[place++] = front->points[i];
    front->count = place + 1;
    for (; place > 0 && compare_points(&point, &front->points[place - 1]) < 0; place--)
        front->points[place] = front->points[place - 1];
    front->points[place] = point;
    return true;
}

/* Each point is held against the last that stayed, not against its neighbour, or a run of small steps would all go. */
void glisk_pareto_thin(glisk_pareto *front)
{
    glisk_pareto_point *points = front->points;
    size_t kept_from = front->count;
    double kept_cost = INFINITY;
    for (size_t end = front->count, start = end; end > 0; end = start) {
        double cost = points[--start].cost;
        while (start > 0 && points[start - 1].error == points[start].error)
            cost = fmin(cost, points[--start].cost);
        if (!is_cheaper(front, cost, kept_cost))
            continue;
        kept_cost = cost;
        kept_from -= end - start;
        memmove(points + kept_from, points + start, (end - start) * sizeof *points);
    }
    front->count -= kept_from;
    if (kept_from > 0)
        memmove(points, points + kept_from, front->count * sizeof *points);
}

bool glisk_pareto_has(const glisk_pareto *front, glisk_pareto_point point)
{
    return front->count > 0 && bsearch(&point, front->points, front->count, sizeof point, compare_points);
}

void glisk_pareto_release(glisk_pareto *front)
{
    free(front->points);
    *front = (glisk_pareto){0};
}
