#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "assets/store/source.h"
#include "glisk/store.h"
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
    asset_source *source = asset_source_create(library, "data", trusted, &limits, error);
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
        {"sha256:00", "not an asset id"},
        {"sha256:../../../lib-outside", "not an asset id"},
        {"data:image/png;base64", "comma"},
        {"data:;base64,aW5z*WRl", "base64"},
        {"data:;base64,aW5za", "base64"},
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
    asset_source *source = asset_source_create("lib", NULL, false, &limits, &error);
    for (char text[] = "a"; text[0] <= 'z'; text[0]++) {
        write_file("lib/changing", text);
        assert_int_equal(utimensat(AT_FDCWD, "lib/changing", (struct timespec[2]){{1000, 0}, {1000, 0}}, 0), 0);
        digest found, expected = digest_of(text, 1);
        assert_true(asset_source_identify(source, &(asset_ref){"changing", ""}, &found, &error));
        assert_true(digest_equal(&found, &expected));
    }
    asset_source_destroy(&source);
}

static void reads_data_uris(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"data:,in%20side", "in side"}, {"DATA:image/png;BASE64,aW5zaWRl", "inside"},
        {"data:;base64,aW4=", "in"},    {"data:;base64,aQ", "i"},
        {"data:;base64,aW4%3D", "in"},  {"data:,", ""},
    };
    glisk_error error;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_true(reads(NULL, false, cases[i][0], cases[i][1], &error));
    assert_false(reads(NULL, false, "data:,more than sixteen bytes", "", &error));
    expect_error(&error, GLISK_ERROR_TOO_LARGE, "/map", "asset_bytes");
}

static void reads_the_store_and_notices_damage(void **state)
{
    (void)state;
    /* The example in FIPS 180. */
    static const char ABC[] = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    glisk_limits limits = glisk_limits_default();
    glisk_error error;
    assert_false(reads(NULL, false, ABC, "", &error));
    expect_error(&error, GLISK_ERROR_MISSING, "/map", "upload");
    glisk_asset_id id;
    glisk_upload *upload = glisk_upload_begin("data", &limits, &error);
    assert_true(glisk_upload_add(upload, "abc", 3, &error) && glisk_upload_finish(upload, NULL, &id, &error));
    glisk_upload_destroy(&upload);
    assert_string_equal(id.text, ABC);
    assert_true(reads(NULL, false, ABC, "abc", &error));
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "data/store/sha256/%s", strchr(ABC, ':') + 1);
    write_file(path, "abd");
    assert_false(reads(NULL, false, ABC, "", &error));
    expect_error(&error, GLISK_ERROR_MISSING, "/map", "damaged");
}

static void resolves_beside_the_parent(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"a/b.gltf", "c.bin", "a/c.bin"},   {"b.gltf", "../c.bin", "../c.bin"},      {"a/b.gltf", "/c.bin", "/c.bin"},
        {"a/b.gltf", "data:,x", "data:,x"}, {"sha256:00", "sha256:11", "sha256:11"}, {"a/b", "ftp://c", "ftp://c"},
    };
    glisk_error error;
    for (size_t i = 0; i < COUNT(cases); i++) {
        char *resolved = asset_source_resolve(&(asset_ref){cases[i][0], "/map"}, cases[i][1], &error);
        assert_string_equal(resolved, cases[i][2]);
        free(resolved);
    }
    assert_null(asset_source_resolve(&(asset_ref){"sha256:00", "/map"}, "c.bin", &error));
    expect_error(&error, GLISK_ERROR_INVALID, "/map", "a zip or a GLB");
    assert_null(asset_source_resolve(&(asset_ref){"data:model/gltf+json,{}", "/map"}, "c.bin", &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_what_is_inside),
        cmocka_unit_test(refuses_the_rest),
        cmocka_unit_test(reads_data_uris),
        cmocka_unit_test(reads_the_store_and_notices_damage),
        cmocka_unit_test(resolves_beside_the_parent),
        cmocka_unit_test(trusted_paths_may_leave),
        cmocka_unit_test(notices_a_change_that_keeps_size_and_time),
    };
    return cmocka_run_group_tests(tests, make_library, remove_library);
}
