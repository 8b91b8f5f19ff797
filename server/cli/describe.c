/* The commands that only print: `glisk devices` and `glisk schema`. */
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "glisk/request.h"
#include "log.h"

int command_devices(const options *given)
{
    (void)given;
    device_set found;
    glisk_error error;
    if (!devices_list_apart(&found, &error)) {
        log_error(NULL, &error);
        return STATUS_FAILED;
    }
    bool any_usable = false;
    for (size_t i = 0; i < found.count; i++) {
        const glisk_device *device = &found.devices[i];
        printf("%d  %-8s  %s  %s%s\n", device->index, device->software ? "software" : "gpu", device->name,
               device->usable ? "OpenGL " : "unusable: ", device->usable ? device->version : device->problem);
        any_usable = any_usable || device->usable;
    }
    return any_usable ? STATUS_DONE : STATUS_FAILED;
}

int command_schema(const options *given)
{
    char *text = given->markdown ? glisk_request_manual() : glisk_request_schema();
    if (!text) {
        log_line("out of memory");
        return STATUS_FAILED;
    }
    printf("%s%s", text, text[strlen(text) - 1] == '\n' ? "" : "\n");
    free(text);
    return STATUS_DONE;
}
