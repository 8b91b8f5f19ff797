#include "assets/store/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <nettle/base16.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char PREFIX[] = "sha256:", FORMAT[] = "glisk asset store 1\n";

enum {
    PREFIX_LENGTH = sizeof PREFIX - 1,
    DIGITS = 2 * SHA256_DIGEST_SIZE,
    LEDGER_BYTES = 21,
    USE_RESOLUTION_SECONDS = 60, /* so that a busy asset does not cost a write for each request */
    FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_CLOEXEC,
};

glisk_asset_id store_id_of(const digest *content)
{
    glisk_asset_id id = {0};
    base16_encode_update(stpcpy(id.text, PREFIX), sizeof content->bytes, content->bytes);
    return id;
}

static digest digest_from(const char *digits)
{
    digest content;
    struct base16_decode_ctx decoder;
    size_t size;
    base16_decode_init(&decoder);
    base16_decode_update(&decoder, &size, content.bytes, DIGITS, digits);
    return content;
}

digest store_digest_of(const glisk_asset_id *id)
{
    return digest_from(store_file_name(id));
}

const char *store_file_name(const glisk_asset_id *id)
{
    return id->text + PREFIX_LENGTH;
}

bool glisk_asset_id_parse(const char *text, glisk_asset_id *id, glisk_error *error)
{
    const char *digits = strncasecmp(text, PREFIX, PREFIX_LENGTH) == 0 ? text + PREFIX_LENGTH : text;
    if (strspn(digits, "0123456789abcdefABCDEF") != DIGITS || digits[DIGITS])
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL,
                               "\"%.100s\" is not an asset id, which is sha256: and 64 hexadecimal digits", text);
    digest content = digest_from(digits);
    *id = store_id_of(&content);
    return true;
}

glisk_asset_id glisk_asset_id_of(const void *bytes, size_t size)
{
    digest content = digest_of(bytes, size);
    return store_id_of(&content);
}

static bool fail_read(glisk_error *error)
{
    return glisk_error_set(error, GLISK_ERROR_IO, NULL, "the asset store in --data-dir cannot be read: %m");
}

bool store_fail_write(glisk_error *error)
{
    bool no_room = errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EROFS || errno == EACCES;
    return glisk_error_set(error, no_room ? GLISK_ERROR_FULL : GLISK_ERROR_IO, NULL,
                           "the asset store in --data-dir cannot be written: %m");
}

static int open_inside(const char *data_dir, const char *name, int flags)
{
    char path[PATH_MAX];
    errno = data_dir ? ENAMETOOLONG : ENOENT;
    if (!data_dir || snprintf(path, sizeof path, "%s/store/%s", data_dir, name) >= (int)sizeof path)
        return -1;
    return open(path, flags | O_CLOEXEC, 0660);
}

/* The format is written last, so a store without one is still being made, and is empty. */
static bool check_format(const char *data_dir, bool *exists, glisk_error *error)
{
    char text[sizeof FORMAT + 1] = "";
    *exists = false;
    int file = open_inside(data_dir, "format", O_RDONLY);
    if (file < 0)
        return errno == ENOENT || fail_read(error);
    ssize_t size = read(file, text, sizeof text - 1);
    bool ok = size >= 0 || fail_read(error);
    close(file);
    *exists = size > 0;
    if (!*exists || strcmp(text, FORMAT) == 0)
        return ok;
    return glisk_error_set(error, GLISK_ERROR_IO, NULL,
                           "the asset store in --data-dir has a format that this version of glisk does not know");
}

static bool sync_and_close(int file)
{
    bool ok = file >= 0 && fsync(file) == 0;
    if (file >= 0)
        close(file);
    return ok;
}

/* Makes the folder and those above it. Each new name is synced, or a power cut could take the assets below it. */
static bool make_folders(char *path, mode_t mode)
{
    if (access(path, F_OK) == 0)
        return true;
    char *slash = strrchr(path, '/');
    if (slash && slash != path) {
        *slash = '\0';
        bool made = make_folders(path, mode);
        *slash = '/';
        if (!made)
            return false;
    }
    char parent[PATH_MAX + 4];
    (void)snprintf(parent, sizeof parent, "%s/..", path);
    return (mkdir(path, mode) == 0 || errno == EEXIST) && sync_and_close(open(parent, FOLDER_FLAGS));
}

