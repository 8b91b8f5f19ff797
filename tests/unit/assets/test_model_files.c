/* Side files and zips. */
#include <zip.h>

#include "assets/store/archive.h"
#include "model_fixtures.h"

#define BESIDE(uri)                                                                                                    \
    "'buffers': [{'uri': '" uri "', 'byteLength': 36}], 'bufferViews': [{'buffer': 0, 'byteLength': 36}],"             \
    "'accessors': [{'bufferView': 0, 'type': 'VEC3', 'componentType': 5126, 'count': 3}], " DRAWN(POSITIONS)

static const float triangle[] = {TRIANGLE};

static void add_entry(zip_t *zip, const char *name, const char *members)
{
    const char *suffix = strrchr(name, '.');
    bool is_model = suffix && strcasecmp(suffix, ".gltf") == 0;
    blob json = is_model ? gltf_of(members) : (blob){0};
    zip_source_t *content = is_model ? zip_source_buffer(zip, json.bytes, json.size, 1)
                                     : zip_source_buffer(zip, triangle, sizeof triangle, 0);
    assert_true(zip_file_add(zip, name, content, ZIP_FL_ENC_UTF_8) >= 0);
}

/* Each .gltf among the names, which end with NULL, has these members. Every other file is the triangle. */
static blob zip_of(const char *members, const char *const *names)
{
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *zip = zip_open_from_source(memory, ZIP_TRUNCATE, NULL);
    zip_source_keep(memory);
    for (; *names; names++)
        add_entry(zip, *names, members);
    assert_true(zip_close(zip) == 0 && zip_source_open(memory) == 0);
    blob out = {.bytes = malloc(1 << 16)};
    out.size = (size_t)zip_source_read(memory, out.bytes, 1 << 16);
    zip_source_close(memory);
    zip_source_free(memory);
    return out;
}

#define ZIP(uri, ...) zip_of(BESIDE(uri), (const char *[]){__VA_ARGS__, NULL})

static void reads_zips_as_people_make_them(void **state)
{
    (void)state;
    blob zips[] = {
        ZIP("a.bin", "a.gltf", "a.bin"),
        ZIP("caf%C3%A9%20100%.bin", "Pack/Chair.GLTF", "Pack/café 100%.bin", "__MACOSX/Pack/b.gltf",
            "Pack/._Chair.gltf"),
        ZIP("..\\\\data\\\\A.BIN", "pack\\model\\a.gltf", "pack\\data\\a.bin"),
        ZIP("./a.bin", "./a.gltf", "A.bin", "a.bin"),
    };
    for (size_t i = 0; i < COUNT(zips); i++) {
        model *read = must_read(zips[i]);
        assert_xyz(area_of(first_primitive(read), 0).raw, 0, 0, 0.5);
        model_destroy(&read);
    }
}

static void names_what_is_wrong_with_a_zip(void **state)
{
    (void)state;
    assert_unreadable(ZIP("a.bin", "a.bin"), GLISK_ERROR_INVALID, "no .gltf, .glb, .obj, .ply or .stl");
    assert_unreadable(ZIP("a.bin", "a.gltf", "low/b.glb"), GLISK_ERROR_INVALID, "\"a.gltf\", \"low/b.glb\"");
    assert_unreadable(ZIP("a.bin", "in/a.gltf"), GLISK_ERROR_INVALID, "\"in/a.bin\" is not in the zip");
    assert_unreadable(ZIP("a.bin", "a.gltf", "A.bin", "a.BIN"), GLISK_ERROR_INVALID, "could be \"A.bin\" or \"a.BIN\"");
    assert_unreadable(ZIP("../../a.bin", "in/a.gltf", "a.bin"), GLISK_ERROR_INVALID, "leads outside the zip");
    assert_unreadable(ZIP("a.bin", "a.gltf", "../a.bin"), GLISK_ERROR_INVALID, "\"../a.bin\" lies outside");
    assert_unreadable(ZIP("a.bin", "a.gltf", "/a.bin"), GLISK_ERROR_INVALID, "\"/a.bin\" lies outside");
}

