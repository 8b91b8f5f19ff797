#include "scene_fixtures.h"

#include <string.h>

#include "base/random.h"
#include "scene/probes/auto_probes.h"

enum { MAX_OBJECTS = 400 };

typedef struct {
    object_spec objects[MAX_OBJECTS];
    size_t count;
    light_spec lights[MAX_AUTO_PROBES];
    size_t light_count;
    const dvec3 *own_probe;
} stage;

/* In the request's coordinates. */
typedef struct {
    dvec3 places[MAX_AUTO_PROBES];
    int count;
} result;

static stage *empty_stage(void)
{
    static stage set;
    memset(&set, 0, sizeof set);
    return &set;
}

static object_spec *add(stage *set, shape_kind shape, dvec3 at, dvec3 size)
{
    object_spec *object = &set->objects[set->count++];
    *object = object_at("a", shape, at.x, at.y, at.z);
    memcpy(object->size, size.raw, sizeof object->size);
    object->radius = size.x / 2;
    object->in_reflections = object->casts_shadow = true;
    return object;
}

static dvec3 xyz(double x, double y, double z)
{
    return (dvec3){{x, y, z}};
}

static dvec3 cube(double side)
{
    return xyz(side, side, side);
}

/* Six boxes that overlap at the edges, around an empty cube. */
static void add_walls(stage *set, dvec3 centre, double side)
{
    for (int i = 0; i < 6; i++) {
        dvec3 at = centre, size = cube(1.2 * side);
        at.raw[i / 2] += (i % 2 ? 0.55 : -0.55) * side;
        size.raw[i / 2] = 0.1 * side;
        add(set, SHAPE_BOX, at, size);
    }
}

static void add_lamp(stage *set, dvec3 at)
{
    set->lights[set->light_count++] = (light_spec){.type = LIGHT_POINT, .position = {at.x, at.y, at.z}};
}

static stage *yard(double floor_side)
{
    stage *set = empty_stage();
    add(set, SHAPE_PLANE, xyz(0, 0, 0), cube(floor_side));
    add(set, SHAPE_SPHERE, xyz(-1, 0.5, 0), cube(1));
    add(set, SHAPE_BOX, xyz(1, 0.6, 0.3), xyz(0.8, 1.2, 0.7));
    return set;
}

static result place(stage *set)
{
    glisk_request request = request_with(set->objects, set->count);
    request.lights = set->lights;
    request.light_count = set->light_count;
    scene world = scene_of(&request), seen = world;
    probe own = {.position = scene_point(&world, set->own_probe ? set->own_probe->raw : world.origin)};
    seen.probes = &own;
    seen.probe_count = set->own_probe != NULL;
    vec3s places[MAX_AUTO_PROBES];
    glisk_error error;
    result out = {0};
    assert_true(auto_probes_place(&seen, places, &out.count, &error));
    for (int i = 0; i < out.count; i++)
        out.places[i] = dvec3_add(dvec3_widen(places[i]), dvec3_load(world.origin));
    scene_release(&world);
    return out;
}

static int count_in(result found, dvec3 centre, dvec3 size)
{
    int count = 0;
    for (int i = 0; i < found.count; i++) {
        dvec3 offset = dvec3_sub(found.places[i], centre);
        count += fabs(offset.x) < size.x / 2 && fabs(offset.y) < size.y / 2 && fabs(offset.z) < size.z / 2;
    }
    return count;
}

static void nothing_to_capture_needs_no_probe(void **state)
{
    (void)state;
    stage *set = empty_stage();
    assert_int_equal(place(set).count, 0);
    add(set, SHAPE_SPHERE, xyz(0, 0, 0), cube(1))->dynamic = true;
    add(set, SHAPE_BOX, xyz(2, 0, 0), cube(1))->in_reflections = false;
    const material_spec glass = {
        .given = {.base_color = true, .alpha_mode = true}, .base_color = {1, 1, 1, 0.5}, .alpha_mode = ALPHA_BLEND};
    const material_spec air = {.given = {.base_color = true, .alpha_mode = true}, .alpha_mode = ALPHA_BLEND};
    add(set, SHAPE_BOX, xyz(4, 0, 0), cube(1))->material = &glass;
    add(set, SHAPE_BOX, xyz(6, 0, 0), cube(1))->material = &air;
    assert_int_equal(place(set).count, 0);
}

static void a_lone_object_gets_a_few_probes_outside_it(void **state)
{
    (void)state;
    for (shape_kind shape = SHAPE_PLANE; shape <= SHAPE_TORUS; shape++) {
        stage *set = empty_stage();
        add(set, shape, xyz(0, 0, 0), cube(1));
        result found = place(set);
        assert_in_range(found.count, 1, 4);
        for (int i = 0; i < found.count; i++) {
            dvec3 at = found.places[i];
            double out = hypot(at.x, at.z);
            const double outside[] = {[SHAPE_PLANE] = at.y,
                                      [SHAPE_BOX] = fmax(fabs(at.y), fmax(fabs(at.x), fabs(at.z))) - 0.5,
                                      [SHAPE_SPHERE] = dvec3_length(at) - 0.5,
                                      [SHAPE_CYLINDER] = fmax(out, fabs(at.y)) - 0.5,
                                      [SHAPE_TORUS] = hypot(out - 0.5, at.y) - 0.25};
            assert_true(outside[shape] > 0.1);
        }
    }
}

