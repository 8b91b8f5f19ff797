#include "request_fixtures.h"

static void errors_stay_utf8(void **state)
{
    (void)state;
    char accents[3001] = "";
    for (size_t i = 0; i < 3000; i++)
        accents[i] = "é"[i % 2];
    glisk_error error;
    assert_false(glisk_error_set(&error, GLISK_ERROR_IO, accents, "%s", accents));
    assert_int_equal(strlen(error.detail), 1022);
    assert_int_equal(strlen(error.pointer), 510);
    glisk_error_set(&error, GLISK_ERROR_IO, "/a", "caf\xe9 \xed\xa0\x80 \xc0\xaf");
    glisk_error_set(&error, GLISK_ERROR_IO, error.pointer, "again: %s", error.detail);
    expect_error(&error, GLISK_ERROR_IO, "/a", "again: caf? ??? ??");
}

static void limits_are_set_by_name(void **state)
{
    (void)state;
    enum { LARGE = 1 << 30 }; /* above every limit's least value */
    glisk_limits limits = glisk_limits_default();
    glisk_error error;
    glisk_limit limit;
    size_t count = 0;
    for (; glisk_limits_get(&limits, count, &limit); count++) {
        char assignment[64];
        (void)snprintf(assignment, sizeof assignment, "%s=%zu", limit.name, LARGE + count);
        assert_true(glisk_limits_set(&limits, assignment, &error));
    }
    assert_int_equal(count, sizeof limits / sizeof(uint64_t));
    uint64_t members[sizeof limits / sizeof(uint64_t)];
    memcpy(members, &limits, sizeof members);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(members[i], LARGE + i);

    const char *bad[] = {"pixels", "pixels=", "pixels=-1", "pixels=0", "pixels=1x", "pixels=99999999999999999999"};
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_false(glisk_limits_set(&limits, bad[i], &error));
    assert_false(glisk_limits_set(&limits, "Pixel=4", &error));
    expect_error(&error, GLISK_ERROR_INVALID, "", "did you mean \"pixels\"");
}

static void arena_gives_separate_zeroed_memory(void **state)
{
    (void)state;
    arena memory = {0};
    for (size_t size = 1; size < 100000; size = size * 3 / 2 + 1) {
        unsigned char *bytes = arena_allocate(&memory, size, 1);
        assert_int_equal((uintptr_t)bytes % _Alignof(max_align_t), 0);
        assert_int_equal(bytes[0] | bytes[size - 1], 0);
        memset(bytes, 0xff, size);
    }
    assert_null(arena_allocate(&memory, SIZE_MAX / 2, 4));
    arena_free(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_stay_utf8),
        cmocka_unit_test(limits_are_set_by_name),
        cmocka_unit_test(arena_gives_separate_zeroed_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
