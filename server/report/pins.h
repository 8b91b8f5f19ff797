/* Pins the content of each file that a sweep's points read by path, so that a folder never holds pictures of two
 * versions. The digests come from the renderer, so they also cover a daemon's library, and a file that changes during a
 * run. */
#ifndef GLISK_REPORT_PINS_H
#define GLISK_REPORT_PINS_H

#include "report/folder.h"

/* `files` is a point's stats.files, or NULL. Pins those that are new, and fails if one differs from its pin. */
bool pins_settle(const char *folder, const cJSON *files, glisk_error *error);

/* The same for a point's `compared`, or NULL: the digest of the pixels that it was scored against. */
bool pins_settle_compared(const char *folder, const cJSON *compared, glisk_error *error);

/* Fails if `path` is pinned to another digest. */
bool pins_check(const char *folder, const char *path, const char *digest, glisk_error *error);

#endif