/* Replicas may do this at once: they all write the same. */
static bool make_store(const char *data_dir)
{
    static const char *const FOLDERS[] = {"", "/store/sha256", "/store/incoming"};
    for (size_t i = 0; i < sizeof FOLDERS / sizeof *FOLDERS; i++) {
        char path[PATH_MAX];
        errno = ENAMETOOLONG;
        if (snprintf(path, sizeof path, "%s%s", data_dir, FOLDERS[i]) >= (int)sizeof path ||
            !make_folders(path, i ? 0770 : 0700))
            return false;
    }
    int file = open_inside(data_dir, "format", O_WRONLY | O_CREAT);
    bool written = file >= 0 && write(file, FORMAT, sizeof FORMAT - 1) == sizeof FORMAT - 1;
    return sync_and_close(file) && written && sync_and_close(open_inside(data_dir, "", FOLDER_FLAGS));
}

bool store_prepare(const char *data_dir, store *disk, glisk_error *error)
{
    *disk = (store){-1, -1, -1};
    bool exists;
    if (!data_dir)
        return glisk_error_set(error, GLISK_ERROR_FULL, NULL, "there is no asset store: glisk needs --data-dir");
    if (!check_format(data_dir, &exists, error))
        return glisk_error_set(error, GLISK_ERROR_FULL, NULL, "%s", error->detail);
    if (!exists && !make_store(data_dir))
        return store_fail_write(error);
    disk->assets = open_inside(data_dir, "sha256", FOLDER_FLAGS);
    disk->incoming = disk->assets < 0 ? -1 : open_inside(data_dir, "incoming", FOLDER_FLAGS);
    disk->ledger = disk->incoming < 0 ? -1 : open_inside(data_dir, "ledger", O_RDWR | O_CREAT);
    return disk->ledger >= 0 || store_fail_write(error);
}

