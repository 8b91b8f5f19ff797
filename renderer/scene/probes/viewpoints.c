#include "scene/probes/surface_samples.h"

#include "base/random.h"
#include "scene/probes/containment.h"

enum { CLEARANCE_RAYS = 32, NUDGES = 3 };

/* A surface that faces the probe from this many times its detail away is captured about half as well as a near one. A
 * texel of a usual probe then covers about a tenth of the detail. */
static const double HALF_QUALITY_RANGE = 8;

/* The spherical Fibonacci spiral, which covers the sphere evenly. */
static dvec3 fibonacci_direction(int index)
{
    double height = 1 - (2 * index + 1.0) / CLEARANCE_RAYS, across = sqrt(1 - height * height);
    double turn = (index + 0.3) * M_PI * (3 - sqrt(5));
    return (dvec3){{across * cos(turn), height, across * sin(turn)}};
}

/* Measures the view's surroundings, and returns the way out from the nearest surface. */
static dvec3 measure_clearance(const surface_sample_set *set, viewpoint *view)
{
    tlas_hit nearest = {.distance = INFINITY}, hit;
    dvec3 toward = {{0}};
    int open = 0;
    for (int i = 0; i < CLEARANCE_RAYS; i++) {
        dvec3 direction = fibonacci_direction(i);
        if (!tlas_closest_hit(&set->tree, (tlas_ray){view->point, direction, INFINITY}, &hit)) {
            open++;
        } else if (hit.distance < nearest.distance) {
            nearest = hit;
            toward = direction;
        }
    }
    view->openness = (double)open / CLEARANCE_RAYS;
    view->clearance = nearest.distance;
    if (open == CLEARANCE_RAYS)
        return toward;
    dvec3 corners[3], normal = dvec3_unit(tlas_triangle(&set->tree.members[nearest.member], nearest.triangle, corners));
    return dvec3_scale(normal, dvec3_dot(normal, toward) > 0 ? -1 : 1);
}

static double free_distance(const surface_sample_set *set, dvec3 from, dvec3 direction, double reach)
{
    tlas_hit hit;
    return tlas_closest_hit(&set->tree, (tlas_ray){from, direction, reach}, &hit) ? hit.distance : reach;
}

/* Moves the view off surfaces that are nearer than `wanted`, but never past the middle of a gap. */
static void nudge(const surface_sample_set *set, viewpoint *view, double wanted)
{
    dvec3 away = measure_clearance(set, view);
    for (int i = 0; i < NUDGES && view->clearance < 0.8 * wanted; i++) {
        double ahead = free_distance(set, view->point, away, 2 * wanted);
        double step = fmin(wanted - view->clearance, (ahead - view->clearance) / 2);
        if (step < 0.1 * view->clearance)
            return;
        view->point = dvec3_add(view->point, dvec3_scale(away, step));
        away = measure_clearance(set, view);
    }
}

bool viewpoint_find(const surface_sample_set *set, const surface_sample *sample, int attempt, viewpoint *out)
{
    uint64_t rng = sample->seed + attempt;
    dvec3 direction = random_cosine_direction(&rng, sample->normal);
    double reach = sample->detail * 1.5 * pow(6, random_unit(&rng));
    /* A few stand far back, for a field of more things than probes can be near. */
    reach *= random_unit(&rng) < 0.125 ? 8 : 1;
    double distance = free_distance(set, sample->point, direction, reach) * (0.3 + 0.4 * random_unit(&rng));
    out->point = dvec3_add(sample->point, dvec3_scale(direction, distance));
    nudge(set, out, 0.3 * sample->detail);
    /* What is tested is the float that the probe will get. */
    out->point = dvec3_widen(dvec3_narrow(out->point));
    return out->clearance > 1e-5 * dvec3_length(out->point) &&
           !containment_in_solid(&set->tree, set->rooms, out->point);
}

float viewpoint_quality(const surface_sample_set *set, const surface_sample *sample, dvec3 eye)
{
    dvec3 direction = dvec3_sub(eye, sample->point);
    double height = dvec3_dot(direction, sample->normal);
    if (height <= 0 || tlas_any_hit(&set->tree, (tlas_ray){sample->point, direction, 1}))
        return 0;
    double distance = dvec3_length(direction), cosine = height / distance;
    double blur = distance / (HALF_QUALITY_RANGE * sample->detail * sqrt(cosine));
    /* A coarse view is still far better than none, hence the long tail. */
    double sharpness = 0.8 / (1 + blur * blur) + 0.2 / (1 + blur * blur / 64);
    /* At a grazing angle a march cannot tell the surface from the space before it, however near it is. */
    return (float)(fmin(cosine / 0.25, 1) * sharpness);
}
