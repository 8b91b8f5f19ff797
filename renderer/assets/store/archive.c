#include "assets/store/archive.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "assets/store/names.h"
#include "base/arena.h"

/* Deflate cannot do better than this, so a larger claim is false and need not be allocated. */
enum { DEFLATE_BEST_RATIO = 1032 };

/* The spellings of a path, from the loosest to the exact one. */
enum { FOLDED, COMPOSED, EXACT, SPELLINGS };

typedef struct {
    archive_entry entry;
    zip_uint64_t number; /* libzip's */
    const char *spellings[SPELLINGS];
} numbered_entry;

struct archive {
    zip_t *file;
    size_t size;
    archive_entry *entries;
    numbered_entry *index; /* in the same order */
    size_t count;
    uint64_t inflated, most_inflated;
    arena memory;
};

static bool fail_memory(glisk_error *error)
{
    return glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory while reading the zip");
}

bool archive_recognise(const uint8_t *bytes, size_t size)
{
    return size >= 4 && (memcmp(bytes, "PK\3\4", 4) == 0 || memcmp(bytes, "PK\5\6", 4) == 0);
}

bool archive_clean_path(char *path)
{
    if (path[0] == '/' || path[0] == '\\' || (isalpha((unsigned char)path[0]) && path[1] == ':'))
        return false;
    char *end = path;
    for (const char *part = path; *part;) {
        size_t length = strcspn(part, "/\\");
        const char *next = part + length + (part[length] != '\0');
        if (length == 2 && part[0] == '.' && part[1] == '.') {
            if (end == path)
                return false;
            while (end > path && *--end != '/')
                continue;
        } else if (length > 1 || (length == 1 && part[0] != '.')) {
            if (end > path)
                *end++ = '/';
            memmove(end, part, length);
            end += length;
        }
        part = next;
    }
    *end = '\0';
    return true;
}

static bool is_clutter(const char *path)
{
    return !path[0] || path[0] == '.' || strstr(path, "/.") || strncmp(path, "__MACOSX/", 9) == 0 ||
           strstr(path, "/__MACOSX/");
}

static int compare_spellings(const char *const *first, const char *const *second, int strictest)
{
    int order = 0;
    for (int i = FOLDED; order == 0 && i <= strictest; i++)
        order = strcmp(first[i], second[i]);
    return order;
}

static int compare_entries(const void *a, const void *b)
{
    return compare_spellings(((const numbered_entry *)a)->spellings, ((const numbered_entry *)b)->spellings, EXACT);
}

/* Frees `text`, which may be NULL. */
static const char *keep_text(archive *zip, char *text)
{
    const char *kept = arena_copy_text(&zip->memory, text);
    free(text);
    return kept;
}

static bool spell_entry(archive *zip, numbered_entry *item, glisk_error *error)
{
    item->spellings[FOLDED] = keep_text(zip, name_folded(item->entry.path));
    item->spellings[COMPOSED] = keep_text(zip, name_composed(item->entry.path));
    item->spellings[EXACT] = item->entry.path;
    return (item->spellings[FOLDED] && item->spellings[COMPOSED]) || fail_memory(error);
}

/* Leaves `out->path` NULL for an entry that is left out. */
static bool describe_entry(archive *zip, zip_uint64_t number, archive_entry *out, glisk_error *error)
{
    zip_stat_t facts;
    if (zip_stat_index(zip->file, number, ZIP_FL_ENC_GUESS, &facts) != 0)
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "the zip is damaged: %s", zip_strerror(zip->file));
    size_t length = strlen(facts.name);
    if (length == 0 || strchr("/\\", facts.name[length - 1]))
        return true;
    char *path = arena_copy_text(&zip->memory, facts.name);
    if (!path)
        return fail_memory(error);
    if (!archive_clean_path(path))
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "the zip entry \"%.300s\" lies outside the archive",
                               facts.name);
    if (!is_clutter(path))
        *out = (archive_entry){.path = path, .size = facts.size};
    return true;
}

static bool list_entries(archive *zip, glisk_error *error)
{
    size_t total = (size_t)zip_get_num_entries(zip->file, 0);
    numbered_entry *found = arena_allocate(&zip->memory, total, sizeof *found);
    zip->entries = arena_allocate(&zip->memory, total, sizeof *zip->entries);
    zip->index = found;
    if (!found || !zip->entries)
        return fail_memory(error);
    for (size_t i = 0; i < total; i++) {
        found[zip->count].number = i;
        if (!describe_entry(zip, i, &found[zip->count].entry, error))
            return false;
        if (found[zip->count].entry.path && !spell_entry(zip, &found[zip->count++], error))
            return false;
    }
    qsort(found, zip->count, sizeof *found, compare_entries);
    for (size_t i = 0; i < zip->count; i++) {
        if (i > 0 && compare_entries(&found[i - 1], &found[i]) == 0)
            return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "the zip has two entries named \"%.300s\"",
                                   found[i].entry.path);
        zip->entries[i] = found[i].entry;
    }
    return true;
}

