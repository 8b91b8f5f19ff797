#include "assets/store/source.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "assets/store/library.h"
#include "assets/store/source_data.h"
#include "assets/store/store.h"
#include "base/text.h"

/* File times tick as slowly as every 2 s, so a file that is younger can change again without its times changing. */
enum { SETTLED_SECONDS = 3, REMEMBERED_FILES = 1021 };

typedef struct {
    bool used;
    struct stat status;
    digest content;
} remembered_file;

struct asset_source {
    char *library, *data_dir;
    bool trusted;
    uint64_t most_bytes;
    remembered_file files[REMEMBERED_FILES]; /* by inode; a collision only costs a read */
};

reference_kind reference_kind_of(const char *reference)
{
    if (strncasecmp(reference, "sha256:", strlen("sha256:")) == 0)
        return REFERENCE_STORED;
    if (strncasecmp(reference, "data:", strlen("data:")) == 0)
        return REFERENCE_DATA;
    return strncmp(reference + strcspn(reference, ":/"), "://", strlen("://")) == 0 ? REFERENCE_URL : REFERENCE_PATH;
}

const char *asset_label(const asset_ref *asset)
{
    return reference_kind_of(asset->reference) == REFERENCE_DATA ? "data:..." : asset->reference;
}

bool asset_fail(const asset_ref *asset, glisk_error *error, glisk_error_code code, const char *format, ...)
{
    char cause[sizeof error->detail];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return glisk_error_set(error, code, asset->pointer, "\"%.600s\" %s", asset_label(asset), cause);
}

bool asset_fail_memory(const asset_ref *asset, glisk_error *error)
{
    return asset_fail(asset, error, GLISK_ERROR_MEMORY, "cannot be loaded: out of memory");
}

char *asset_source_resolve(const asset_ref *parent, const char *found, glisk_error *error)
{
    bool is_path = reference_kind_of(found) == REFERENCE_PATH;
    if (is_path && reference_kind_of(parent->reference) != REFERENCE_PATH) {
        glisk_error_set(error, GLISK_ERROR_INVALID, parent->pointer,
                        "\"%s\" refers to \"%.300s\", but an uploaded or inline file has no files beside it; upload a "
                        "model as a zip or a GLB, and a texture set to /v1/materials",
                        asset_label(parent), found);
        return NULL;
    }
    const char *slash = is_path && found[0] != '/' ? strrchr(parent->reference, '/') : NULL;
    char *joined;
    if (asprintf(&joined, "%.*s%s", slash ? (int)(slash + 1 - parent->reference) : 0, parent->reference, found) >= 0)
        return joined;
    asset_fail_memory(parent, error);
    return NULL;
}

asset_source *asset_source_create(const char *library, const char *data_dir, bool trusted, const glisk_limits *limits,
                                  glisk_error *error)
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
    if (source) {
        source->library = library ? strdup(library) : NULL;
        source->data_dir = data_dir ? strdup(data_dir) : NULL;
    }
    if (!source || (library && !source->library) || (data_dir && !source->data_dir)) {
        asset_source_destroy(&source);
        glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
        return NULL;
    }
    source->trusted = trusted;
    source->most_bytes = limits->asset_bytes;
    return source;
}

void asset_source_destroy(asset_source **source)
{
    if (*source) {
        free((*source)->library);
        free((*source)->data_dir);
    }
    free(*source);
    *source = NULL;
}

/* Sets `*content` to what a stored asset must hash to. */
static int open_reference(const asset_source *source, const asset_ref *asset, digest *content, glisk_error *error)
{
    reference_kind kind = reference_kind_of(asset->reference);
    if (kind == REFERENCE_PATH)
        return library_open(source->library, source->trusted, asset, error);
    if (kind == REFERENCE_URL) {
        glisk_error_set(error, GLISK_ERROR_INVALID, asset->pointer,
                        "\"%.300s\" is a URL, which is never fetched; upload the file, or give its path in the library",
                        asset->reference);
        return -1;
    }
    glisk_asset_id id;
    int file = glisk_asset_id_parse(asset->reference, &id, error) ? glisk_store_open(source->data_dir, &id, error) : -1;
    if (file < 0)
        text_copy(error->pointer, sizeof error->pointer, asset->pointer ? asset->pointer : "");
    else
        *content = store_digest_of(&id);
    return file;
}

