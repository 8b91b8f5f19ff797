/* A read-only zip in memory. Errors give the cause and the entry; the caller adds the archive's name and pointer. */
#ifndef GLISK_ASSETS_STORE_ARCHIVE_H
#define GLISK_ASSETS_STORE_ARCHIVE_H

#include "glisk/limits.h"

typedef struct archive archive;

typedef struct {
    const char *path; /* UTF-8, as archive_clean_path leaves it */
    uint64_t size;    /* inflated, as the archive claims */
} archive_entry;

/* Whether the bytes start as a zip does. */
bool archive_recognise(const uint8_t *bytes, size_t size);

/* `bytes` must outlive the archive. Folders, __MACOSX and names that start with a dot are left out. An entry whose
 * path is absolute or leaves the archive is an error. */
archive *archive_open(const uint8_t *bytes, size_t size, const glisk_limits *limits, glisk_error *error);
void archive_close(archive **zip);

/* Sorted by path, whatever its letter case. */
const archive_entry *archive_entries(const archive *zip, size_t *count);

/* The entry at a clean `path`, or else the only one that differs from it just in how its accents are encoded, or
 * else also in letter case. */
const archive_entry *archive_find(const archive *zip, const char *path, glisk_error *error);

/* `entry->size` bytes from malloc, or NULL. All the reads of one archive together stay within the limit asset_bytes,
 * which is checked before anything is inflated. */
uint8_t *archive_read(archive *zip, const archive_entry *entry, glisk_error *error);

/* In place: backslashes become slashes, and "." and ".." are resolved. False if the path is absolute or climbs out. */
bool archive_clean_path(char *path);

/* The entries whose paths match: how many, the last, and for a message their paths in quotes. */
typedef struct {
    size_t count;
    const archive_entry *last;
    char names[700];
} archive_matches;

archive_matches archive_match(const archive *zip, bool (*matches)(const char *path));

#endif