static zip_t *open_file(const uint8_t *bytes, size_t size, glisk_error *error)
{
    zip_error_t cause;
    zip_error_init(&cause);
    zip_source_t *source = zip_source_buffer_create(bytes, size, 0, &cause);
    zip_t *file = source ? zip_open_from_source(source, ZIP_RDONLY, &cause) : NULL;
    if (!file) {
        zip_source_free(source);
        if (zip_error_code_zip(&cause) == ZIP_ER_NOZIP)
            glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "not a zip, or a truncated one: it has no directory");
        else
            glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "the zip is damaged: %s", zip_error_strerror(&cause));
    }
    zip_error_fini(&cause);
    return file;
}

archive *archive_open(const uint8_t *bytes, size_t size, const glisk_limits *limits, glisk_error *error)
{
    archive *zip = calloc(1, sizeof *zip);
    if (!zip) {
        fail_memory(error);
        return NULL;
    }
    zip->size = size;
    zip->most_inflated = limits->asset_bytes;
    zip->file = open_file(bytes, size, error);
    if (!zip->file || !list_entries(zip, error))
        archive_close(&zip);
    return zip;
}

void archive_close(archive **zip)
{
    if (!*zip)
        return;
    zip_discard((*zip)->file);
    arena_free(&(*zip)->memory);
    free(*zip);
    *zip = NULL;
}

const archive_entry *archive_entries(const archive *zip, size_t *count)
{
    *count = zip->count;
    return zip->entries;
}

/* The first entry that does not sort before `wanted`. */
static size_t first_from(const archive *zip, const char *const *wanted, int strictest)
{
    size_t low = 0, high = zip->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_spellings(zip->index[middle].spellings, wanted, strictest) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool matches(const archive *zip, size_t at, const char *const *wanted, int strictest)
{
    return at < zip->count && compare_spellings(zip->index[at].spellings, wanted, strictest) == 0;
}

static const archive_entry *find_closest(const archive *zip, const char *const *wanted, glisk_error *error)
{
    for (int strictest = EXACT; strictest >= FOLDED; strictest--) {
        size_t at = first_from(zip, wanted, strictest);
        if (!matches(zip, at, wanted, strictest))
            continue;
        if (!matches(zip, at + 1, wanted, strictest))
            return &zip->entries[at];
        glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "\"%.300s\" could be \"%.300s\" or \"%.300s\" in the zip",
                        wanted[EXACT], zip->entries[at].path, zip->entries[at + 1].path);
        return NULL;
    }
    glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "\"%.300s\" is not in the zip", wanted[EXACT]);
    return NULL;
}

const archive_entry *archive_find(const archive *zip, const char *path, glisk_error *error)
{
    char *folded = name_folded(path), *composed = name_composed(path);
    const archive_entry *entry = NULL;
    if (folded && composed)
        entry = find_closest(zip, (const char *[]){[FOLDED] = folded, [COMPOSED] = composed, [EXACT] = path}, error);
    else
        fail_memory(error);
    free(folded);
    free(composed);
    return entry;
}

static bool fail_entry(const archive_entry *entry, const char *cause, glisk_error *error)
{
    return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "cannot read the zip entry \"%.300s\": %s", entry->path,
                           cause);
}

static bool inflate_entry(archive *zip, const archive_entry *entry, uint8_t *bytes, glisk_error *error)
{
    zip_file_t *stream = zip_fopen_index(zip->file, zip->index[entry - zip->entries].number, 0);
    if (!stream)
        return fail_entry(entry, zip_strerror(zip->file), error);
    /* Reading past the end finds a size that is false, and makes libzip compare the checksum. */
    uint8_t beyond;
    zip_int64_t got = zip_fread(stream, bytes, entry->size), more = got < 0 ? -1 : zip_fread(stream, &beyond, 1);
    bool whole = (uint64_t)got == entry->size && more == 0;
    if (!whole)
        fail_entry(entry, more < 0 ? zip_file_strerror(stream) : "its size is not what the zip says", error);
    zip_fclose(stream);
    return whole;
}

static bool admit_entry(archive *zip, const archive_entry *entry, glisk_error *error)
{
    if (entry->size > zip->most_inflated - zip->inflated)
        return glisk_error_set(error, GLISK_ERROR_TOO_LARGE, NULL,
                               "with \"%.300s\" (%" PRIu64
                               " bytes) the zip inflates past the limit asset_bytes, %" PRIu64,
                               entry->path, entry->size, zip->most_inflated);
    if (entry->size / DEFLATE_BEST_RATIO > zip->size)
        return fail_entry(entry, "it claims more bytes than a zip of this size can hold", error);
    zip->inflated += entry->size;
    return true;
}

uint8_t *archive_read(archive *zip, const archive_entry *entry, glisk_error *error)
{
    if (!admit_entry(zip, entry, error))
        return NULL;
    uint8_t *bytes = malloc(entry->size + 1);
    if (bytes ? inflate_entry(zip, entry, bytes, error) : fail_memory(error))
        return bytes;
    free(bytes);
    return NULL;
}

archive_matches archive_match(const archive *zip, bool (*matches)(const char *path))
{
    size_t count;
    const archive_entry *entries = archive_entries(zip, &count);
    archive_matches found = {0};
    for (size_t i = 0; i < count; i++) {
        if (!matches(entries[i].path))
            continue;
        size_t length = strlen(found.names);
        (void)snprintf(found.names + length, sizeof found.names - length, "%s\"%s\"", found.count++ ? ", " : "",
                       entries[i].path);
        found.last = &entries[i];
    }
    return found;
}
