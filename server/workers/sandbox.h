/* What a worker gives up before it reads a user's bytes. docs/operations/security.md has the model. */
#ifndef GLISK_WORKERS_SANDBOX_H
#define GLISK_WORKERS_SANDBOX_H

#include "glisk/error.h"

typedef enum {
    SANDBOX_ON,
    SANDBOX_LOG, /* the calls that the filter lists are let through, and named in the log */
    SANDBOX_OFF,
} sandbox_mode;

/* These three bind only the calling thread and those that it starts later, so they come before the driver. */

/* Sets no_new_privs, and gives up every capability but those with which root reads and writes others' files. */
bool sandbox_drop_privileges(glisk_error *error);

/* Puts one file out of reach with Landlock. What is made later in a folder above that file is out of reach too, so this
 * refuses a file that lies inside one of the `needed` folders, a list that ends with NULL. */
bool sandbox_hide_file(const char *path, const char *const *needed, glisk_error *error);

/* Puts the memory and environment of every other process out of reach, with Landlock: a shell or an init that started
 * the daemon still has its variables. */
bool sandbox_hide_processes(glisk_error *error);

/* Puts the seccomp filter on every thread. It comes after the driver has started, which may need sockets and helper
 * programs. The calls that it lists fail with EPERM. */
bool sandbox_filter_calls(glisk_error *error);

/* The same, but each such call waits for an answer through the returned descriptor, which must leave this process:
 * whoever holds it can let calls through. -1, with no filter loaded, before Linux 5.7 or under another listener. */
int sandbox_report_calls(glisk_error *error);

#endif
