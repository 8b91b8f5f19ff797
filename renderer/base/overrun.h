/* Bounds the CPU time of a library call that damaged input can keep busy for ever, and that cannot be interrupted. */
#ifndef GLISK_BASE_OVERRUN_H
#define GLISK_BASE_OVERRUN_H

#include "glisk/error.h"

/* Without a handler nothing is bounded. It runs in a signal handler, on any thread, and must end the process. */
void overrun_set_handler(void (*handler)(const glisk_error *why));

/* If the process uses `seconds` of CPU time before overrun_end, the handler gets `why`, which must live until then. */
void overrun_begin(double seconds, const glisk_error *why);
void overrun_end(void);

#endif
