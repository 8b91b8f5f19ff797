/* Which devices to render on. */
#ifndef GLISK_WORKERS_DEVICES_H
#define GLISK_WORKERS_DEVICES_H

#include "glisk/device.h"

typedef struct {
    glisk_device devices[GLISK_MAX_DEVICES];
    size_t count;
} device_set;

typedef struct {
    enum { DEVICES_ALL, DEVICES_SOFTWARE, DEVICES_LISTED } kind;
    int listed[GLISK_MAX_DEVICES];
    size_t listed_count;
    bool require_gpu;
} device_choice;

/* Reads "all", "software" or numbers such as "0,2". */
bool devices_parse_choice(const char *text, device_choice *choice);

/* glisk_device_list in a child process, so that no driver enters this one. Call it before starting any thread. */
bool devices_list_in_child(device_set *found, glisk_error *error);

/* Picks at least one usable device, or says why it cannot. */
bool devices_choose(const device_set *found, const device_choice *choice, device_set *chosen, glisk_error *error);

#endif