/* A point of a ball is seen from beyond its tangent plane. */
static void a_ball_is_seen_from_all_sides_however_vast_the_floor(void **state)
{
    (void)state;
    for (int side = 10; side <= 10000; side *= 10) {
        stage *set = yard(side);
        set->count = 2;
        result found = place(set);
        assert_in_range(found.count, 2, 5);
        assert_int_equal(count_in(found, xyz(0, -side, 0), cube(2 * side)), 0);
        int seen = 0;
        for (int turn = 0; turn < 36; turn++) {
            dvec3 normal = dvec3_from_angles(10 * turn, -20);
            bool any = false;
            for (int i = 0; i < found.count; i++)
                any |= dvec3_dot(dvec3_sub(found.places[i], xyz(-1, 0.5, 0)), normal) > 0.5;
            seen += any;
        }
        assert_in_range(seen, 30, 36);
    }
}

static void no_probe_is_in_a_heap_of_overlapping_solids(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 4; seed++) {
        uint64_t rng = seed;
        stage *set = empty_stage();
        for (int i = 0; i < 30; i++)
            add(set, SHAPE_BOX, dvec3_scale(random_direction(&rng), 2 * random_unit(&rng)), cube(1.5));
        set->objects[set->count++] = set->objects[0];
        result found = place(set);
        assert_true(found.count > 0);
        for (size_t i = 0; i < set->count; i++)
            assert_int_equal(count_in(found, dvec3_load(set->objects[i].position), cube(1.5)), 0);
    }
}

static void a_heap_with_hardly_any_bare_surface_gets_a_probe(void **state)
{
    (void)state;
    stage *set = empty_stage();
    add(set, SHAPE_BOX, xyz(0, 0, 0), cube(1));
    while (set->count < MAX_OBJECTS)
        add(set, SHAPE_BOX, xyz(0, 0, 0), cube(0.99));
    result found = place(set);
    assert_true(found.count > 0);
    assert_int_equal(count_in(found, xyz(0, 0, 0), cube(1)), 0);
}

static void a_box_is_a_room_only_if_it_holds_something(void **state)
{
    (void)state;
    const struct {
        dvec3 at, size;
        shape_kind shape;
        bool room;
    } guests[] = {
        {{{0, -1.5, 0}}, {{1, 1, 1}}, SHAPE_SPHERE, true},  /* stands on the floor */
        {{{1, 0, 0}}, {{0.3, 4, 0.3}}, SHAPE_BOX, true},    /* a pillar up to the ceiling */
        {{{0, 1.7, 0}}, {{1, 1, 1}}, SHAPE_SPHERE, false},  /* mostly sunk into the top */
        {{{0, 2, 0}}, {{1, 1, 1}}, SHAPE_PLANE, false},     /* a rug on top */
        {{{0, 0, 0}}, {{3.9, 3.9, 3.9}}, SHAPE_BOX, false}, /* a core */
    };
    for (size_t i = 0; i < sizeof guests / sizeof *guests; i++) {
        stage *set = empty_stage();
        add(set, SHAPE_BOX, xyz(0, 0, 0), cube(4));
        add(set, guests[i].shape, guests[i].at, guests[i].size);
        assert_int_equal(count_in(place(set), xyz(0, 0, 0), cube(4)) > 0, guests[i].room);
    }
}

static void a_panel_let_into_a_slab_makes_no_room(void **state)
{
    (void)state;
    stage *set = empty_stage();
    add(set, SHAPE_BOX, xyz(0, 0, 0), xyz(5, 0.4, 5));
    add(set, SHAPE_BOX, xyz(0, 0.19, 0), xyz(1, 0.02, 1));
    assert_int_equal(count_in(place(set), xyz(0, 0, 0), xyz(5, 0.4, 5)), 0);
}

static void a_light_makes_a_room_unless_it_shines_through(void **state)
{
    (void)state;
    stage *set = empty_stage();
    add_lamp(set, xyz(0, 1, 0));
    object_spec *shell = add(set, SHAPE_BOX, xyz(0, 0, 0), cube(4));
    result found = place(set);
    assert_in_range(found.count, 1, 2);
    assert_int_equal(count_in(found, xyz(0, 0, 0), cube(4)), found.count);
    shell->casts_shadow = false;
    assert_int_equal(count_in(place(set), xyz(0, 0, 0), cube(4)), 0);
}

static void a_room_with_its_own_probe_needs_no_more(void **state)
{
    (void)state;
    dvec3 middle = xyz(0, 0, 0);
    stage *set = empty_stage();
    set->own_probe = &middle;
    add(set, SHAPE_BOX, middle, cube(4));
    assert_int_equal(place(set).count, 0);
}

