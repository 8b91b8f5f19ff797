/* Sequences that share a renderer with each other, with single renders and with failures. */
#include "glisk/renderer.h"
#include "request_fixtures.h"

#include "base/hash.h"

enum { WIDTH = 24, MANY_SEQUENCES = 40 };

typedef struct {
    uint64_t sequence;
    uint32_t frame, failed, ended;
    bool last, cancelled, lost;
    int width;
} shot;

static bool never(void *user)
{
    (void)user;
    return false;
}

/* A digest of the colour and the motion of a ball that moves with the frame. */
static digest take(void **state, shot s)
{
    char text[1024];
    (void)snprintf(text, sizeof text,
                   "{'scene':{'camera':{'position':[0,0,4],'target':[0,0,0]},"
                   "'objects':{'ball':{'shape':'sphere','position':[%g,0,0]}}},"
                   "'shading_environment':{'global':{'color':[1,1,1]},'probes':{'enabled':false},"
                   "'ssr':{'enabled':false}},"
                   "'output':{'width':%d,'height':16,'samples':1,'format':'exr','images':['color','motion']}}",
                   0.05 * s.frame, s.width ? s.width : WIDTH);
    glisk_request *request = must_parse(text);
    glisk_render_options options = {.sequence = s.sequence,
                                    .frame = s.sequence ? s.frame : 0,
                                    .frames_failed = s.failed,
                                    .last_frame = s.last,
                                    .ended_sequences = s.ended};
    glisk_progress cancel = {.keep_going = never};
    glisk_result result;
    glisk_error error;
    assert_int_equal(glisk_renderer_render(*state, request, &options, s.cancelled ? &cancel : NULL, &result, &error),
                     !s.cancelled && !s.lost);
    if (s.lost)
        assert_int_equal(error.code, GLISK_ERROR_HISTORY);
    hasher hash = hasher_begin();
    for (size_t i = 0; i < result.image_count; i++)
        hasher_add(&hash, result.images[i].pixels, glisk_image_bytes(&result.images[i]));
    glisk_result_release(&result);
    glisk_request_destroy(&request);
    return hasher_end(&hash);
}

static bool same(digest a, digest b)
{
    return digest_equal(&a, &b);
}

static void others_leave_a_sequence_alone(void **state)
{
    digest frames[3], singles[3];
    for (uint32_t i = 0; i < 3; i++)
        singles[i] = take(state, (shot){.frame = i});
    for (uint32_t i = 0; i < 3; i++)
        frames[i] = take(state, (shot){.sequence = 1, .frame = i});
    assert_true(same(frames[0], singles[0]));
    assert_false(same(frames[1], singles[1]));
    for (uint32_t i = 0; i < 3; i++) {
        assert_true(same(take(state, (shot){.sequence = 1, .frame = i}), frames[i]));
        assert_true(same(take(state, (shot){.frame = i}), singles[i]));
        take(state, (shot){.sequence = 2, .frame = i, .cancelled = true});
        assert_true(same(take(state, (shot){.sequence = 2, .frame = i}), frames[i]));
    }
}

static void a_history_ends(void **state)
{
    digest afresh = take(state, (shot){.sequence = 10, .frame = 1, .failed = 1});
    take(state, (shot){.sequence = 11});
    assert_false(same(take(state, (shot){.sequence = 11, .frame = 1}), afresh));

    take(state, (shot){.sequence = 11, .width = WIDTH + 8});
    assert_true(same(take(state, (shot){.sequence = 11, .frame = 1}), afresh));

    take(state, (shot){.sequence = 11, .last = true});
    take(state, (shot){.sequence = 11, .frame = 1, .lost = true});

    take(state, (shot){.sequence = 11});
    take(state, (shot){.ended = 1U << 10});
    take(state, (shot){.sequence = 11, .frame = 1, .lost = true});
}

static void a_frame_follows_only_the_last_that_succeeded(void **state)
{
    take(state, (shot){.sequence = 12});
    take(state, (shot){.sequence = 12, .frame = 2, .lost = true});
    take(state, (shot){.sequence = 12, .frame = 2, .failed = 1});
    take(state, (shot){.sequence = 12, .frame = 3, .failed = 2, .lost = true});
}

static void no_history_makes_way_for_others(void **state)
{
    take(state, (shot){.sequence = 13});
    digest alone = take(state, (shot){.sequence = 13, .frame = 1});
    take(state, (shot){.sequence = 13});
    for (uint64_t i = 0; i < MANY_SEQUENCES; i++)
        take(state, (shot){.sequence = 100 + i});
    assert_true(same(take(state, (shot){.sequence = 13, .frame = 1}), alone));
}

static int open_renderer(void **state)
{
    glisk_error error;
    *state = glisk_renderer_create(&(glisk_renderer_desc){.limits = glisk_limits_default()}, &error);
    return *state ? 0 : -1;
}

static int close_renderer(void **state)
{
    glisk_renderer *renderer = *state;
    glisk_renderer_destroy(&renderer);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(others_leave_a_sequence_alone),
                                       cmocka_unit_test(a_history_ends),
                                       cmocka_unit_test(a_frame_follows_only_the_last_that_succeeded),
                                       cmocka_unit_test(no_history_makes_way_for_others)};
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
