#include "workers/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Followed by the facts, then each image's pixels, then those of `displayed` if it has a width. */
typedef struct {
    glisk_result result; /* its pointers mean nothing to the reader */
    worker_times times;
    uint32_t facts_size;
} result_head;

bool channel_write(int channel, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = send(channel, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        done += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

bool channel_read(int channel, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(channel, (char *)bytes + done, size - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

bool channel_skip(int channel, uint64_t size)
{
    char scrap[1 << 16];
    for (; size > sizeof scrap; size -= sizeof scrap)
        if (!channel_read(channel, scrap, sizeof scrap))
            return false;
    return channel_read(channel, scrap, size);
}

bool channel_send(int channel, message_type type, const void *payload, size_t size)
{
    message head = {.type = type, .size = size};
    return channel_write(channel, &head, sizeof head) && channel_write(channel, payload, size);
}

bool channel_send_result(int channel, const glisk_result *result, const worker_times *times)
{
    result_head head = {.result = *result, .times = *times, .facts_size = (uint32_t)strlen(result->facts)};
    bool ok = channel_send(channel, MESSAGE_RESULT, &head, sizeof head) &&
              channel_write(channel, result->facts, head.facts_size);
    for (size_t i = 0; ok && i < result->image_count; i++)
        ok = channel_write(channel, result->images[i].pixels, glisk_image_bytes(&result->images[i]));
    return ok && channel_write(channel, result->displayed.pixels, glisk_image_bytes(&result->displayed));
}

typedef union {
    struct cmsghdr head;
    char bytes[CMSG_SPACE(sizeof(int))];
} descriptor_message;

/* A descriptor travels with one byte. */
bool channel_send_descriptor(int channel, int descriptor)
{
    descriptor_message control = {.bytes = {0}};
    control.head =
        (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(control.bytes + CMSG_LEN(0), &descriptor, sizeof descriptor);
    struct iovec byte = {&(char){0}, 1};
    struct msghdr sent = {.msg_iov = &byte, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    return sendmsg(channel, &sent, MSG_NOSIGNAL) == 1;
}

int channel_read_descriptor(int channel)
{
    descriptor_message control = {.bytes = {0}};
    struct iovec byte = {&(char){0}, 1};
    struct msghdr got = {.msg_iov = &byte, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    int descriptor = -1;
    if (TEMP_FAILURE_RETRY(recvmsg(channel, &got, MSG_CMSG_CLOEXEC)) == 1 && control.head.cmsg_type == SCM_RIGHTS)
        memcpy(&descriptor, control.bytes + CMSG_LEN(0), sizeof descriptor);
    return descriptor;
}

static bool read_image(int channel, const glisk_image *shape, glisk_image *image)
{
    enum { MAX_SIDE = 1 << 24 }; /* far past any device, and small enough that the size cannot overflow */
    if ((unsigned)shape->kind >= GLISK_IMAGE_KINDS || !glisk_format_describe(shape->format) || shape->channels < 3 ||
        shape->channels > 4 || shape->width > MAX_SIDE || shape->height > MAX_SIDE)
        return false;
    *image = *shape;
    image->pixels = malloc(glisk_image_bytes(image));
    return image->pixels && channel_read(channel, image->pixels, glisk_image_bytes(image));
}

bool channel_read_result(int channel, glisk_result *result, worker_times *times)
{
    result_head head;
    if (!channel_read(channel, &head, sizeof head) || head.result.image_count > GLISK_IMAGE_KINDS ||
        head.result.pass_count > GLISK_MAX_PASSES)
        return false;
    *times = head.times;
    *result = (glisk_result){.pass_count = head.result.pass_count,
                             .cost_ms = head.result.cost_ms,
                             .paused_at = head.result.paused_at,
                             .facts = calloc((size_t)head.facts_size + 1, 1)};
    memcpy(result->held, head.result.held, sizeof result->held);
    for (size_t i = 0; i < result->pass_count; i++) {
        result->passes[i] = head.result.passes[i];
        result->passes[i].name[sizeof result->passes[i].name - 1] = '\0';
    }
    bool ok = result->facts && channel_read(channel, result->facts, head.facts_size);
    for (size_t i = 0; ok && i < head.result.image_count; i++)
        ok = read_image(channel, &head.result.images[i], &result->images[result->image_count++]);
    if (ok && head.result.displayed.width)
        ok = read_image(channel, &head.result.displayed, &result->displayed);
    if (!ok)
        glisk_result_release(result);
    return ok;
}

char *channel_read_file(int channel, const message *head)
{
    char *file = head->size < SIZE_MAX ? calloc(head->size + 1, 1) : NULL;
    if (file && channel_read(channel, file, head->size))
        return file;
    free(file);
    return NULL;
}

bool channel_read_error(int channel, glisk_error *error)
{
    bool ok = channel_read(channel, error, sizeof *error);
    error->pointer[sizeof error->pointer - 1] = '\0';
    error->detail[sizeof error->detail - 1] = '\0';
    error->missing[sizeof error->missing - 1] = '\0';
    return ok;
}
