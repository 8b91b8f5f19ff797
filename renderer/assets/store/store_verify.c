/* Checks that a stored asset still has the content that its id stands for. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "assets/store/store.h"

enum { REMEMBERED_ASSETS = 4096 };

/* For each asset that was found whole, a digest of its id and its file's status. A collision only costs a read. A use
 * moves the file's times once a minute, so a verdict is never older than that. */
static digest found_whole[REMEMBERED_ASSETS];
static pthread_mutex_t found_whole_lock = PTHREAD_MUTEX_INITIALIZER;

bool store_file_is_whole(int file, const glisk_asset_id *id)
{
    digest found, wanted = store_digest_of(id);
    return digest_of_file(file, SIZE_MAX, NULL, &found) >= 0 && digest_equal(&found, &wanted);
}

static bool is_still_whole(int file, const glisk_asset_id *id)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return false;
    hasher hash = hasher_begin();
    hasher_add_text(&hash, id->text);
    hasher_add(&hash, &status.st_ino, sizeof status.st_ino);
    hasher_add(&hash, &status.st_size, sizeof status.st_size);
    hasher_add(&hash, &status.st_mtim, sizeof status.st_mtim);
    hasher_add(&hash, &status.st_ctim, sizeof status.st_ctim);
    digest state = hasher_end(&hash), content = store_digest_of(id);
    digest *slot = &found_whole[(content.bytes[0] << 8 | content.bytes[1]) % REMEMBERED_ASSETS];
    pthread_mutex_lock(&found_whole_lock);
    bool known = digest_equal(slot, &state);
    pthread_mutex_unlock(&found_whole_lock);
    if (known || !store_file_is_whole(file, id))
        return known;
    pthread_mutex_lock(&found_whole_lock);
    *slot = state;
    pthread_mutex_unlock(&found_whole_lock);
    return true;
}

bool store_fail_damaged(const glisk_asset_id *id, const char *pointer, glisk_error *error)
{
    glisk_error_set(error, GLISK_ERROR_MISSING, pointer, "%s is damaged in the asset store; upload it again", id->text);
    (void)snprintf(error->missing, sizeof error->missing, "%s\n", id->text);
    return false;
}

int glisk_store_open_verified(const char *data_dir, const glisk_asset_id *id, glisk_verify when, glisk_error *error)
{
    int file = glisk_store_open(data_dir, id, error);
    if (file < 0 || (when == GLISK_VERIFY_ALWAYS ? store_file_is_whole : is_still_whole)(file, id))
        return file;
    close(file);
    store_fail_damaged(id, NULL, error);
    return -1;
}
