/* The messages between the daemon and a worker, over a stream socket. Both ends are the same program, so structures
 * travel as they lie in memory.
 *
 *   daemon: SETUP                 worker: HEARTBEAT..., maybe LISTENER, then READY or FAILED
 *   daemon: a job, maybe CANCEL   worker: STARTED, HEARTBEAT..., then RESULT, FILE or FAILED
 *
 * An idle worker sends HEARTBEAT too. A CANCEL that crosses the answer is ignored. */
#ifndef GLISK_WORKERS_CHANNEL_H
#define GLISK_WORKERS_CHANNEL_H

#include <limits.h>

#include "glisk/renderer.h"
#include "workers/sandbox.h"

enum { CHANNEL_WORKER_FD = 3 };

typedef enum {
    MESSAGE_SETUP, /* then a worker_setup */
    /* The jobs: then the body of the call, a zero byte, and a text, the argument. A glisk_render_options
     * follows, outside the message's size. */
    MESSAGE_RENDER,
    MESSAGE_BAKE, /* the argument is the probe's name */
    MESSAGE_INSPECT,
    MESSAGE_MATERIAL, /* the argument is a suffix file, or empty */
    MESSAGE_DECODE,   /* the body names an image asset */
    MESSAGE_CANCEL,
    MESSAGE_LISTENER, /* then the seccomp filter's descriptor */
    MESSAGE_READY,
    MESSAGE_STARTED,
    MESSAGE_HEARTBEAT,
    MESSAGE_RESULT, /* then what channel_send_result adds */
    MESSAGE_FILE,   /* then its bytes: the answer to every job but RENDER and DECODE */
    MESSAGE_FAILED, /* then a glisk_error */
} message_type;

typedef struct {
    uint64_t type;
    uint64_t size; /* of what follows */
} message;

typedef struct {
    glisk_device device;
    sandbox_mode sandbox;
    char library[PATH_MAX], data_dir[PATH_MAX]; /* empty for none */
    char token_file[PATH_MAX];                  /* to keep the worker from; likewise */
    bool token_in_environment, trusted_paths;
    glisk_limits limits;
} worker_setup;

typedef struct {
    double parse_ms, work_ms;
} worker_times;

/* All return false when the other end is gone or, on a socket with timeouts, stuck. */
bool channel_write(int channel, const void *bytes, size_t size);
bool channel_read(int channel, void *bytes, size_t size);
bool channel_skip(int channel, uint64_t size);
bool channel_send(int channel, message_type type, const void *payload, size_t size);
bool channel_send_result(int channel, const glisk_result *result, const worker_times *times);

bool channel_send_descriptor(int channel, int descriptor);
int channel_read_descriptor(int channel); /* -1 on failure */

/* These read what follows MESSAGE_RESULT, MESSAGE_FILE and MESSAGE_FAILED. A worker decodes users' files, so its word
 * is checked. A file gets a terminator, and the caller frees it. */
bool channel_read_result(int channel, glisk_result *result, worker_times *times);
char *channel_read_file(int channel, const message *head);
bool channel_read_error(int channel, glisk_error *error);

#endif
