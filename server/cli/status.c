/* How a command ends when it cannot do its work. */
#include "cli/commands.h"
#include "common/log.h"

int status_of_usage(const char *command, const char *fault)
{
    log_line("%s; see `glisk %s --help`", fault, command);
    return STATUS_USAGE;
}

int status_of_error(const options *given, const glisk_error *error)
{
    bool about_input = error->code != GLISK_ERROR_IO && error->code != GLISK_ERROR_DEVICE;
    log_error(about_input ? given->operands.items[0] : NULL, error);
    return STATUS_FAILED;
}
