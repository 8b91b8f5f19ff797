/* What `render`, `bake` and `inspect` share: a request from the command line, to run here or on a daemon. */
#ifndef GLISK_CLI_TASK_H
#define GLISK_CLI_TASK_H

#include "cli/model_request.h"
#include "common/files.h"
#include "glisk/renderer.h"
#include "options/options.h"

typedef struct {
    const options *given;
    char folder[PATH_MAX]; /* where its relative paths start */
    char *text;
    size_t size;
    glisk_inputs inputs; /* after task_list_inputs */

    /* After task_open. */
    glisk_request *request;
    glisk_renderer *renderer;
    double parse_ms;
} task;

/* Starts with the files that the command line names. The caller calls glisk_inputs_release, also on failure. */
bool inputs_begin(const options *given, glisk_inputs *inputs, glisk_error *error);

/* What is wrong with --set, or with an output that is given; NULL if nothing. */
const char *task_usage_fault(const options *given);

/* Reads the request that the command names, and applies --set. The caller calls task_release, also on failure. */
bool task_load(const options *given, task *work, glisk_error *error);

/* The same, but the command may name a model in place of a request. */
bool task_load_any(const options *given, model_setting setting, task *work, glisk_error *error);

bool task_edit(task *work, const text_list *assignments, glisk_error *error);

bool task_list_inputs(task *work, glisk_error *error);

/* Parses the request and opens a device. */
bool task_open(task *work, glisk_error *error);

/* Posts the request to `path` on the daemon, with the files that it lacks. `probe` may be NULL. Returns the answer,
 * with a terminator, for the caller to free. In errors, and in an answer that is JSON, ids become paths again. */
char *task_send(const task *work, const char *path, const char *probe, size_t *size, glisk_error *error);

void task_release(task *work);

#endif
