/* The command line's flags. One table in options.c drives parsing, the GLISK_* variables and the help. */
#ifndef GLISK_OPTIONS_OPTIONS_H
#define GLISK_OPTIONS_OPTIONS_H

#include <limits.h>
#include <stdio.h>

#include "glisk/limits.h"
#include "workers/devices.h"
#include "workers/sandbox.h"

/* Bits, so that a flag can belong to several. */
typedef enum {
    COMMAND_SERVE = 1 << 0,
    COMMAND_RENDER = 1 << 1,
    COMMAND_DEVICES = 1 << 2,
    COMMAND_HEALTH = 1 << 3,
    COMMAND_SCHEMA = 1 << 4,
    COMMAND_BAKE = 1 << 5,
    COMMAND_INSPECT = 1 << 6,
    COMMAND_MATERIAL = 1 << 7,
    COMMAND_ASSETS = 1 << 8,
    COMMAND_SWEEP = 1 << 9,
} command_id;

typedef struct {
    const char **items;
    size_t count;
} text_list;

typedef struct {
    const char *host, *library, *token_file;
    char *token;          /* GLISK_TOKEN as it was set, for `serve` and --server; else NULL */
    const char *data_dir; /* `default_data_dir` if none is given; NULL if there is no home either */
    char default_data_dir[PATH_MAX];
    int port, queue;
    double timeout, drain_delay, reference_seconds;
    bool no_auth;
    device_choice devices;
    sandbox_mode sandbox;
    glisk_limits limits;

    const char *output, *stats, *probe, *suffixes, *server, *unused_for, *shard;
    text_list assignments, upload_folders;
    bool all, check, coco, dry_run, force, markdown, help;
    text_list operands;
} options;

/* Applies the defaults, then the environment, then `arguments`. The caller calls options_release, also on failure. */
bool options_parse(command_id command, int count, char **arguments, options *parsed, glisk_error *error);
void options_release(options *parsed);

void options_print_help(command_id command, FILE *out);

#endif
