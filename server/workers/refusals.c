#include "workers/refusals.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/log.h"

static bool is_listed(const char *names, const char *name)
{
    for (size_t size; *names; names += size + strspn(names + size, ", ")) {
        size = strcspn(names, ",");
        if (size == strlen(name) && strncmp(names, name, size) == 0)
            return true;
    }
    return false;
}

static void note(refusals *calls, pid_t worker, const char *name)
{
    if (is_listed(calls->names, name))
        return;
    size_t used = strlen(calls->names);
    snprintf(calls->names + used, sizeof calls->names - used, "%s%s", used ? ", " : "", name);
    log_line(calls->mode == SANDBOX_LOG ? "worker %d made the system call %s, which --sandbox on refuses"
                                        : "worker %d was refused the system call %s by the sandbox",
             worker, name);
}

void refusals_answer(refusals *calls, pid_t worker)
{
    struct seccomp_notif call = {0};
    if (ioctl(calls->listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
        return; /* a signal has interrupted the call */
    char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, call.data.nr);
    note(calls, worker, name ? name : "unknown");
    free(name);
    struct seccomp_notif_resp answer = {.id = call.id};
    if (calls->mode == SANDBOX_LOG)
        answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    else
        answer.error = -EPERM;
    ioctl(calls->listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

void refusals_explain(const refusals *calls, glisk_error *error)
{
    bool may_be_cause =
        error->code == GLISK_ERROR_DEVICE || error->code == GLISK_ERROR_MEMORY || error->code == GLISK_ERROR_IO;
    if (!may_be_cause || calls->mode != SANDBOX_ON || !*calls->names)
        return;
    const glisk_error before = *error;
    glisk_error_set(error, before.code, before.pointer,
                    "%s; the sandbox had refused the system call%s %s, which --sandbox log lets through", before.detail,
                    strchr(calls->names, ',') ? "s" : "", calls->names);
}

void refusals_end(refusals *calls)
{
    if (calls->listener >= 0)
        close(calls->listener);
    calls->listener = -1;
}
