#include <stdlib.h>
#include <zip.h>

#include "assets/bundle/bundle.h"

enum { FIRST_DOS_DATE = 1 << 5 | 1 }; /* 1 January 1980 */

/* Nothing is compressed, so that the bytes do not depend on the version of zlib. */
static bool add_entry(zip_t *zip, const bundle_entry *entry)
{
    zip_source_t *content = zip_source_buffer(zip, entry->bytes, entry->size, 0);
    zip_int64_t index = content ? zip_file_add(zip, entry->name, content, ZIP_FL_ENC_GUESS) : -1;
    if (index < 0) {
        zip_source_free(content);
        return false;
    }
    return zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0 &&
           zip_file_set_dostime(zip, (zip_uint64_t)index, 0, FIRST_DOS_DATE, 0) == 0;
}

static uint8_t *copy_out(zip_source_t *memory, size_t *size)
{
    zip_stat_t status;
    if (zip_source_stat(memory, &status) != 0 || zip_source_open(memory) != 0)
        return NULL;
    *size = status.size;
    uint8_t *bytes = malloc(*size + 1);
    if (bytes && zip_source_read(memory, bytes, *size) != (zip_int64_t)*size) {
        free(bytes);
        bytes = NULL;
    }
    zip_source_close(memory);
    return bytes;
}

uint8_t *bundle_zip_make(const bundle_entry *entries, size_t count, size_t *size, glisk_error *error)
{
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *zip = memory ? zip_open_from_source(memory, ZIP_TRUNCATE, NULL) : NULL;
    if (zip)
        zip_source_keep(memory);
    bool ok = zip != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_entry(zip, &entries[i]);
    ok = ok && zip_close(zip) == 0;
    uint8_t *bytes = ok ? copy_out(memory, size) : NULL;
    if (!bytes)
        glisk_error_set(error, GLISK_ERROR_IO, NULL, "cannot make a zip: %s",
                        zip && !ok ? zip_strerror(zip) : "out of memory");
    if (zip && !ok)
        zip_discard(zip);
    zip_source_free(memory);
    return bytes;
}
