#include "assets/gltf/uri.h"

#include <ctype.h>
#include <curl/curl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "assets/gltf/fields.h"
#include "assets/store/source_data.h"

enum { LONGEST_URI = 4095 };

typedef struct {
    const char *path; /* or a whole data: URI */
    uint8_t *bytes;
    size_t size;
} side_file;

static bool is_data(const char *uri)
{
    return strncasecmp(uri, "data:", 5) == 0;
}

/* A percent sign that starts no escape stays, which suits the exporters that write a file's name as it is. */
static char *unescape(gltf_reader *reader, const json_place *owner, const char *uri)
{
    int length = 0;
    char *path = gltf_borrow(reader, owner, strlen(uri) + 1, 1);
    char *decoded = path ? curl_easy_unescape(NULL, uri, 0, &length) : NULL;
    if (!decoded)
        gltf_fail_memory(reader, owner);
    for (int i = 0; decoded && i < length; i++) {
        if (iscntrl((unsigned char)decoded[i]))
            gltf_fail(reader, owner, "the URI has a control character");
        path[i] = decoded[i] == '\\' ? '/' : decoded[i];
    }
    curl_free(decoded);
    return reader->failed ? NULL : path;
}

/* Looks at the decoded path, so that an escape can hide neither a scheme, a drive nor a leading slash. */
static bool check_path(gltf_reader *reader, const json_place *owner, const char *uri, const char *path)
{
    if (path[0] == '/' || path[strcspn(path, ":/")] == ':')
        return gltf_fail(
            reader, owner,
            "\"%.300s\" is a URL or an absolute path, which is never read; give a path relative to the model", uri);
    return path[0] || gltf_fail(reader, owner, "the URI is empty");
}

const char *uri_path(gltf_reader *reader, const json_place *owner)
{
    const char *uri = gltf_text(reader, owner, "uri", NULL);
    if (!uri || is_data(uri))
        return NULL;
    if (strlen(uri) > LONGEST_URI)
        gltf_fail(reader, owner, "the URI is too long");
    const char *path = unescape(reader, owner, uri);
    if (!path)
        return NULL;
    while (strncmp(path, "./", 2) == 0)
        path += 2;
    return check_path(reader, owner, uri, path) ? path : NULL;
}

static bool read_data(gltf_reader *reader, const json_place *owner, side_file *file)
{
    asset_bytes data = {0};
    glisk_error cause;
    if (!source_data_read(&(asset_ref){.reference = file->path}, reader->file->limits->asset_bytes, &data, &cause))
        return gltf_fail_with(reader, owner, &cause);
    file->bytes = data.bytes;
    file->size = data.size;
    return true;
}

static bool read_from_zip(gltf_reader *reader, const json_place *owner, side_file *file)
{
    const char *slash = strrchr(reader->entry, '/');
    int folder = slash ? (int)(slash + 1 - reader->entry) : 0;
    size_t size = (size_t)folder + strlen(file->path) + 1;
    char *path = gltf_borrow(reader, owner, size, 1);
    if (!path)
        return false;
    (void)snprintf(path, size, "%.*s%s", folder, reader->entry, file->path);
    if (!archive_clean_path(path))
        return gltf_fail(reader, owner, "\"%.300s\" leads outside the zip", file->path);
    glisk_error cause;
    const archive_entry *entry = archive_find(reader->zip, path, &cause);
    file->bytes = entry ? archive_read(reader->zip, entry, &cause) : NULL;
    if (!file->bytes)
        return gltf_fail_with(reader, owner, &cause);
    file->size = entry->size;
    return true;
}

static bool read_from_folder(gltf_reader *reader, const json_place *owner, side_file *file)
{
    const model_file *source = reader->file;
    if (!source->read_side)
        return gltf_fail(reader, owner, "it needs the file \"%.300s\"; send a .glb, or a zip that holds both",
                         file->path);
    uint8_t *bytes = NULL;
    reader->failed = !source->read_side(source->context, file->path, &bytes, &file->size, reader->error);
    file->bytes = reader->failed ? NULL : bytes;
    return !reader->failed;
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(((const side_file *)a)->path, ((const side_file *)b)->path);
}

static bool load(gltf_reader *reader, const json_place *owner, side_file *file)
{
    if (is_data(file->path))
        return read_data(reader, owner, file);
    if (!(reader->zip ? read_from_zip(reader, owner, file) : read_from_folder(reader, owner, file)))
        return false;
    reader->input_bytes += file->size;
    /* Counted too, since one file may be named in many spellings. */
    return gltf_spend(reader, owner, file->size, 1);
}

bool uri_read(gltf_reader *reader, const json_place *owner, gltf_span *out)
{
    const char *path = uri_path(reader, owner);
    side_file *file = gltf_borrow(reader, owner, 1, sizeof *file);
    if (!file)
        return false;
    file->path = path ? path : gltf_text(reader, owner, "uri", "");
    side_file **known = tsearch(file, &reader->side_files, compare_files);
    if (!known)
        return gltf_fail_memory(reader, owner);
    if (*known == file && !load(reader, owner, file))
        return false;
    *out = (gltf_span){(*known)->bytes, (*known)->size};
    return true;
}

static void release_file(void *file)
{
    free(((side_file *)file)->bytes);
}

void uri_release_files(gltf_reader *reader)
{
    tdestroy(reader->side_files, release_file);
}
