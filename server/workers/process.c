#include "workers/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"

enum { STALLED_SECONDS = 5, STUCK_SECONDS = 10, SEND_BUFFER_BYTES = 2 << 20 };

/* The child keeps the daemon's signal mask, which blocks SIGINT and SIGTERM. So when Ctrl-C or a service manager
 * signals every process at once, the worker still finishes what the daemon accepted. */
static int spawn(pid_t *pid, int channel)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, CHANNEL_WORKER_FD);
    /* Standard input may be where the token came from. */
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, CHANNEL_WORKER_FD + 1);
    char *arguments[] = {"glisk", "worker", NULL};
    /* This names the running program even after an upgrade has replaced its file. */
    int failure = posix_spawn(pid, "/proc/self/exe", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

bool process_start(process *worker, const worker_setup *setup, glisk_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return glisk_error_set(error, GLISK_ERROR_IO, NULL, "cannot make a socket: %s", strerror(errno));
    struct timeval timeout = {.tv_sec = STUCK_SECONDS};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    /* With the default, the worker would wait for the daemon several times in each picture. The kernel may grant less.
     */
    setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    int failure = spawn(&worker->pid, ends[1]);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return glisk_error_set(error, GLISK_ERROR_IO, NULL, "cannot start a process: %s", strerror(failure));
    }
    worker->channel = ends[0];
    worker->silent_seconds = 0;
    worker->still_seconds = 0;
    worker->overdue = false;
    worker->cpu_ms = 0;
    worker->refused = (refusals){.mode = setup->sandbox, .listener = -1};
    /* If this fails the worker is dead already, which the first wait reports. */
    channel_send(worker->channel, MESSAGE_SETUP, setup, sizeof *setup);
    return true;
}

static bool used_cpu(process *worker)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(worker->pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return false;
    double before = worker->cpu_ms;
    worker->cpu_ms = (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
    return worker->cpu_ms - before > 1;
}

/* Seconds are counted, not read from a clock, so that a daemon that was itself suspended blames no worker. */
static bool survives_silent_second(process *worker, int patience)
{
    if (++worker->silent_seconds >= patience / 4)
        worker->overdue = true;
    worker->still_seconds = used_cpu(worker) ? 0 : worker->still_seconds + 1;
    return worker->still_seconds < STUCK_SECONDS && worker->silent_seconds < patience;
}

static void answer_filter(process *worker, short events)
{
    if (events & POLLIN)
        refusals_answer(&worker->refused, worker->pid);
    else if (events)
        refusals_end(&worker->refused);
}

process_event process_wait(process *worker, int wake, int stop, int patience, message *head)
{
    worker->silent_seconds = 0;
    for (double second_ends = clock_ms() + 1000;;) {
        struct pollfd fds[] = {
            {worker->channel, POLLIN, 0}, {stop, POLLIN, 0}, {wake, POLLIN, 0}, {worker->refused.listener, POLLIN, 0}};
        poll(fds, 4, (int)ceil(fmax(second_ends - clock_ms(), 0)));
        answer_filter(worker, fds[3].revents);
        if (fds[0].revents) {
            if (!channel_read(worker->channel, head, sizeof *head))
                return PROCESS_LOST;
            worker->silent_seconds = 0;
            worker->still_seconds = 0;
            worker->overdue = false;
            second_ends = clock_ms() + 1000;
            if (head->type != MESSAGE_HEARTBEAT)
                return PROCESS_SPOKE;
        } else if (fds[1].revents) {
            return PROCESS_STOP;
        } else if (fds[2].revents) {
            return PROCESS_WOKEN;
        } else if (clock_ms() >= second_ends) {
            if (!survives_silent_second(worker, patience))
                return PROCESS_LOST;
            second_ends = clock_ms() + 1000;
        }
    }
}

bool process_stalled(const process *worker)
{
    return worker->still_seconds >= STALLED_SECONDS || worker->overdue;
}

void process_dismiss(process *worker)
{
    shutdown(worker->channel, SHUT_WR);
    message head;
    while (process_wait(worker, -1, -1, STUCK_SECONDS, &head) == PROCESS_SPOKE)
        continue;
}

void process_end(process *worker, char *how, size_t size)
{
    int status = 0;
    kill(worker->pid, SIGKILL);
    waitpid(worker->pid, &status, 0);
    close(worker->channel);
    if (process_stalled(worker) || worker->silent_seconds >= STUCK_SECONDS)
        snprintf(how, size, "stopped answering");
    else if (WIFSIGNALED(status))
        snprintf(how, size, "died of signal %d", WTERMSIG(status));
    else
        snprintf(how, size, "exited with status %d", WEXITSTATUS(status));
}
