/* The filter lists what is refused rather than what is allowed, and refuses with an errno: NVIDIA's driver is closed,
 * and the calls that it makes change between versions. */
#include "workers/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/sockios.h>
#include <sched.h>
#include <seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const int REFUSED[] = {
    /* The network, and local sockets */
    SCMP_SYS(socket), SCMP_SYS(socketpair), SCMP_SYS(socketcall), SCMP_SYS(connect), SCMP_SYS(bind), SCMP_SYS(listen),
    SCMP_SYS(accept), SCMP_SYS(accept4),
    /* New programs and processes */
    SCMP_SYS(execve), SCMP_SYS(execveat), SCMP_SYS(fork), SCMP_SYS(vfork), SCMP_SYS(uselib),
    /* Other processes */
    SCMP_SYS(ptrace), SCMP_SYS(process_vm_readv), SCMP_SYS(process_vm_writev), SCMP_SYS(process_madvise),
    SCMP_SYS(kcmp), SCMP_SYS(tkill), SCMP_SYS(pidfd_open), SCMP_SYS(pidfd_getfd), SCMP_SYS(pidfd_send_signal),
    /* io_uring makes calls that no filter sees */
    SCMP_SYS(io_uring_setup), SCMP_SYS(io_uring_enter), SCMP_SYS(io_uring_register),
    /* A later filter with a listener of its own could answer in the daemon's place */
    SCMP_SYS(seccomp),
    /* Mounts and namespaces */
    SCMP_SYS(mount), SCMP_SYS(umount2), SCMP_SYS(pivot_root), SCMP_SYS(chroot), SCMP_SYS(open_tree),
    SCMP_SYS(move_mount), SCMP_SYS(fsopen), SCMP_SYS(fsconfig), SCMP_SYS(fsmount), SCMP_SYS(fspick),
    SCMP_SYS(mount_setattr), SCMP_SYS(unshare), SCMP_SYS(setns), SCMP_SYS(open_by_handle_at),
    /* The kernel and the machine */
    SCMP_SYS(init_module), SCMP_SYS(finit_module), SCMP_SYS(delete_module), SCMP_SYS(kexec_load),
    SCMP_SYS(kexec_file_load), SCMP_SYS(bpf), SCMP_SYS(perf_event_open), SCMP_SYS(userfaultfd), SCMP_SYS(keyctl),
    SCMP_SYS(add_key), SCMP_SYS(request_key), SCMP_SYS(fanotify_init), SCMP_SYS(syslog), SCMP_SYS(reboot),
    SCMP_SYS(swapon), SCMP_SYS(swapoff), SCMP_SYS(acct), SCMP_SYS(quotactl), SCMP_SYS(iopl), SCMP_SYS(ioperm)};

/* Their first argument is a process, which must be this one. */
static const int SIGNALLING[] = {SCMP_SYS(kill), SCMP_SYS(tgkill), SCMP_SYS(rt_sigqueueinfo),
                                 SCMP_SYS(rt_tgsigqueueinfo)};

/* Commands that have the kernel signal a chosen process, or that type into the daemon's terminal. */
static const struct {
    int call;
    unsigned command;
} COMMANDS[] = {{SCMP_SYS(fcntl), F_SETOWN},  {SCMP_SYS(fcntl), F_SETOWN_EX}, {SCMP_SYS(ioctl), FIOSETOWN},
                {SCMP_SYS(ioctl), SIOCSPGRP}, {SCMP_SYS(ioctl), TIOCSTI},     {SCMP_SYS(ioctl), TIOCLINUX}};

bool sandbox_drop_privileges(glisk_error *error)
{
    const unsigned kept = 1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH | 1U << CAP_FOWNER;
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {0}, left[_LINUX_CAPABILITY_U32S_3] = {0};
    bool ok = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(SYS_capget, &header, held) == 0;
    left[0].effective = left[0].permitted = held[0].effective & kept;
    /* A service manager may forbid capset, so it is called only if there is something to give up. */
    bool privileged = held[0].permitted || held[1].permitted;
    return (ok && (!privileged || syscall(SYS_capset, &header, left) == 0)) ||
           glisk_error_set(error, GLISK_ERROR_IO, NULL, "the worker cannot give up its privileges: %m");
}

/* Returns 0 or a negated errno, as libseccomp does. */
static int add_rules(scmp_filter_ctx filter, uint32_t refusal)
{
    /* A filter cannot read clone3's flags. ENOSYS has the C library use clone, where it can. */
    int failure = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
    if (!failure)
        failure = seccomp_rule_add(filter, refusal, SCMP_SYS(clone), 1, SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, 0));
    if (!failure)
        failure = seccomp_rule_add(filter, refusal, SCMP_SYS(prlimit64), 1, SCMP_A0(SCMP_CMP_NE, 0, 0));
    for (size_t i = 0; !failure && i < COUNT(REFUSED); i++)
        failure = seccomp_rule_add(filter, refusal, REFUSED[i], 0);
    for (size_t i = 0; !failure && i < COUNT(SIGNALLING); i++)
        failure = seccomp_rule_add(filter, refusal, SIGNALLING[i], 1, SCMP_A0(SCMP_CMP_NE, (scmp_datum_t)getpid(), 0));
    /* The kernel ignores the upper half of a command, so the filter must too. */
    for (size_t i = 0; !failure && i < COUNT(COMMANDS); i++)
        failure = seccomp_rule_add(filter, refusal, COMMANDS[i].call, 1,
                                   SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, COMMANDS[i].command));
    return failure;
}

static bool load_filter(uint32_t refusal, int *listener, glisk_error *error)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int failure = filter ? seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1) : -ENOMEM;
    if (!failure)
        failure = add_rules(filter, refusal);
    if (!failure)
        failure = seccomp_load(filter);
    if (!failure && listener)
        *listener = seccomp_notify_fd(filter);
    seccomp_release(filter);
    return !failure ||
           glisk_error_set(error, GLISK_ERROR_IO, NULL, "the seccomp filter cannot be loaded: %s", strerror(-failure));
}

bool sandbox_filter_calls(glisk_error *error)
{
    return load_filter(SCMP_ACT_ERRNO(EPERM), NULL, error);
}

int sandbox_report_calls(glisk_error *error)
{
    int listener = -1;
    load_filter(SCMP_ACT_NOTIFY, &listener, error);
    return listener;
}
