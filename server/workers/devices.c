#include "workers/devices.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/log.h"
#include "workers/channel.h"

enum { LIST_SECONDS = 120 };

typedef struct {
    bool ok;
    device_set found;
    glisk_error error;
} listing;

bool devices_parse_choice(const char *text, device_choice *choice)
{
    choice->listed_count = 0;
    choice->kind = strcmp(text, "all") == 0        ? DEVICES_ALL
                   : strcmp(text, "software") == 0 ? DEVICES_SOFTWARE
                                                   : DEVICES_LISTED;
    if (choice->kind != DEVICES_LISTED)
        return true;
    for (;;) {
        char *end;
        text += strspn(text, " ");
        long index = strtol(text, &end, 10);
        if (!isdigit((unsigned char)*text) || index > INT_MAX || choice->listed_count == GLISK_MAX_DEVICES)
            return false;
        choice->listed[choice->listed_count++] = (int)index;
        if (*end != ',')
            return *end == '\0';
        text = end + 1;
    }
}

static _Noreturn void list_and_exit(int channel)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(LIST_SECONDS);
    listing answer = {0};
    answer.ok = glisk_device_list(answer.found.devices, &answer.found.count, &answer.error);
    _exit(channel_write(channel, &answer, sizeof answer) ? EXIT_SUCCESS : EXIT_FAILURE);
}

bool devices_list_in_child(device_set *found, glisk_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return glisk_error_set(error, GLISK_ERROR_IO, NULL, "cannot make a socket: %s", strerror(errno));
    pid_t child = fork();
    if (child == 0)
        list_and_exit(ends[1]);
    int failure = errno;
    close(ends[1]);
    listing answer;
    bool heard = channel_read(ends[0], &answer, sizeof answer);
    close(ends[0]);
    if (child < 0)
        return glisk_error_set(error, GLISK_ERROR_IO, NULL, "cannot start a process: %s", strerror(failure));
    waitpid(child, NULL, 0);
    if (!heard)
        return glisk_error_set(error, GLISK_ERROR_DEVICE, NULL, "a graphics driver crashed or hung while being opened");
    *found = answer.found;
    *error = answer.error;
    return answer.ok;
}

static void add_usable(const device_set *found, bool software, device_set *chosen)
{
    for (size_t i = 0; i < found->count; i++) {
        const glisk_device *device = &found->devices[i];
        if (device->software != software)
            continue;
        if (device->usable)
            chosen->devices[chosen->count++] = *device;
        else
            log_line("leaving out device %d (%s): %s", device->index, device->name, device->problem);
    }
}

static bool add_listed(const device_set *found, int index, device_set *chosen, glisk_error *error)
{
    if ((size_t)index >= found->count)
        return glisk_error_set(error, GLISK_ERROR_DEVICE, NULL, "there is no device %d; `glisk devices` lists %zu",
                               index, found->count);
    const glisk_device *device = &found->devices[index];
    if (!device->usable)
        return glisk_error_set(error, GLISK_ERROR_DEVICE, NULL, "device %d (%s) cannot be used: %s", index,
                               device->name, device->problem);
    chosen->devices[chosen->count++] = *device;
    return true;
}

bool devices_choose(const device_set *found, const device_choice *choice, device_set *chosen, glisk_error *error)
{
    chosen->count = 0;
    for (size_t i = 0; i < choice->listed_count; i++)
        if (!add_listed(found, choice->listed[i], chosen, error))
            return false;
    if (choice->kind == DEVICES_ALL)
        add_usable(found, false, chosen);
    if (choice->kind != DEVICES_LISTED && chosen->count == 0)
        add_usable(found, true, chosen);
    if (chosen->count == 0)
        return glisk_error_set(error, GLISK_ERROR_DEVICE, NULL,
                               "no usable %s; `glisk devices` says more, and Debian's libegl-mesa0 and "
                               "libgl1-mesa-dri provide a software renderer",
                               choice->kind == DEVICES_SOFTWARE ? "software renderer" : "GPU or software renderer");
    for (size_t i = 0; i < chosen->count; i++)
        if (choice->require_gpu && chosen->devices[i].software)
            return glisk_error_set(error, GLISK_ERROR_DEVICE, NULL,
                                   "--require-gpu is set, but device %d (%s) is a software renderer, not a GPU",
                                   chosen->devices[i].index, chosen->devices[i].name);
    return true;
}
