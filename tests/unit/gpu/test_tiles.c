/* A pass visits the tiles of its list, and no others. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "base/random.h"
#include "gpu/tiles.h"

static gpu device;

/* The pass marks every tile in which it sees an instance, and each pixel shows one. The caller frees the marks. */
static uint32_t *visit(gpu *g, const tile_list *tiles)
{
    texture visibility = texture_create(g, GL_RG32UI, tiles->width, tiles->height);
    glClearTexImage(visibility.id, 0, GL_RG_INTEGER, GL_UNSIGNED_INT, (const GLuint[]){1, 1});
    program_use(g, "reactivate", "FIRST", NULL);
    uniform_texture(g, "visibility", visibility);
    return texture_read(g, tiles_dispatch_marking(g, tiles), GL_UNSIGNED_BYTE);
}

static void check_grid(gpu *g, int width, int height, double share, bool half_rate)
{
    texture marks = tile_texture_create(g, GL_RGBA8, width, height);
    size_t total = (size_t)marks.width * marks.height;
    uint32_t *marked = calloc(total, sizeof *marked);
    uint64_t rng = 1;
    int count = 0;
    for (size_t i = 0; i < total; i++) {
        marked[i] = random_unit(&rng) < share ? UINT32_MAX : 0;
        count += marked[i] != 0;
    }
    glTextureSubImage2D(marks.id, 0, 0, 0, marks.width, marks.height, GL_RGBA, GL_UNSIGNED_BYTE, marked);
    tile_list tiles = share < 1 ? tiles_marked(g, width, height, marks) : tiles_all(g, width, height);
    tiles.half_rate = half_rate;
    uint32_t *visited = visit(g, &tiles);
    assert_true(gpu_ok(g));
    assert_memory_equal(visited, marked, total * sizeof *marked);
    assert_int_equal(tiles_count(g, &tiles), count);
    assert_int_equal(tiles_empty(g, &tiles), count == 0);
    free(visited);
    free(marked);
    textures_release(g, NULL);
}

/* Each list takes the table of the one before, with its stale tiles. A GPU lists with a larger work group. */
static void lists_of_any_length_on_any_device(void **state)
{
    (void)state;
    const int sizes[][2] = {{1, 1}, {70, 37}, {650, 367}};
    const double shares[] = {1, 0.5, 0.01, 0};
    for (int i = 0; i < 48; i++) {
        device.device.software = i < 24;
        check_grid(&device, sizes[i / 8 % 3][0], sizes[i / 8 % 3][1], shares[i / 2 % 4], i % 2);
    }
}

static void a_list_too_long_for_one_row_of_work_groups(void **state)
{
    (void)state;
    check_grid(&device, 4096, 2304, 0.99, false);
    check_grid(&device, 4096, 2304, 1, true);
}

int main(void)
{
    glisk_error error;
    if (!gpu_open(&device, 0, &error))
        return 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(lists_of_any_length_on_any_device),
                                       cmocka_unit_test(a_list_too_long_for_one_row_of_work_groups)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    gpu_close(&device);
    return failed;
}
