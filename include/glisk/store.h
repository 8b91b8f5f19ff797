/* The asset store: uploaded files, named by their SHA-256, in a data directory that any number of threads, processes
 * and replicas may share. Nothing is written there before the first upload. `data_dir` may be NULL, for a store that is
 * empty and takes nothing. No error names the directory, so errors may be shown to clients. */
#ifndef GLISK_STORE_H
#define GLISK_STORE_H

#include <time.h>

#include "glisk/request.h"

typedef struct {
    char text[sizeof "sha256:" + 64]; /* "sha256:HEX", in lower case */
} glisk_asset_id;

typedef struct {
    glisk_asset_id id;
    uint64_t size;
    time_t last_used; /* uploaded, asked for or rendered, to the minute */
} glisk_stored_asset;

typedef struct glisk_upload glisk_upload;

/* Takes "sha256:HEX" or the bare digits, in either letter case. */
bool glisk_asset_id_parse(const char *text, glisk_asset_id *id, glisk_error *error);
glisk_asset_id glisk_asset_id_of(const void *bytes, size_t size);

/* For a daemon's start: refuses a store of another format, and clears away what killed uploads left. */
bool glisk_store_check(const char *data_dir, glisk_error *error);

/* A descriptor to read the asset from, or -1, with GLISK_ERROR_MISSING if it is not there. This counts as a use. */
int glisk_store_open(const char *data_dir, const glisk_asset_id *id, glisk_error *error);

typedef enum { GLISK_VERIFY_ALWAYS, GLISK_VERIFY_IF_CHANGED } glisk_verify;

/* The same, but it hashes the content, and a damaged asset counts as missing. */
int glisk_store_open_verified(const char *data_dir, const glisk_asset_id *id, glisk_verify when, glisk_error *error);

/* Whether every id that the request itself names is there, and whole. If not, `error` lists as many as fit. */
bool glisk_store_has_assets(const char *data_dir, const glisk_request *request, glisk_error *error);

/* If `error` lists missing assets, adds the request's paths that a daemon's library lacks. `library` and `request` may
 * be NULL. */
void glisk_library_add_missing(const char *library, const glisk_request *request, glisk_error *error);

/* Sorted by id. The caller frees `*assets`. */
bool glisk_store_list(const char *data_dir, glisk_stored_asset **assets, size_t *count, glisk_error *error);

/* Removes an asset that was listed, unless it has been used since. */
bool glisk_store_remove(const char *data_dir, const glisk_stored_asset *asset, bool *removed, glisk_error *error);

/* An upload needs constant memory. When glisk_upload_finish succeeds the asset is whole and on disk; otherwise, also
 * after a crash, there is none. Past the limit store_bytes or on a full disk the error is GLISK_ERROR_FULL, but an
 * asset that is stored already is always accepted. `expected` may be NULL. */
glisk_upload *glisk_upload_begin(const char *data_dir, const glisk_limits *limits, glisk_error *error);
bool glisk_upload_add(glisk_upload *upload, const void *bytes, size_t size, glisk_error *error);
bool glisk_upload_finish(glisk_upload *upload, const glisk_asset_id *expected, glisk_asset_id *id, glisk_error *error);
void glisk_upload_destroy(glisk_upload **upload);

#endif
