/* Greedy set cover: of many candidate places, the one that most improves the view of the sampled surfaces is taken,
 * until none is worth its cost. Rooms that have no probe go first. */
#include "scene/probes/auto_probes.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "scene/probes/surface_samples.h"

enum { DRAWN_CANDIDATES = 88, MAX_CANDIDATES = 160, ATTEMPTS = 3, REVISIONS = 2, MAX_TESTED_LIGHTS = 64 };

/* Every probe slows every ray, so it must add this share of a perfect view of everything. */
static const double LEAST_GAIN = 0.02;

/* Counted for each sample on top of its weight, which raises the bar where surfaces hardly see one another. */
static const double IDLE_WEIGHT = 0.04;

typedef enum { NEEDLESS, FIRST_IN_NOOK, USEFUL, FIRST_IN_ROOM } urgency;

typedef struct {
    viewpoint view;
    float quality[MAX_SURFACE_SAMPLES];
    bool roomy;     /* it is walled in, and not in a mere crack */
    bool habitable; /* its space is of a room's size, or has a light: it is no cupboard or housing */
    int link;       /* toward the candidate that stands for its connected space */
} candidate;

typedef struct {
    const scene *world;
    const surface_sample_set *set;
    double total_weight, least_gain;
    float own[MAX_SURFACE_SAMPLES];   /* the quality that the scene's own probes give */
    float best[MAX_SURFACE_SAMPLES];  /* and with the chosen ones */
    int witness[MAX_SURFACE_SAMPLES]; /* 1 + a candidate that sees the sample, or 0 */
    candidate candidates[MAX_CANDIDATES];
    int candidate_count;
    bool served[MAX_CANDIDATES]; /* by the candidate that stands for a space: it has a probe */
    int chosen[MAX_AUTO_PROBES], chosen_count;
} plan;

typedef struct {
    double key;
    size_t sample;
} sort_key;

static int space_of(const plan *work, int index)
{
    while (work->candidates[index].link != index)
        index = work->candidates[index].link;
    return index;
}

static bool sees_a_light(const plan *work, dvec3 point)
{
    for (size_t i = 0; i < work->world->light_count && i < MAX_TESTED_LIGHTS; i++) {
        const light *lamp = &work->world->lights[i];
        tlas_ray ray = {point, dvec3_sub(dvec3_widen(lamp->position), point), 1};
        if (lamp->type != LIGHT_DIRECTIONAL && !tlas_any_hit(&work->set->tree, ray))
            return true;
    }
    return false;
}

/* Candidates that see the same sample are in the same space. */
static void add_candidate(plan *work, viewpoint view)
{
    int index = work->candidate_count++;
    candidate *added = &work->candidates[index];
    added->view = view;
    added->link = index;
    double farthest = 0, finest = INFINITY;
    for (size_t i = 0; i < work->set->sample_count; i++) {
        const surface_sample *sample = &work->set->samples[i];
        added->quality[i] = viewpoint_quality(work->set, sample, view.point);
        if (added->quality[i] == 0)
            continue;
        farthest = fmax(farthest, dvec3_length(dvec3_sub(sample->point, view.point)));
        finest = fmin(finest, sample->detail);
        if (work->witness[i])
            work->candidates[space_of(work, work->witness[i] - 1)].link = index;
        work->witness[i] = index + 1;
    }
    added->roomy = view.openness < 0.1 && view.clearance > 0.03 * farthest && view.clearance > 0.13 * finest;
    added->habitable =
        added->roomy && (view.clearance > 0.15 * work->set->open_length || sees_a_light(work, view.point));
}

/* Takes the first attempt that is well clear of surfaces, or else the clearest. */
static void add_candidate_before(plan *work, const surface_sample *sample)
{
    viewpoint clearest = {0}, view;
    for (int i = 0; i < ATTEMPTS && clearest.clearance < 0.2 * sample->detail; i++) {
        if (viewpoint_find(work->set, sample, i, &view) && view.clearance > 1.1 * clearest.clearance)
            clearest = view;
    }
    if (clearest.clearance > 0)
        add_candidate(work, clearest);
}

static int by_key(const void *a, const void *b)
{
    double first = ((const sort_key *)a)->key, second = ((const sort_key *)b)->key;
    return (first > second) - (first < second);
}

/* Draws by weight, favouring what the scene's own probes miss. Then walled-in samples that nothing sees get their own
 * candidates, which finds the rooms too small to be drawn. */
static void draw_candidates(plan *work)
{
    const surface_sample_set *set = work->set;
    sort_key keys[MAX_SURFACE_SAMPLES];
    for (size_t i = 0; i < set->sample_count; i++) {
        uint64_t rng = set->samples[i].seed - 1;
        keys[i] = (sort_key){-log(random_unit(&rng)) / (set->samples[i].weight * (1.1 - work->own[i])), i};
    }
    qsort(keys, set->sample_count, sizeof *keys, by_key);
    for (size_t i = 0; i < set->sample_count && work->candidate_count < MAX_CANDIDATES; i++) {
        size_t index = keys[i].sample;
        bool missed = set->samples[index].enclosed && !work->witness[index] && work->own[index] == 0;
        if (i < DRAWN_CANDIDATES || missed)
            add_candidate_before(work, &set->samples[index]);
    }
}

