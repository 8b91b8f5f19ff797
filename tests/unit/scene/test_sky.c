#include "scene_fixtures.h"

#include <stdlib.h>

#include "scene/sky/cube.h"

static const double DEGREE = M_PI / 180;

static hdr_image plain_map(int width, int height, float level)
{
    size_t count = 3 * (size_t)width * (size_t)height;
    hdr_image map = {width, height, malloc(count * sizeof(float))};
    for (size_t i = 0; i < count; i++)
        map.rgb[i] = level;
    return map;
}

static dvec3 map_direction(const hdr_image *map, int texel)
{
    int row = texel / map->width;
    double around = 2 * M_PI * ((texel % map->width + 0.5) / map->width - 0.5), down = M_PI * (row + 0.5) / map->height;
    return (dvec3){{cos(around) * sin(down), cos(down), sin(around) * sin(down)}};
}

static double map_solid_angle(const hdr_image *map, int texel)
{
    int row = texel / map->width;
    return 2 * M_PI / map->width * (cos(M_PI * row / map->height) - cos(M_PI * (row + 1) / map->height));
}

static void paint_texel(hdr_image *map, int texel, float level)
{
    for (int c = 0; c < 3; c++)
        map->rgb[3 * texel + c] = level;
}

static void paint_disc(hdr_image *map, dvec3 centre, double degrees, float level)
{
    for (int i = 0; i < map->width * map->height; i++) {
        if (dvec3_dot(map_direction(map, i), centre) > cos(degrees * DEGREE))
            paint_texel(map, i, level);
    }
}

static double map_energy(const hdr_image *map)
{
    double energy = 0;
    for (int i = 0; i < map->width * map->height; i++)
        energy += map->rgb[3 * (size_t)i] * map_solid_angle(map, i);
    return energy;
}

/* A texel's solid angle is its area times the cube of the cosine to its face's normal; summed over a finer grid. */
static double cube_energy(const sky_cube *cube)
{
    int fine = cube->size > 64 ? cube->size : 64, step = fine / cube->size;
    double energy = 0;
    for (int row = 0; row < 6 * fine; row++) {
        for (int x = 0; x < fine; x++) {
            double s = (2.0 * x + 1) / fine - 1, t = (2.0 * (row % fine) + 1) / fine - 1, square = 1 + s * s + t * t;
            size_t texel = (size_t)(row / step) * (size_t)cube->size + (size_t)(x / step);
            energy += cube->rgb[3 * texel] * 4.0 / fine / fine / (square * sqrt(square));
        }
    }
    return energy;
}

static sky sky_of(const hdr_image *map)
{
    glisk_error error;
    sky prepared;
    assert_true(sky_prepare(map, &prepared, &error));
    return prepared;
}

static void assert_constant(const sky_cube *cube, double level)
{
    for (size_t i = 0; i < 3 * sky_cube_texels(cube->size); i++)
        assert_near(cube->rgb[i], level, 1e-6 * level);
}

static void assert_energy_kept(const hdr_image *map, const sky *prepared)
{
    double suns = 0, total = map_energy(map);
    for (size_t i = 0; i < prepared->sun_count; i++)
        suns += prepared->suns[i].intensity.x;
    for (int i = 0; i < prepared->level_count; i++)
        assert_near(cube_energy(&prepared->levels[i]) + suns, total, 3e-4 * total);
}

static void a_constant_map_stays_constant_at_any_size(void **state)
{
    (void)state;
    const int sizes[][3] = {{1, 1, 1}, {2, 1, 1}, {1, 9, 4}, {37, 5, 8}, {256, 128, 64}, {4000, 2, 256}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        float level = i == 3 ? 0 : 0.5f;
        hdr_image map = plain_map(sizes[i][0], sizes[i][1], level);
        sky prepared = sky_of(&map);
        assert_int_equal(prepared.sun_count, 0);
        assert_int_equal(prepared.levels[0].size, sizes[i][2]);
        assert_int_equal(1 << (prepared.level_count - 1), sizes[i][2]);
        for (int j = 0; j < prepared.level_count; j++)
            assert_constant(&prepared.levels[j], level);
        assert_constant(&prepared.irradiance, level);
        sky_release(&prepared);
        free(map.rgb);
    }
}

/* A radiance of 1 + d has an irradiance over pi of 1 + 2 d / 3. */
static void cubes_follow_opengl_and_the_cosine_law(void **state)
{
    (void)state;
    static const double first_corners[6][3] = {{1, 1, 1},   {-1, 1, -1}, {-1, 1, -1},
                                               {-1, -1, 1}, {-1, 1, 1},  {1, 1, -1}};
    hdr_image map = plain_map(256, 128, 0);
    for (int i = 0; i < 3 * 256 * 128; i++)
        map.rgb[i] = (float)(1 + map_direction(&map, i / 3).raw[i % 3]);
    sky prepared = sky_of(&map);
    for (size_t i = 0; i < 18; i++)
        assert_near(prepared.levels[0].rgb[i / 3 * 64 * 64 * 3 + i % 3], 1 + first_corners[i / 3][i % 3] / sqrt(3),
                    0.03);
    for (size_t i = 0; i < 3 * sky_cube_texels(64); i++)
        assert_near(prepared.levels[0].rgb[i], 1 + sky_cube_direction(64, i / 3).raw[i % 3], 0.01);
    for (size_t i = 0; i < 3 * sky_cube_texels(SKY_IRRADIANCE_SIZE); i++)
        assert_near(prepared.irradiance.rgb[i], 1 + sky_cube_direction(SKY_IRRADIANCE_SIZE, i / 3).raw[i % 3] * 2 / 3,
                    0.003);
    sky_release(&prepared);
    free(map.rgb);
}