static void a_zip_inflates_no_further_than_the_limit(void **state)
{
    (void)state;
    blob file = ZIP("", "a.bin", "b.bin");
    glisk_limits limits = glisk_limits_default();
    limits.asset_bytes = 2 * sizeof triangle - 1;
    glisk_error error;
    archive *zip = archive_open(file.bytes, file.size, &limits, &error);
    size_t count;
    const archive_entry *entries = archive_entries(zip, &count);
    uint8_t *first = archive_read(zip, &entries[0], &error);
    assert_memory_equal(first, triangle, sizeof triangle);
    assert_null(archive_read(zip, &entries[1], &error));
    assert_true(error.code == GLISK_ERROR_TOO_LARGE && strstr(error.detail, "b.bin") &&
                strstr(error.detail, "asset_bytes"));
    free(first);
    archive_close(&zip);
    free(file.bytes);
}

/* Checksums cover the content, so what still reads must be right. */
static void a_damaged_zip_is_refused_or_right(void **state)
{
    (void)state;
    blob file = ZIP("a.bin", "a.gltf", "a.bin");
    glisk_error error;
    for (size_t at = 0; at < file.size; at++) {
        assert_null(try_read(file.bytes, at, &error));
        file.bytes[at] ^= 0x55;
        model *read = try_read(file.bytes, file.size, &error);
        file.bytes[at] ^= 0x55;
        if (read)
            assert_xyz(area_of(first_primitive(read), 0).raw, 0, 0, 0.5);
        else
            assert_true(error.code == GLISK_ERROR_INVALID || error.code == GLISK_ERROR_TOO_LARGE);
        model_destroy(&read);
    }
    free(file.bytes);
}

typedef struct {
    char paths[200];
} visits;

static bool note_path(void *context, const char *path, glisk_error *error)
{
    (void)error;
    APPEND(((visits *)context)->paths, "%s;", path);
    return true;
}

static bool serve_triangle(void *context, const char *path, uint8_t **bytes, size_t *size, glisk_error *error)
{
    *size = sizeof triangle;
    *bytes = memcpy(malloc(*size), triangle, *size);
    return note_path(context, path, error);
}

/* The paths that reading asks for; those that listing gives go to `listed`. */
static visits read_beside(const char *members, bool readable, visits *listed)
{
    blob json = gltf_of(members);
    glisk_limits limits = glisk_limits_default();
    visits asked = {""};
    model_file file = {json.bytes, json.size, "it.gltf", NULL, &limits, serve_triangle, &asked, false};
    glisk_error error;
    model *read = model_read(&file, &error);
    assert_int_equal(read != NULL, readable);
    assert_int_equal(model_list_side_files(&file, note_path, listed, &error), readable);
    model_destroy(&read);
    free(json.bytes);
    return asked;
}

static void side_files_are_decoded_listed_and_read_once(void **state)
{
    (void)state;
    visits listed = {""};
    visits asked = read_beside(
        BESIDE("../my%20data.bin") ", 'textures': [{'source': 0}],"
                                   "'images': [{'uri': './../my data.bin'}, {'uri': 'data:,'}, {'uri': 'b.png'}],"
                                   "'materials': [{'normalTexture': {'index': 0}}]",
        true, &listed);
    assert_string_equal(asked.paths, "../my data.bin;");
    assert_string_equal(listed.paths, "../my data.bin;../my data.bin;b.png;");
    assert_unreadable(gltf_of(BESIDE("a.bin")), GLISK_ERROR_INVALID, "needs the file \"a.bin\"");
}

static void urls_and_absolute_paths_never_reach_the_caller(void **state)
{
    (void)state;
    static const char *const uris[] = {"http://example.invalid/a.bin",
                                       "file:///a.bin",
                                       "/a.bin",
                                       "%2Fa.bin",
                                       ".//a.bin",
                                       "\\\\\\\\share\\\\a.bin",
                                       "C:\\\\a.bin",
                                       "sha256%3Aab",
                                       "a%00.bin",
                                       "a%0A.bin",
                                       ""};
    for (size_t i = 0; i < COUNT(uris); i++) {
        char members[500] = "";
        APPEND(members, BESIDE("%s"), uris[i]);
        visits listed = {""};
        assert_string_equal(read_beside(members, false, &listed).paths, "");
        assert_string_equal(listed.paths, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_zips_as_people_make_them),
        cmocka_unit_test(names_what_is_wrong_with_a_zip),
        cmocka_unit_test(a_zip_inflates_no_further_than_the_limit),
        cmocka_unit_test(a_damaged_zip_is_refused_or_right),
        cmocka_unit_test(side_files_are_decoded_listed_and_read_once),
        cmocka_unit_test(urls_and_absolute_paths_never_reach_the_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
