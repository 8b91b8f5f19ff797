/* The subcommands, each of which returns its exit status, and how they end. */
#ifndef GLISK_CLI_COMMANDS_H
#define GLISK_CLI_COMMANDS_H

#include <signal.h>

#include "options/options.h"

enum { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_USAGE = 2 };

typedef int command_function(const options *given);
command_function command_serve, command_render, command_sweep, command_bake, command_inspect, command_material;
command_function command_assets, command_devices, command_health, command_schema;

/* Before a command starts workers. Every thread and worker that follows inherits the mask, so that only
 * stop_signalled_within sees SIGINT and SIGTERM. Returns those two. */
sigset_t block_stop_signals(void);
bool stop_signalled_within(long ms);

/* These say what went wrong, and return the exit status. An error about the input gets the first operand's name. */
int status_of_usage(const char *command, const char *fault);
int status_of_error(const options *given, const glisk_error *error);

/* Prints and frees the text, or if it is NULL says what went wrong. */
int status_of_text(const options *given, char *text, const glisk_error *error);

#endif
