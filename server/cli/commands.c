#include "cli/commands.h"

#include <stdlib.h>
#include <string.h>

#include "common/log.h"

int status_of_usage(const char *command, const char *fault)
{
    log_line("%s; see `glisk %s --help`", fault, command);
    return STATUS_USAGE;
}

int status_of_error(const options *given, const glisk_error *error)
{
    bool about_input = error->code != GLISK_ERROR_IO && error->code != GLISK_ERROR_DEVICE;
    log_error(about_input ? given->operands.items[0] : NULL, error);
    return STATUS_FAILED;
}

int status_of_text(const options *given, char *text, const glisk_error *error)
{
    if (!text)
        return status_of_error(given, error);
    printf("%s%s", text, *text && text[strlen(text) - 1] == '\n' ? "" : "\n");
    free(text);
    return STATUS_DONE;
}

static sigset_t stop_signals;

sigset_t block_stop_signals(void)
{
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &stop_signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* if it were inherited as ignored, a dead worker's id could be reused before its kill */
    return stop_signals;
}

bool stop_signalled_within(long ms)
{
    return sigtimedwait(&stop_signals, NULL, &(struct timespec){.tv_nsec = ms * 1000000}) > 0;
}
