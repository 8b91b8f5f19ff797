#include "base/overrun.h"

#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

static void (*on_overrun)(const glisk_error *why);
static const glisk_error *_Atomic reason;

static void on_signal(int number)
{
    (void)number;
    const glisk_error *why = reason;
    if (why)
        on_overrun(why); /* NOLINT(bugprone-signal-handler,cert-sig30-c): the header demands a safe one */
}

void overrun_set_handler(void (*handler)(const glisk_error *why))
{
    on_overrun = handler;
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
}

void overrun_begin(double seconds, const glisk_error *why)
{
    if (!on_overrun)
        return;
    reason = why;
    long long microseconds = (long long)(seconds * 1e6);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {microseconds / 1000000, microseconds % 1000000}}, NULL);
}

void overrun_end(void)
{
    reason = NULL;
    if (on_overrun)
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
}
