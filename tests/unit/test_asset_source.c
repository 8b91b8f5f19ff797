#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "assets/source.h"
#include "request_fixtures.h"

/* The tests run in this folder, which holds the library and a file outside it. */
static char top[PATH_MAX];

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static int link_absolute(const char *target, const char *name)
{
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", top, target);
    return symlink(path, name);
}

static int make_library(void **state)
{
    (void)state;
    char name[] = "/tmp/glisk-library-XXXXXX";
    if (!mkdtemp(name) || !realpath(name, top) || chdir(top) || mkdir("lib", 0700) || mkdir("lib/maps", 0700))
        return -1;
    write_file("lib-outside", "outside");
    write_file("lib/maps/Été 1.hdr", "inside");
    write_file("lib/twin.hdr", "inside");
    write_file("lib/TWIN.hdr", "other");
    write_file("lib/big", "more than sixteen bytes");
    return symlink("../twin.hdr", "lib/maps/near") || symlink("maps", "lib/folder") || symlink("..", "lib/up") ||
           symlink("../lib-outside", "lib/out") || symlink("loop", "lib/loop") || mkfifo("lib/pipe", 0600) ||
           link_absolute("lib/twin.hdr", "lib/maps/absolute") || link_absolute("lib-outside", "lib/absolute-out");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status;
    (void)type;
    (void)position;
    return remove(path);
}

static int remove_library(void **state)
{
    (void)state;
    return nftw(top, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* Returns whether the asset could be read, and checks its content if so. */
static bool reads(const char *library, bool trusted, const char *reference, const char *text, glisk_error *error)
{
    glisk_limits limits = glisk_limits_default();
    limits.asset_bytes = 16;
    asset_source *source = asset_source_create(library, trusted, &limits, error);
    assert_non_null(source);
    asset_bytes file;
    bool done = asset_source_read(source, &(asset_ref){reference, "/map"}, &file, error);
    if (done) {
        digest expected = digest_of(text, strlen(text));
        assert_int_equal(file.size, strlen(text));
        assert_memory_equal(file.bytes, text, file.size);
        assert_true(digest_equal(&file.content, &expected));
    }
    free(file.bytes);
    asset_source_destroy(&source);
    return done;
}

static void finds_what_is_inside(void **state)
{
    (void)state;
    const char *paths[] = {"maps/Été 1.hdr", "./MAPS//éTÉ 1.HDR", "maps/../twin.hdr", "maps/near", "folder/absolute"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        glisk_error error;
        if (!reads("lib", false, paths[i], "inside", &error))
            fail_msg("%s", error.detail);
    }
}

static void refuses_the_rest(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"../lib-outside", "out of the library"},
        {"maps/../../absent", "out of the library"},
        {"out", "out of the library"},
        {"up/lib-outside", "out of the library"},
        {"absolute-out", "out of the library"},
        {"/twin.hdr", "absolute"},
        {"loop", "cannot be opened"},
        {"pipe", "not a regular file"},
        {"maps", "folder"},
        {"Twin.hdr", "\"TWIN.hdr\""},
        {"Twin.hdr", "\"twin.hdr\""},
        {"sha256:00", "not supported"},
        {"data:,x", "not supported"},
        {"file://twin.hdr", "URL"},
    };
    glisk_error error;
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_false(reads("lib", false, cases[i][0], "", &error));
        expect_error(&error, GLISK_ERROR_INVALID, "/map", cases[i][1]);
        assert_null(strstr(error.detail, top));
    }
    assert_false(reads("lib", false, "big", "", &error));
    expect_error(&error, GLISK_ERROR_TOO_LARGE, "/map", "asset_bytes");
    assert_false(reads("lib", false, "maps/absent.hdr", "", &error));
    expect_error(&error, GLISK_ERROR_MISSING, "/map", "not found");
    assert_string_equal(error.missing, "maps/absent.hdr\n");
    assert_false(reads(NULL, false, "lib-outside", "", &error));
    expect_error(&error, GLISK_ERROR_MISSING, "/map", "no library");
}

static void trusted_paths_may_leave(void **state)
{
    (void)state;
    char absolute[2 * PATH_MAX];
    (void)snprintf(absolute, sizeof absolute, "%s/lib-outside", top);
    const char *paths[] = {"../lib-outside", "out", "absolute-out", absolute};
    glisk_error error;
    for (size_t i = 0; i < COUNT(paths); i++)
        assert_true(reads("lib", true, paths[i], "outside", &error));
    assert_true(reads(NULL, true, "lib-outside", "outside", &error));
}

static void notices_a_change_that_keeps_size_and_time(void **state)
{
    (void)state;
    glisk_limits limits = glisk_limits_default();
    glisk_error error;
    asset_source *source = asset_source_create("lib", false, &limits, &error);
    for (char text[] = "a"; text[0] <= 'z'; text[0]++) {
        write_file("lib/changing", text);
        assert_int_equal(utimensat(AT_FDCWD, "lib/changing", (struct timespec[2]){{1000, 0}, {1000, 0}}, 0), 0);
        digest found, expected = digest_of(text, 1);
        assert_true(asset_source_identify(source, &(asset_ref){"changing", ""}, &found, &error));
        assert_true(digest_equal(&found, &expected));
    }
    asset_source_destroy(&source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_what_is_inside),
        cmocka_unit_test(refuses_the_rest),
        cmocka_unit_test(trusted_paths_may_leave),
        cmocka_unit_test(notices_a_change_that_keeps_size_and_time),
    };
    return cmocka_run_group_tests(tests, make_library, remove_library);
}