static bool check_size(int file, const asset_ref *asset, uint64_t most_bytes, struct stat *status, glisk_error *error)
{
    if (fstat(file, status) != 0)
        return asset_fail(asset, error, GLISK_ERROR_IO, "cannot be read: %m");
    return (uint64_t)status->st_size <= most_bytes ||
           asset_fail(asset, error, GLISK_ERROR_TOO_LARGE,
                      "has %" PRIu64 " bytes, more than the limit asset_bytes, %" PRIu64, (uint64_t)status->st_size,
                      most_bytes);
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

/* Hashes the file, and puts it in `bytes` unless that is NULL. For a `stored` asset, `*content` comes in as its id. */
static bool read_content(int file, const asset_ref *asset, const struct stat *status, bool stored, uint8_t *bytes,
                         digest *content, glisk_error *error)
{
    glisk_asset_id id = store_id_of(content);
    digest wanted = *content;
    struct stat after;
    int64_t size = digest_of_file(file, (size_t)status->st_size, bytes, content);
    if (size < 0 || fstat(file, &after) != 0)
        return asset_fail(asset, error, GLISK_ERROR_IO, "cannot be read: %m");
    if (stored)
        return digest_equal(content, &wanted) || store_fail_damaged(&id, asset->pointer, error);
    /* Not the change time: renaming a new version over this one moves it, and leaves what was read whole. */
    return (size == status->st_size && after.st_size == size && same_time(after.st_mtim, status->st_mtim)) ||
           asset_fail(asset, error, GLISK_ERROR_INVALID, "changed while it was being read");
}

static bool read_whole(int file, const asset_ref *asset, const struct stat *status, bool stored, asset_bytes *out,
                       glisk_error *error)
{
    out->size = (size_t)status->st_size;
    out->bytes = malloc(out->size + 1);
    if (out->bytes ? read_content(file, asset, status, stored, out->bytes, &out->content, error)
                   : asset_fail_memory(asset, error))
        return true;
    free(out->bytes);
    *out = (asset_bytes){0};
    return false;
}

bool asset_file_read(int file, const asset_ref *asset, uint64_t most_bytes, asset_bytes *out, glisk_error *error)
{
    struct stat status;
    return check_size(file, asset, most_bytes, &status, error) && read_whole(file, asset, &status, false, out, error);
}

/* Without `keep`, only the digest is wanted, and the file is read only if that is not known. */
static bool load(asset_source *source, const asset_ref *asset, bool keep, asset_bytes *out, glisk_error *error)
{
    *out = (asset_bytes){0};
    reference_kind kind = reference_kind_of(asset->reference);
    if (kind == REFERENCE_DATA)
        return source_data_read(asset, source->most_bytes, out, error);
    int file = open_reference(source, asset, &out->content, error);
    if (file < 0)
        return false;
    time_t began = time(NULL);
    struct stat status = {0};
    bool stored = kind == REFERENCE_STORED, done = check_size(file, asset, source->most_bytes, &status, error);
    remembered_file *known = &source->files[(status.st_ino ^ status.st_dev) % REMEMBERED_FILES];
    if (done && keep)
        done = read_whole(file, asset, &status, stored, out, error);
    else if (done && !stored && known->used && same_status(&known->status, &status))
        out->content = known->content;
    else if (done && !stored)
        done = read_content(file, asset, &status, false, NULL, &out->content, error);
    if (done && !stored)
        *known = (remembered_file){is_settled(&status, began), status, out->content};
    close(file);
    return done;
}

bool asset_source_identify(asset_source *source, const asset_ref *asset, digest *content, glisk_error *error)
{
    asset_bytes file;
    bool done = load(source, asset, false, &file, error);
    *content = file.content;
    free(file.bytes);
    return done;
}

bool asset_source_read(asset_source *source, const asset_ref *asset, asset_bytes *out, glisk_error *error)
{
    return load(source, asset, true, out, error);
}