/* Works out what the scene's own probes and the chosen ones cover. */
static void update_coverage(plan *work)
{
    memcpy(work->best, work->own, sizeof work->best);
    memset(work->served, 0, sizeof work->served);
    double covered = 0, whole = 0;
    for (size_t i = 0; i < work->set->sample_count; i++) {
        for (int k = 0; k < work->chosen_count; k++)
            work->best[i] = fmaxf(work->best[i], work->candidates[work->chosen[k]].quality[i]);
        if (work->best[i] > 0 && work->witness[i])
            work->served[space_of(work, work->witness[i] - 1)] = true;
        covered += work->set->samples[i].weight * work->best[i];
        whole += work->set->samples[i].weight;
    }
    /* In a scene too large to cover, no probe adds much, but each adds much to the little that there is. */
    work->least_gain = LEAST_GAIN * (2 * covered < whole ? fmax(2 * covered / whole, 0.1) : 1);
}

/* A nook is a room with a door or a window, through which other probes see little of it. */
static urgency judge(const plan *work, int index, double *gain)
{
    const candidate *option = &work->candidates[index];
    double seen = 0, seen_before = 0;
    *gain = 0;
    for (size_t i = 0; i < work->set->sample_count; i++) {
        double weight = work->set->samples[i].weight / work->total_weight, better = option->quality[i] - work->best[i];
        *gain += better > 0 ? weight * better : 0;
        seen += option->quality[i] > 0 ? weight : 0;
        seen_before += option->quality[i] > 0 && work->best[i] > 0 ? weight : 0;
    }
    bool first = !work->served[space_of(work, index)], sealed = option->roomy && option->view.openness == 0;
    if (first && ((sealed && option->habitable) || *gain > work->least_gain))
        return FIRST_IN_ROOM;
    if (*gain > work->least_gain)
        return USEFUL;
    bool nook = option->roomy && seen > LEAST_GAIN / 4 && seen_before < 0.25 * seen;
    return nook || (first && sealed) ? FIRST_IN_NOOK : NEEDLESS;
}

/* Adds the best candidate that is at least this urgent. Near-ties go to the earlier one, whatever the rounding. */
static bool choose(plan *work, urgency least)
{
    update_coverage(work);
    int chosen = -1;
    double most = 0;
    for (int i = 0; i < work->candidate_count; i++) {
        double gain;
        urgency need = judge(work, i, &gain);
        if (need < least || (need == least && gain <= 1.001 * most))
            continue;
        chosen = i;
        least = need;
        most = gain;
    }
    if (chosen >= 0)
        work->chosen[work->chosen_count++] = chosen;
    return chosen >= 0;
}

static void fill(plan *work)
{
    while (work->chosen_count < MAX_AUTO_PROBES && choose(work, FIRST_IN_NOOK))
        continue;
}

/* An early choice is a compromise that later ones can make needless, so each is made again in view of the others. */
static void revise(plan *work)
{
    for (int left = work->chosen_count; left > 0; left--) {
        work->chosen_count--;
        memmove(work->chosen, work->chosen + 1, work->chosen_count * sizeof *work->chosen);
        choose(work, FIRST_IN_NOOK);
    }
}

/* For a heap so dense that every sample was buried. */
static vec3s above(bounds box)
{
    return glms_vec3_add(bounds_centre(box), (vec3s){{0, 2 * bounds_radius(box), 0}});
}

static int place(plan *work, vec3s places[MAX_AUTO_PROBES])
{
    const scene *world = work->world;
    const surface_sample_set *set = work->set;
    for (size_t i = 0; i < set->sample_count; i++) {
        work->total_weight += set->samples[i].weight + IDLE_WEIGHT;
        for (size_t p = 0; p < world->probe_count; p++) {
            float quality = viewpoint_quality(set, &set->samples[i], dvec3_widen(world->probes[p].position));
            work->own[i] = fmaxf(work->own[i], quality);
        }
    }
    draw_candidates(work);
    fill(work);
    for (int i = 0; i < REVISIONS; i++) {
        revise(work);
        fill(work);
    }
    if (!work->chosen_count && !world->probe_count)
        choose(work, NEEDLESS);
    for (int i = 0; i < work->chosen_count; i++)
        places[i] = dvec3_narrow(work->candidates[work->chosen[i]].view.point);
    if (work->chosen_count || world->probe_count || !set->tree.member_count)
        return work->chosen_count;
    places[0] = above(set->tree.top.nodes->box);
    return 1;
}

bool auto_probes_place(const scene *world, vec3s places[MAX_AUTO_PROBES], int *count, glisk_error *error)
{
    surface_sample_set set;
    plan *work = surface_samples_draw(world, &set) ? calloc(1, sizeof *work) : NULL;
    bool allocated = work != NULL;
    *count = 0;
    if (allocated) {
        work->world = world;
        work->set = &set;
        *count = place(work, places);
    }
    free(work);
    surface_samples_release(&set);
    return allocated || glisk_error_set(error, GLISK_ERROR_MEMORY, "/shading_environment/probes/auto",
                                        "there is not enough memory to place probes");
}
