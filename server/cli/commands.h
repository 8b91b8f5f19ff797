/* The subcommands. Each returns its exit status. */
#ifndef GLISK_CLI_COMMANDS_H
#define GLISK_CLI_COMMANDS_H

#include "options/options.h"

enum { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_USAGE = 2 };

int command_serve(const options *given);
int command_render(const options *given);
int command_sweep(const options *given);
int command_bake(const options *given);
int command_inspect(const options *given);
int command_material(const options *given);
int command_assets(const options *given);
int command_devices(const options *given);
int command_health(const options *given);
int command_schema(const options *given);

/* These say what went wrong, and return the exit status. An error about the input gets the first operand's name. */
int status_of_usage(const char *command, const char *fault);
int status_of_error(const options *given, const glisk_error *error);

#endif
