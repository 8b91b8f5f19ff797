/* A Pareto front that grows a point at a time. Along it cost rises and error falls. */
#include <stdlib.h>
#include <string.h>

#include "glisk/sweep.h"

static bool beats(const glisk_pareto_point *a, const glisk_pareto_point *b)
{
    return a->cost <= b->cost && a->error <= b->error && (a->cost < b->cost || a->error < b->error);
}

static bool goes_before(const glisk_pareto_point *a, const glisk_pareto_point *b)
{
    if (a->cost != b->cost)
        return a->cost < b->cost;
    return a->error != b->error ? a->error < b->error : a->index < b->index;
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
    size_t place = front->count;
    while (place > 0 && goes_before(&point, &front->points[place - 1]))
        place--;
    if (place > 0 && beats(&front->points[place - 1], &point))
        return true;
    if (!reserve(front))
        return false;
    size_t rest = place;
    while (rest < front->count && beats(&point, &front->points[rest]))
        rest++;
    memmove(front->points + place + 1, front->points + rest, (front->count - rest) * sizeof point);
    front->points[place] = point;
    front->count = front->count - rest + place + 1;
    return true;
}

void glisk_pareto_release(glisk_pareto *front)
{
    free(front->points);
    *front = (glisk_pareto){0};
}
