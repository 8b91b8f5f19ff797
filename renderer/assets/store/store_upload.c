/* An upload is written to incoming/, synced, and renamed into place. One that finds no room goes on being hashed, since
 * it may turn out to be an asset that is there already. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "assets/store/store.h"

enum { CHECK_BYTES = 4 << 20 }; /* how far an upload gets between looks at the quota */

struct glisk_upload {
    store disk;
    glisk_limits limits;
    hasher hash;
    uint64_t size, checked_size;
    glisk_asset_id name; /* of the temporary file: random, since replicas may have the same process id */
    int file;            /* -1 once the bytes are not being kept */
    glisk_error refusal; /* why they are not */
};

static void discard(glisk_upload *upload)
{
    if (upload->file < 0)
        return;
    unlinkat(upload->disk.incoming, store_file_name(&upload->name), 0);
    close(upload->file);
    upload->file = -1;
}

/* For the reason in errno, where 0 is the quota. */
static void refuse(glisk_upload *upload)
{
    if (errno)
        store_fail_write(&upload->refusal);
    else
        glisk_error_set(&upload->refusal, GLISK_ERROR_FULL, NULL,
                        "the asset store is full: this file would take it past the limit store_bytes, %" PRIu64
                        "; the operator can raise that, or run `glisk assets prune`",
                        upload->limits.store_bytes);
    discard(upload);
}

/* Under the store's lock, so that no sweep sees the file before it has its own. */
static bool create_file(glisk_upload *upload)
{
    digest noise;
    if (getrandom(&noise, sizeof noise, 0) != sizeof noise || !store_lock(&upload->disk))
        return false;
    store_sweep(&upload->disk);
    upload->name = store_id_of(&noise);
    upload->file =
        openat(upload->disk.incoming, store_file_name(&upload->name), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0660);
    bool ok = upload->file >= 0 && flock(upload->file, LOCK_EX | LOCK_NB) == 0;
    store_unlock(&upload->disk);
    return ok;
}

glisk_upload *glisk_upload_begin(const char *data_dir, const glisk_limits *limits, glisk_error *error)
{
    glisk_upload *upload = malloc(sizeof *upload);
    if (!upload) {
        glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
        return NULL;
    }
    *upload = (glisk_upload){.limits = *limits, .hash = hasher_begin(), .file = -1};
    if (!store_prepare(data_dir, &upload->disk, error))
        glisk_upload_destroy(&upload);
    else if (!create_file(upload))
        refuse(upload);
    return upload;
}

static bool write_all(int file, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(file, bytes + done, size - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

/* Uploads under way count too, or many at once could fill the disk. The loser goes before the lock does, which leaves
 * its room to the others. */
static void check_room(glisk_upload *upload)
{
    upload->checked_size = upload->size;
    if (!store_lock(&upload->disk) ||
        !store_has_room(&upload->disk, store_sweep(&upload->disk), upload->limits.store_bytes, false))
        refuse(upload);
    store_unlock(&upload->disk);
}

bool glisk_upload_add(glisk_upload *upload, const void *bytes, size_t size, glisk_error *error)
{
    if (size > upload->limits.asset_bytes - upload->size)
        return glisk_error_set(error, GLISK_ERROR_TOO_LARGE, NULL,
                               "the file is over the limit asset_bytes, which is %" PRIu64, upload->limits.asset_bytes);
    hasher_add(&upload->hash, bytes, size);
    upload->size += size;
    if (upload->file >= 0 && !write_all(upload->file, bytes, size))
        refuse(upload);
    if (upload->file >= 0 && upload->size - upload->checked_size >= CHECK_BYTES)
        check_room(upload);
    return true;
}

/* For an upload that found no room. A damaged copy goes, which leaves its room to the next try. */
static bool keep_if_whole(const store *disk, const glisk_asset_id *id)
{
    int file = openat(disk->assets, store_file_name(id), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    bool whole = store_file_is_whole(file, id);
    if (whole)
        futimens(file, NULL);
    else
        unlinkat(disk->assets, store_file_name(id), 0);
    close(file);
    return whole;
}

/* Under the lock. A copy that is there already is replaced, which mends it if it was damaged. */
static bool publish(glisk_upload *upload, const glisk_asset_id *id)
{
    const char *name = store_file_name(id);
    const store *disk = &upload->disk;
    struct stat old;
    bool known = fstatat(disk->assets, name, &old, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(old.st_mode);
    if (upload->file < 0)
        return known && keep_if_whole(disk, id);
    uint64_t held = known ? (uint64_t)old.st_size : 0;
    bool fits =
        (known && held >= upload->size) || store_has_room(disk, upload->size - held, upload->limits.store_bytes, true);
    bool ok = fits && renameat(disk->incoming, store_file_name(&upload->name), disk->assets, name) == 0;
    if (!ok)
        refuse(upload);
    return ok;
}

bool glisk_upload_finish(glisk_upload *upload, const glisk_asset_id *expected, glisk_asset_id *id, glisk_error *error)
{
    digest content = hasher_end(&upload->hash), wanted = expected ? store_digest_of(expected) : content;
    *id = store_id_of(&content);
    if (!digest_equal(&content, &wanted))
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL,
                               "the %" PRIu64 " bytes that arrived are %s, not %s; nothing was stored", upload->size,
                               id->text, store_id_of(&wanted).text);
    if (upload->file >= 0 && fsync(upload->file) != 0)
        refuse(upload);
    if (!store_lock(&upload->disk))
        return store_fail_write(error);
    bool published = publish(upload, id);
    store_unlock(&upload->disk);
    if (!published)
        *error = upload->refusal;
    return published && (fsync(upload->disk.assets) == 0 || store_fail_write(error));
}

void glisk_upload_destroy(glisk_upload **upload)
{
    if (*upload) {
        discard(*upload);
        store_close(&(*upload)->disk);
    }
    free(*upload);
    *upload = NULL;
}