static void every_lit_room_gets_a_probe_before_any_gets_two(void **state)
{
    (void)state;
    enum { ROOMS = MAX_AUTO_PROBES - 1 };
    stage *set = yard(10);
    for (int i = 0; i < ROOMS; i++) {
        add_walls(set, xyz(6 * i, 3, 8), 4 * pow(0.7, i));
        add_lamp(set, xyz(6 * i, 3, 8));
    }
    result found = place(set);
    for (int i = 0; i < ROOMS; i++)
        assert_int_equal(count_in(found, xyz(6 * i, 3, 8), cube(4 * pow(0.7, i))), 1);
}

static void dark_cupboards_do_not_take_the_probes_of_a_hall(void **state)
{
    (void)state;
    enum { CUPBOARDS = 16 };
    stage *set = empty_stage();
    add_walls(set, xyz(0, 0, 0), 10);
    add(set, SHAPE_BOX, xyz(0, 0, 0), xyz(0.2, 10, 8));
    for (int i = 0; i < CUPBOARDS; i++)
        add_walls(set, xyz(i % 2 ? 4 : -4, -4, 0.55 * i - 4), 0.5);
    result found = place(set);
    for (int side = -1; side <= 1; side += 2)
        assert_true(count_in(found, xyz(2.5 * side, 1, 0), xyz(4.8, 8, 10)) > 0);
}

static void a_closet_is_found_among_hundreds_of_objects(void **state)
{
    (void)state;
    stage *set = yard(40);
    for (int row = 0; row < 18; row++) {
        for (int column = 0; column < 18; column++)
            add(set, SHAPE_BOX, xyz(2 * column - 18, 0.5, 2 * row - 18), cube(1));
    }
    add_walls(set, xyz(19, 1, 19), 0.5);
    assert_int_equal(count_in(place(set), xyz(19, 1, 19), cube(0.5)), 1);
}

static void crevices_are_not_taken_for_rooms(void **state)
{
    (void)state;
    uint64_t rng = 0;
    stage *set = yard(30);
    while (set->count < MAX_OBJECTS)
        add(set, SHAPE_SPHERE, xyz(30 * random_unit(&rng) - 15, 0.6, 30 * random_unit(&rng) - 15), cube(2));
    result found = place(set);
    int above = count_in(found, xyz(0, 101.6, 0), cube(200));
    assert_true(above > 0 && 2 * above >= found.count);
}

static void dynamic_objects_change_nothing(void **state)
{
    (void)state;
    stage *set = yard(10);
    result wanted = place(set);
    memmove(set->objects + 1, set->objects, 3 * sizeof *set->objects);
    set->count = 0;
    add(set, SHAPE_TORUS, xyz(30, 1, 0), cube(3))->dynamic = true;
    set->count = 4;
    add(set, SHAPE_SPHERE, xyz(1, 0.6, 0.3), cube(0.2))->dynamic = true;
    result found = place(set);
    assert_int_equal(found.count, wanted.count);
    assert_memory_equal(found.places, wanted.places, sizeof found.places);
}

static void scale_and_distance_change_nothing(void **state)
{
    (void)state;
    const double cases[][2] = {{0.001, 0}, {1000, 0}, {1, 10000}};
    result wanted = place(yard(10));
    for (int c = 0; c < 3; c++) {
        double scale = cases[c][0], shift = cases[c][1];
        stage *set = yard(10);
        for (size_t i = 0; i < 3 * set->count; i++) {
            set->objects[i / 3].position[i % 3] = set->objects[i / 3].position[i % 3] * scale + shift;
            set->objects[i / 3].scale[i % 3] = scale;
        }
        result found = place(set);
        assert_int_equal(found.count, wanted.count);
        for (int i = 0; i < 3 * found.count; i++)
            assert_near((found.places[i / 3].raw[i % 3] - shift) / scale, wanted.places[i / 3].raw[i % 3], 1e-3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_to_capture_needs_no_probe),
        cmocka_unit_test(a_lone_object_gets_a_few_probes_outside_it),
        cmocka_unit_test(a_ball_is_seen_from_all_sides_however_vast_the_floor),
        cmocka_unit_test(no_probe_is_in_a_heap_of_overlapping_solids),
        cmocka_unit_test(a_heap_with_hardly_any_bare_surface_gets_a_probe),
        cmocka_unit_test(a_box_is_a_room_only_if_it_holds_something),
        cmocka_unit_test(a_panel_let_into_a_slab_makes_no_room),
        cmocka_unit_test(a_light_makes_a_room_unless_it_shines_through),
        cmocka_unit_test(a_room_with_its_own_probe_needs_no_more),
        cmocka_unit_test(every_lit_room_gets_a_probe_before_any_gets_two),
        cmocka_unit_test(dark_cupboards_do_not_take_the_probes_of_a_hall),
        cmocka_unit_test(a_closet_is_found_among_hundreds_of_objects),
        cmocka_unit_test(crevices_are_not_taken_for_rooms),
        cmocka_unit_test(dynamic_objects_change_nothing),
        cmocka_unit_test(scale_and_distance_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
