#include "assets/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "assets/library.h"

/* File times tick as slowly as every 2 s, so a file that is younger can change again without its times changing. */
enum { SETTLED_SECONDS = 3, REMEMBERED_FILES = 1021, CHUNK_BYTES = 1 << 16 };

typedef struct {
    bool used;
    struct stat status;
    digest content;
} remembered_file;

struct asset_source {
    char *library;
    bool trusted;
    uint64_t most_bytes;
    remembered_file files[REMEMBERED_FILES]; /* by inode; a collision only costs a read */
};

asset_source *asset_source_create(const char *library, bool trusted, const glisk_limits *limits, glisk_error *error)
{
    if (library) {
        int folder = open(library, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (folder < 0) {
            glisk_error_set(error, GLISK_ERROR_IO, NULL, "the library folder cannot be opened: %m");
            return NULL;
        }
        close(folder);
    }
    asset_source *source = calloc(1, sizeof *source);
    char *copy = library ? strdup(library) : NULL;
    if (!source || (library && !copy)) {
        free(source);
        free(copy);
        glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
        return NULL;
    }
    source->library = copy;
    source->trusted = trusted;
    source->most_bytes = limits->asset_bytes;
    return source;
}

void asset_source_destroy(asset_source **source)
{
    if (*source)
        free((*source)->library);
    free(*source);
    *source = NULL;
}

static bool check_is_path(const asset_ref *asset, glisk_error *error)
{
    const char *reference = asset->reference;
    size_t scheme = strcspn(reference, ":/");
    if (strncasecmp(reference, "sha256:", 7) == 0 || strncasecmp(reference, "data:", 5) == 0)
        return glisk_error_set(error, GLISK_ERROR_INVALID, asset->pointer,
                               "\"%.*s:\" references are not supported; give the path of a file in the library",
                               (int)scheme, reference);
    if (strncmp(reference + scheme, "://", 3) == 0)
        return glisk_error_set(error, GLISK_ERROR_INVALID, asset->pointer,
                               "a URL is never fetched; give the path of a file in the library");
    return true;
}

static bool fail_read(const asset_ref *asset, glisk_error *error)
{
    return glisk_error_set(error, GLISK_ERROR_IO, asset->pointer, "\"%s\" cannot be read: %m", asset->reference);
}

static int open_asset(const asset_source *source, const asset_ref *asset, struct stat *status, glisk_error *error)
{
    int file = check_is_path(asset, error) ? library_open(source->library, source->trusted, asset, error) : -1;
    if (file < 0)
        return -1;
    if (fstat(file, status) != 0)
        fail_read(asset, error);
    else if ((uint64_t)status->st_size > source->most_bytes)
        glisk_error_set(error, GLISK_ERROR_TOO_LARGE, asset->pointer,
                        "\"%s\" has %" PRIu64 " bytes, more than the limit asset_bytes, %" PRIu64, asset->reference,
                        (uint64_t)status->st_size, source->most_bytes);
    else
        return file;
    close(file);
    return -1;
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static bool same_status(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           same_time(a->st_mtim, b->st_mtim) && same_time(a->st_ctim, b->st_ctim);
}

/* A modification time in the future is harmless, since any write would change it. */
static bool is_settled(const struct stat *status, time_t now)
{
    return status->st_ctime <= now - SETTLED_SECONDS &&
           (status->st_mtime <= now - SETTLED_SECONDS || status->st_mtime > now + SETTLED_SECONDS);
}

static remembered_file *slot_of(asset_source *source, const struct stat *status)
{
    return &source->files[(status->st_ino ^ status->st_dev) % REMEMBERED_FILES];
}

/* Hashes the file and remembers the digest. The content is kept in `bytes` unless that is NULL. */
static bool read_content(asset_source *source, const asset_ref *asset, int file, const struct stat *status,
                         uint8_t *bytes, digest *content, glisk_error *error)
{
    time_t began = time(NULL);
    uint8_t scratch[CHUNK_BYTES];
    hasher hash = hasher_begin();
    size_t size = (size_t)status->st_size, done = 0;
    while (done < size) {
        uint8_t *chunk = bytes ? bytes + done : scratch;
        ssize_t count = read(file, chunk, size - done < CHUNK_BYTES ? size - done : CHUNK_BYTES);
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return fail_read(asset, error);
        if (count == 0)
            break;
        hasher_add(&hash, chunk, (size_t)count);
        done += (size_t)count;
    }
    struct stat after;
    if (fstat(file, &after) != 0)
        return fail_read(asset, error);
    /* Not the change time: renaming a new version over this one moves it, and leaves what was read whole. */
    if (done != size || after.st_size != status->st_size || !same_time(after.st_mtim, status->st_mtim))
        return glisk_error_set(error, GLISK_ERROR_INVALID, asset->pointer, "\"%s\" changed while it was being read",
                               asset->reference);
    *content = hasher_end(&hash);
    *slot_of(source, status) = (remembered_file){is_settled(status, began), *status, *content};
    return true;
}

bool asset_source_identify(asset_source *source, const asset_ref *asset, digest *content, glisk_error *error)
{
    struct stat status;
    int file = open_asset(source, asset, &status, error);
    if (file < 0)
        return false;
    const remembered_file *known = slot_of(source, &status);
    bool done = known->used && same_status(&known->status, &status);
    if (done)
        *content = known->content;
    else
        done = read_content(source, asset, file, &status, NULL, content, error);
    close(file);
    return done;
}

bool asset_source_read(asset_source *source, const asset_ref *asset, asset_bytes *out, glisk_error *error)
{
    *out = (asset_bytes){0};
    struct stat status;
    int file = open_asset(source, asset, &status, error);
    if (file < 0)
        return false;
    uint8_t *bytes = malloc((size_t)status.st_size + 1);
    bool done = bytes ? read_content(source, asset, file, &status, bytes, &out->content, error)
                      : glisk_error_set(error, GLISK_ERROR_MEMORY, asset->pointer, "out of memory while reading \"%s\"",
                                        asset->reference);
    close(file);
    if (!done) {
        free(bytes);
        return false;
    }
    out->bytes = bytes;
    out->size = (size_t)status.st_size;
    return true;
}
