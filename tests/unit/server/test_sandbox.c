/* Each case runs in a child, against sockets, files and processes of the test's own. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workers/sandbox.h"

/* The child's exit status is the line that failed. */
#define EXPECT(condition) ((condition) ? (void)0 : _exit(__LINE__))
#define REFUSED(call) EXPECT((call) == -1 && errno == EPERM)

static struct sockaddr_in address;
static int gate[2];

static void run_in_child(void (*steps)(void))
{
    pid_t child = fork();
    if (child == 0) {
        steps();
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), 0);
}

static void *open_socket_later(void *unused)
{
    char byte;
    EXPECT(read(gate[0], &byte, 1) == 1);
    REFUSED(socket(AF_INET, SOCK_STREAM, 0));
    return unused;
}

static void try_network(void)
{
    glisk_error error;
    pthread_t earlier, later;
    int control = socket(AF_INET, SOCK_STREAM, 0), spare = socket(AF_INET, SOCK_STREAM, 0), pair[2];
    EXPECT(connect(control, (struct sockaddr *)&address, sizeof address) == 0);
    EXPECT(pipe(gate) == 0 && pthread_create(&earlier, NULL, open_socket_later, NULL) == 0);
    EXPECT(sandbox_filter_calls(&error));
    REFUSED(connect(spare, (struct sockaddr *)&address, sizeof address));
    REFUSED(socket(AF_UNIX, SOCK_DGRAM, 0));
    REFUSED(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair));
    EXPECT(pthread_create(&later, NULL, open_socket_later, NULL) == 0 && write(gate[1], "go", 2) == 2);
    EXPECT(pthread_join(earlier, NULL) == 0 && pthread_join(later, NULL) == 0);
}

static void no_thread_reaches_the_network(void **state)
{
    (void)state;
    address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(listener, 4), 0);
    assert_int_equal(getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}), 0);
    run_in_child(try_network);
    close(listener);
}

static void try_processes(void)
{
    glisk_error error;
    EXPECT(kill(getppid(), 0) == 0 && sandbox_filter_calls(&error));
    REFUSED(fork());
    REFUSED(execl("/bin/false", "false", (char *)NULL));
    REFUSED(kill(getppid(), 0));
    REFUSED(tgkill(getppid(), getppid(), 0));
    REFUSED(fcntl(STDERR_FILENO, F_SETOWN, getppid()));
    REFUSED(ptrace(PTRACE_PEEKDATA, getppid(), NULL, NULL));
    REFUSED(unshare(0));
    REFUSED(syscall(SYS_io_uring_setup, 0, NULL));
    REFUSED(syscall(SYS_seccomp, -1, 0, NULL));
    REFUSED(syscall(SYS_bpf, -1, NULL, 0));
    REFUSED(syscall(SYS_mount, NULL, NULL, NULL, 0, NULL));
    EXPECT(tgkill(getpid(), gettid(), 0) == 0);
}

static void no_process_is_started_or_touched(void **state)
{
    (void)state;
    run_in_child(try_processes);
}

static void try_files(void)
{
    glisk_error error;
    EXPECT(sandbox_drop_privileges(&error));
    EXPECT(!sandbox_hide_file("token", (const char *[]){".", NULL}, &error));
    EXPECT(sandbox_hide_file("token", (const char *[]){"store", NULL}, &error));
    EXPECT(open("token", O_RDONLY) == -1 && errno == EACCES);
    EXPECT(open("token", O_WRONLY) == -1 && link("token", "store/token") == -1 && rename("token", "store/token") == -1);
    char parent[64];
    (void)snprintf(parent, sizeof parent, "/proc/%d/mem", getppid());
    EXPECT(open(parent, O_RDONLY) == -1);
    EXPECT(mkdir("store/in", 0700) == 0 && creat("store/in/new", 0600) >= 0 &&
           rename("store/in/new", "store/new") == 0);
    EXPECT(open("store/new", O_RDONLY) >= 0 && unlink("store/new") == 0 && rmdir("store/in") == 0);
}

static void the_token_file_alone_is_hidden(void **state)
{
    (void)state;
    enum { ASK_FOR_VERSION = 1 };
    if (syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_FOR_VERSION) < 2)
        skip();
    char folder[] = "/tmp/glisk-test-XXXXXX";
    assert_true(mkdtemp(folder) && chdir(folder) == 0 && mkdir("store", 0700) == 0 && close(creat("token", 0600)) == 0);
    run_in_child(try_files);
    assert_true(unlink("token") == 0 && rmdir("store") == 0 && chdir("/") == 0 && rmdir(folder) == 0);
}

static void try_environments(void)
{
    glisk_error error;
    char parent[64];
    (void)snprintf(parent, sizeof parent, "/proc/%d/environ", getppid());
    EXPECT(close(open(parent, O_RDONLY)) == 0);
    EXPECT(sandbox_drop_privileges(&error) && sandbox_hide_processes(&error));
    EXPECT(open(parent, O_RDONLY) == -1 && errno == EACCES);
    EXPECT(open("/proc/self/environ", O_RDONLY) >= 0);
}

static void no_other_environment_is_read(void **state)
{
    (void)state;
    enum { ASK_FOR_VERSION = 1 };
    if (syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_FOR_VERSION) < 2)
        skip();
    run_in_child(try_environments);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_thread_reaches_the_network),
        cmocka_unit_test(no_process_is_started_or_touched),
        cmocka_unit_test(the_token_file_alone_is_hidden),
        cmocka_unit_test(no_other_environment_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
