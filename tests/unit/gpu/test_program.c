/* Programs and their macros. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>

#include "gpu/program.h"

/* The last macro breaks the shader, so that a list which was cut would compile. */
static void a_long_list_of_macros_arrives_whole(void **state)
{
    (void)state;
    char macros[2048] = "";
    for (int i = 0, used = 0; i < 100; i++)
        used += snprintf(macros + used, sizeof macros - (size_t)used, "UNUSED_%d,", i);
    gpu g;
    glisk_error error;
    assert_true(gpu_open(&g, 0, &error));
    program_use(&g, "brdf_table", macros, NULL);
    assert_true(gpu_ok(&g));
    program_use(&g, "brdf_table", macros, "main broken", NULL);
    assert_false(gpu_ok(&g));
    gpu_close(&g);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_long_list_of_macros_arrives_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
