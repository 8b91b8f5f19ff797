#include "gltf/uri.h"

#include <ctype.h>
#include <inttypes.h>
#include <nettle/base64.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "gltf/fields.h"

enum { LONGEST_PATH = 4095 };

typedef struct {
    const char *path;
    uint8_t *bytes;
    size_t size;
} side_file;

static bool is_data(const char *uri)
{
    return strncasecmp(uri, "data:", 5) == 0;
}

/* A percent sign that starts no escape stays, since exporters often write a file's name as it is. */
static size_t unescape(const char *text, char *out)
{
    size_t length = 0;
    for (; *text; text++) {
        bool escape = text[0] == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]);
        out[length++] = escape ? (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16) : *text;
        text += escape ? 2 : 0;
    }
    out[length] = '\0';
    return length;
}

/* Looks at the decoded path, so that an escape can hide neither a scheme, a drive nor a leading slash. */
static bool check_path(gltf_reader *reader, const json_place *owner, const char *uri, const char *path)
{
    if (path[0] == '/' || path[strcspn(path, ":/")] == ':')
        return gltf_fail(
            reader, owner,
            "\"%.300s\" is a URL or an absolute path, which is never read; give a path relative to the model", uri);
    for (const char *c = path; *c; c++)
        if (iscntrl((unsigned char)*c))
            return gltf_fail(reader, owner, "the URI has a control character");
    return path[0] || gltf_fail(reader, owner, "the URI is empty");
}

const char *uri_path(gltf_reader *reader, const json_place *owner)
{
    const char *uri = gltf_text(reader, owner, "uri", NULL);
    if (!uri || is_data(uri))
        return NULL;
    char *path = gltf_borrow(reader, owner, strlen(uri) + 1, 1);
    if (!path)
        return NULL;
    size_t length = unescape(uri, path);
    if (length != strlen(path) || length > LONGEST_PATH) {
        gltf_fail(reader, owner, length > LONGEST_PATH ? "the URI is too long" : "the URI has a control character");
        return NULL;
    }
    for (char *slash = strchr(path, '\\'); slash; slash = strchr(slash, '\\'))
        *slash = '/';
    while (strncmp(path, "./", 2) == 0)
        path += 2;
    return check_path(reader, owner, uri, path) ? path : NULL;
}

static bool read_data(gltf_reader *reader, const json_place *owner, const char *uri, gltf_span *out)
{
    const char *comma = strchr(uri, ',');
    if (!comma)
        return gltf_fail(reader, owner, "the data: URI has no comma");
    char *bytes = gltf_borrow(reader, owner, strlen(comma), 1);
    if (!bytes)
        return false;
    *out = (gltf_span){(uint8_t *)bytes, unescape(comma + 1, bytes)};
    if (comma - uri < 7 || strncasecmp(comma - 7, ";base64", 7) != 0)
        return true;
    /* In place: each byte is written behind the character that completes it. Missing padding is forgiven. */
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    return base64_decode_update(&decoder, &out->size, (uint8_t *)bytes, out->size, bytes) ||
           gltf_fail(reader, owner, "the data: URI is not valid base64");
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

static bool read_file(gltf_reader *reader, const json_place *owner, const char *path, gltf_span *out)
{
    side_file *file = gltf_borrow(reader, owner, 1, sizeof *file);
    if (!file)
        return false;
    file->path = path;
    side_file **known = tsearch(file, &reader->side_files, compare_files);
    if (!known)
        return gltf_fail_with(reader, owner, &(glisk_error){.code = GLISK_ERROR_MEMORY, .detail = "out of memory"});
    if (*known == file) {
        if (!(reader->zip ? read_from_zip(reader, owner, file) : read_from_folder(reader, owner, file)))
            return false;
        reader->input_bytes += file->size;
    }
    *out = (gltf_span){(*known)->bytes, (*known)->size};
    /* Counted, since one file may be named in many spellings. */
    return gltf_spend(reader, owner, file->size, 1);
}

bool uri_read(gltf_reader *reader, const json_place *owner, gltf_span *out)
{
    const char *path = uri_path(reader, owner);
    if (reader->failed)
        return false;
    return path ? read_file(reader, owner, path, out)
                : read_data(reader, owner, gltf_text(reader, owner, "uri", ""), out);
}

static void release_file(void *file)
{
    free(((side_file *)file)->bytes);
}

void uri_release_files(gltf_reader *reader)
{
    tdestroy(reader->side_files, release_file);
}
