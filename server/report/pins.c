#include "report/pins.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PIN_BYTES = 128 };

static void pin_path(char pin[PATH_MAX], const char *folder, const char *path)
{
    glisk_asset_id name = glisk_asset_id_of(path, strlen(path));
    folder_path(pin, folder, FOLDER_STATE "/pin-%s", strchr(name.text, ':') + 1);
}

bool pins_check(const char *folder, const char *path, const char *digest, glisk_error *error)
{
    char pin[PATH_MAX];
    pin_path(pin, folder, path);
    if (access(pin, F_OK) != 0)
        return true;
    size_t size;
    char *pinned = file_read(pin, MOST_PIN_BYTES, &size, error);
    bool same = pinned && (strcmp(pinned, digest) == 0 || folder_fail_changed(folder, path, error));
    free(pinned);
    return same;
}

/* Under the lock, since shards may meet a file at the same time. */
static bool pin_once(const char *folder, const char *path, const char *digest, glisk_error *error)
{
    output_file pin = {.bytes = digest, .size = strlen(digest)};
    pin_path(pin.path, folder, path);
    if (access(pin.path, F_OK) == 0)
        return true;
    int lock = folder_lock(folder);
    bool ok = access(pin.path, F_OK) == 0 || folder_write(folder, &pin, 1, error);
    if (lock >= 0)
        close(lock);
    return ok;
}

bool pins_settle(const char *folder, const cJSON *files, glisk_error *error)
{
    const cJSON *first = cJSON_IsObject(files) ? files->child : NULL;
    /* All are checked first, so that a point that is refused pins nothing. */
    for (const cJSON *file = first; file; file = file->next)
        if (cJSON_IsString(file) && !pins_check(folder, file->string, file->valuestring, error))
            return false;
    for (const cJSON *file = first; file; file = file->next)
        if (cJSON_IsString(file) && (!pin_once(folder, file->string, file->valuestring, error) ||
                                     !pins_check(folder, file->string, file->valuestring, error)))
            return false;
    return true;
}

bool pins_settle_compared(const char *folder, const cJSON *compared, glisk_error *error)
{
    /* Pinned by its place in the sweep, since its name changes when it is uploaded. */
    static const char PLACE[] = "/compare";
    const char *digest = cJSON_GetStringValue(compared);
    return !digest || (pin_once(folder, PLACE, digest, error) && pins_check(folder, PLACE, digest, error));
}