static void resampling_keeps_a_lone_texel_anywhere(void **state)
{
    (void)state;
    for (int row = 0; row < 64; row += 3) {
        hdr_image map = plain_map(128, 64, 0);
        paint_texel(&map, row * 128 + row * 37 % 128, 1e6f);
        sky_cube cube;
        assert_true(sky_cube_resample(&map, 32, &cube));
        assert_near(cube_energy(&cube) / map_energy(&map), 1, 5e-4);
        free(cube.rgb);
        free(map.rgb);
    }
}

static void one_hot_texel_becomes_its_analytic_light(void **state)
{
    (void)state;
    const int texels[] = {7, 40 * 256, 64 * 256 + 100, 128 * 256 - 1}; /* both poles, the seam and the equator */
    for (int i = 0; i < 4; i++) {
        hdr_image map = plain_map(256, 128, 0.01f);
        paint_texel(&map, texels[i], 1e6f);
        sky prepared = sky_of(&map);
        dvec3 way = map_direction(&map, texels[i]);
        assert_int_equal(prepared.sun_count, 1);
        assert_true(prepared.suns->shadows);
        assert_vector(prepared.suns->direction, -way.x, -way.y, -way.z, 1e-6);
        assert_near(prepared.suns->intensity.y / map_solid_angle(&map, texels[i]), 1e6, 1);
        assert_constant(&prepared.levels[0], 0.01);
        assert_constant(&prepared.irradiance, 0.01);
        sky_release(&prepared);
        free(map.rgb);
    }
}

static void a_small_disc_becomes_a_sun_of_its_size(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++) {
        hdr_image map = plain_map(512, 256, 1);
        dvec3 way = dvec3_from_angles(-90, 30 * i);
        double degrees = 2 + i * 0.9;
        paint_disc(&map, way, degrees, 1000);
        sky prepared = sky_of(&map);
        assert_int_equal(prepared.sun_count, 1);
        assert_vector(prepared.suns->direction, -way.x, -way.y, -way.z, 0.003);
        assert_near(prepared.suns->angular_radius / DEGREE, degrees, 0.25);
        assert_constant(&prepared.levels[0], 1);
        assert_energy_kept(&map, &prepared);
        sky_release(&prepared);
        free(map.rgb);
    }
}

static void large_and_weak_sources_stay_in_the_map(void **state)
{
    (void)state;
    hdr_image map = plain_map(256, 128, 0.1f);
    paint_disc(&map, dvec3_from_angles(20, 40), 9, 100);
    paint_texel(&map, 100 * 256, 200);
    sky prepared = sky_of(&map);
    assert_int_equal(prepared.sun_count, 0);
    assert_energy_kept(&map, &prepared);
    sky_release(&prepared);
    free(map.rgb);
}

static void the_four_strongest_suns_are_taken(void **state)
{
    (void)state;
    hdr_image map = plain_map(256, 128, 0.1f);
    for (int i = 1; i <= 6; i++)
        paint_texel(&map, 50 * 256 + 40 * i, 1e4f * (float)i);
    sky prepared = sky_of(&map);
    assert_int_equal(prepared.sun_count, 4);
    for (int i = 0; i < 4; i++)
        assert_near(prepared.suns[i].intensity.x / map_solid_angle(&map, 50 * 256), 1e4 * (6 - i), 1);
    assert_energy_kept(&map, &prepared);
    sky_release(&prepared);
    free(map.rgb);
}

static void the_studio_is_grey_and_lights_white_without_clipping(void **state)
{
    (void)state;
    glisk_error error;
    hdr_image map;
    assert_true(sky_studio(&map, &error));
    sky prepared = sky_of(&map);
    assert_int_equal(prepared.sun_count, 0);
    float brightest = 0;
    for (size_t i = 0; i < sky_cube_texels(SKY_IRRADIANCE_SIZE); i++) {
        const float *rgb = prepared.irradiance.rgb + 3 * i;
        assert_true(rgb[0] == rgb[1] && rgb[1] == rgb[2] && rgb[0] > 0.1f);
        brightest = fmaxf(brightest, rgb[0]);
    }
    assert_near(brightest, 0.9, 0.1);
    sky_release(&prepared);
    free(map.rgb);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_constant_map_stays_constant_at_any_size),
        cmocka_unit_test(cubes_follow_opengl_and_the_cosine_law),
        cmocka_unit_test(resampling_keeps_a_lone_texel_anywhere),
        cmocka_unit_test(one_hot_texel_becomes_its_analytic_light),
        cmocka_unit_test(a_small_disc_becomes_a_sun_of_its_size),
        cmocka_unit_test(large_and_weak_sources_stay_in_the_map),
        cmocka_unit_test(the_four_strongest_suns_are_taken),
        cmocka_unit_test(the_studio_is_grey_and_lights_white_without_clipping),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
