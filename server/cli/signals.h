/* The signals that ask a long-running command to stop. */
#ifndef GLISK_CLI_SIGNALS_H
#define GLISK_CLI_SIGNALS_H

#include <signal.h>

static inline sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

#endif
