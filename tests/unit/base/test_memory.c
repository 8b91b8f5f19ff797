#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/overrun.h"

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static uint64_t limit_for(const char *membership)
{
    write_file("self", membership);
    return memory_cgroup_limit("self", ".");
}

static void the_tightest_cgroup_counts(void **state)
{
    (void)state;
    char folder[] = "/tmp/glisk-test-XXXXXX";
    assert_true(mkdtemp(folder) && chdir(folder) == 0);
    assert_true(mkdir("pod", 0700) == 0 && mkdir("pod/box", 0700) == 0 && mkdir("memory", 0700) == 0);
    write_file("pod/box/memory.max", "max\n");
    assert_int_equal(limit_for("0::/pod/box\n"), UINT64_MAX);
    write_file("pod/memory.max", "3000\n");
    assert_int_equal(limit_for("0::/pod/box\n"), 3000);
    write_file("memory.max", "2000\n");
    assert_int_equal(limit_for("0::/\n"), 2000);
    write_file("memory/memory.limit_in_bytes", "1000\n");
    assert_int_equal(limit_for("5:cpu,cpuacct:/docker/1\n4:memory:/docker/1\n"), 1000);
    const char *made[] = {"pod/box/memory.max",           "pod/box", "pod/memory.max", "pod", "memory.max",
                          "memory/memory.limit_in_bytes", "memory",  "self",           folder};
    for (size_t i = 0; i < sizeof made / sizeof *made; i++)
        assert_int_equal(remove(made[i]), 0);
}

static void exit_with_code(const glisk_error *why)
{
    _exit((int)why->code);
}

static void spin(double ms)
{
    for (double until = clock_ms() + ms; clock_ms() < until;)
        continue;
}

static void only_a_call_that_overruns_is_ended(void **state)
{
    (void)state;
    pid_t child = fork();
    if (child == 0) {
        overrun_set_handler(exit_with_code);
        overrun_begin(0.02, &(glisk_error){.code = GLISK_ERROR_SYNTAX});
        overrun_end();
        spin(100);
        overrun_begin(0.02, &(glisk_error){.code = GLISK_ERROR_INVALID});
        spin(60000);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(WEXITSTATUS(status), GLISK_ERROR_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_cgroup_counts),
        cmocka_unit_test(only_a_call_that_overruns_is_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
