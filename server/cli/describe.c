/* The commands that take no input: `glisk devices` and `glisk schema`. */

#include "check/check.h"
#include "cli/commands.h"
#include "common/error.h"
#include "glisk/request.h"

/* One at a time, so that each has the whole memory limit, and its lines stay together. */
static bool check_usable(const options *given, const device_set *found)
{
    bool right = true;
    for (size_t i = 0; i < found->count; i++) {
        device_set one = {.devices = {found->devices[i]}, .count = 1};
        pool_desc desc = {.devices = &one, .sandbox = given->sandbox, .limits = given->limits, .queue = 1};
        if (found->devices[i].usable && !check_device(&desc))
            right = false;
    }
    return right;
}

int command_devices(const options *given)
{
    device_set found;
    glisk_error error;
    if (!devices_list_in_child(&found, &error))
        return status_of_error(given, &error);
    bool any_usable = false;
    for (size_t i = 0; i < found.count; i++) {
        const glisk_device *device = &found.devices[i];
        printf("%d  %-8s  %s  %s%s\n", device->index, device->software ? "software" : "gpu", device->name,
               device->usable ? "OpenGL " : "unusable: ", device->usable ? device->version : device->problem);
        any_usable = any_usable || device->usable;
    }
    return any_usable && (!given->check || check_usable(given, &found)) ? STATUS_DONE : STATUS_FAILED;
}

int command_schema(const options *given)
{
    glisk_error error;
    char *text = allocated(given->markdown ? glisk_request_manual() : glisk_request_schema(), &error);
    return status_of_text(given, text, &error);
}
