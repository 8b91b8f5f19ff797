/* The subcommands. Each returns its exit status. */
#ifndef GLISK_CLI_COMMANDS_H
#define GLISK_CLI_COMMANDS_H

#include "cli/options.h"

enum { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_USAGE = 2 };

int command_serve(const options *given);
int command_render(const options *given);
int command_devices(const options *given);
int command_health(const options *given);
int command_schema(const options *given);

#endif