void store_close(store *disk)
{
    const int descriptors[] = {disk->assets, disk->incoming, disk->ledger};
    for (size_t i = 0; i < sizeof descriptors / sizeof *descriptors; i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    *disk = (store){-1, -1, -1};
}

/* flock belongs to the open file, so it keeps threads apart as well as processes. */
bool store_lock(const store *disk)
{
    while (flock(disk->ledger, LOCK_EX) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

void store_unlock(const store *disk)
{
    int before = errno;
    flock(disk->ledger, LOCK_UN);
    errno = before;
}

static int is_hexadecimal(const struct dirent *entry)
{
    return strspn(entry->d_name, "0123456789abcdef") == DIGITS && !entry->d_name[DIGITS];
}

uint64_t store_sweep(const store *disk)
{
    struct dirent **entries = NULL;
    int count = scandirat(disk->incoming, ".", &entries, is_hexadecimal, NULL);
    uint64_t live = 0;
    for (int i = 0; i < count; i++) {
        struct stat status;
        int file = openat(disk->incoming, entries[i]->d_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (file >= 0 && flock(file, LOCK_SH | LOCK_NB) == 0)
            unlinkat(disk->incoming, entries[i]->d_name, 0);
        else if (file >= 0 && fstat(file, &status) == 0)
            live += (uint64_t)status.st_size;
        if (file >= 0)
            close(file);
        free(entries[i]);
    }
    free(entries);
    return live;
}

/* NULL, with errno, on failure. */
static glisk_stored_asset *list_folder(int folder, size_t *count)
{
    struct dirent **entries;
    int names = scandirat(folder, ".", &entries, is_hexadecimal, alphasort);
    if (names < 0)
        return NULL;
    glisk_stored_asset *assets = calloc((size_t)names + 1, sizeof *assets);
    *count = 0;
    for (int i = 0; i < names; i++) {
        struct stat status;
        if (assets && fstatat(folder, entries[i]->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode)) {
            digest content = digest_from(entries[i]->d_name);
            assets[(*count)++] = (glisk_stored_asset){store_id_of(&content), (uint64_t)status.st_size, status.st_mtime};
        }
        free(entries[i]);
    }
    free(entries);
    return assets;
}

static bool write_ledger(const store *disk, uint64_t used)
{
    char text[LEDGER_BYTES + 1];
    (void)snprintf(text, sizeof text, "%020" PRIu64 "\n", used);
    return pwrite(disk->ledger, text, LEDGER_BYTES, 0) == LEDGER_BYTES;
}

static bool recount(const store *disk, uint64_t *used)
{
    size_t count;
    glisk_stored_asset *assets = list_folder(disk->assets, &count);
    if (!assets)
        return false;
    *used = 0;
    for (size_t i = 0; i < count; i++)
        *used += assets[i].size;
    free(assets);
    return write_ledger(disk, *used);
}

bool store_has_room(const store *disk, uint64_t wanted, uint64_t quota, bool claim)
{
    char text[LEDGER_BYTES + 1] = "", *end = text;
    uint64_t used = pread(disk->ledger, text, LEDGER_BYTES, 0) == LEDGER_BYTES ? strtoull(text, &end, 10) : 0;
    bool fits = end == text + LEDGER_BYTES - 1 && used <= quota && wanted <= quota - used;
    if (!fits && !recount(disk, &used))
        return false;
    errno = 0;
    return used + wanted <= quota && (!claim || write_ledger(disk, used + wanted));
}

bool glisk_store_check(const char *data_dir, glisk_error *error)
{
    bool exists;
    if (!check_format(data_dir, &exists, error))
        return false;
    if (!exists)
        return true;
    /* A store that cannot be written still serves what it holds. The count takes in what an operator copied there. */
    store disk;
    glisk_error ignored;
    uint64_t used;
    if (store_prepare(data_dir, &disk, &ignored) && store_lock(&disk)) {
        store_sweep(&disk);
        recount(&disk, &used);
    }
    store_close(&disk);
    return true;
}

int glisk_store_open(const char *data_dir, const glisk_asset_id *id, glisk_error *error)
{
    bool exists;
    if (!check_format(data_dir, &exists, error))
        return -1;
    char name[sizeof "sha256/" + DIGITS];
    (void)snprintf(name, sizeof name, "sha256/%s", store_file_name(id));
    int file = exists ? open_inside(data_dir, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK) : -1;
    struct stat status;
    if (file >= 0) {
        if (fstat(file, &status) == 0 && status.st_mtime < time(NULL) - USE_RESOLUTION_SECONDS)
            futimens(file, NULL);
    } else if (exists && errno != ENOENT) {
        fail_read(error);
    } else {
        glisk_error_set(error, GLISK_ERROR_MISSING, NULL, "%s is not in the asset store; upload it to /v1/assets",
                        id->text);
        (void)snprintf(error->missing, sizeof error->missing, "%s\n", id->text);
    }
    return file;
}

bool glisk_store_list(const char *data_dir, glisk_stored_asset **assets, size_t *count, glisk_error *error)
{
    *assets = NULL;
    *count = 0;
    bool exists;
    if (!check_format(data_dir, &exists, error))
        return false;
    if (!exists)
        return true;
    int folder = open_inside(data_dir, "sha256", FOLDER_FLAGS);
    if (folder < 0)
        return fail_read(error);
    *assets = list_folder(folder, count);
    bool ok = *assets || fail_read(error);
    close(folder);
    return ok;
}

static bool remove_unused(const store *disk, const glisk_stored_asset *asset, bool *removed)
{
    const char *name = store_file_name(&asset->id);
    struct stat status;
    if (fstatat(disk->assets, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT;
    if (status.st_mtime != asset->last_used)
        return true;
    *removed = unlinkat(disk->assets, name, 0) == 0;
    return *removed;
}

bool glisk_store_remove(const char *data_dir, const glisk_stored_asset *asset, bool *removed, glisk_error *error)
{
    store disk;
    *removed = false;
    bool ok = store_prepare(data_dir, &disk, error) &&
              ((store_lock(&disk) && remove_unused(&disk, asset, removed)) || store_fail_write(error));
    store_close(&disk);
    return ok;
}
