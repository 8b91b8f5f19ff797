/* A validated, immutable render request. Nothing here needs a device or opens an asset. */
#ifndef GLISK_REQUEST_H
#define GLISK_REQUEST_H

#include <stddef.h>

#include "glisk/error.h"
#include "glisk/limits.h"

typedef struct glisk_request glisk_request;

/* `json` needs no terminator and may be freed afterwards. Safe on any thread. */
glisk_request *glisk_request_parse(const char *json, size_t size, const glisk_limits *limits, glisk_error *error);
void glisk_request_destroy(glisk_request **request);

/* Remembers the objects of the latest request that had many. One whose `scene.objects` and `scene.materials` are the
 * same text shares them, so another view of a large scene is parsed and hashed in next to no time. Threads may share a
 * cache, but must all give the same limits. A NULL cache remembers nothing. Requests may outlive the cache. */
typedef struct glisk_request_cache glisk_request_cache;

glisk_request_cache *glisk_request_cache_create(void);
void glisk_request_cache_clear(glisk_request_cache *cache);
void glisk_request_cache_destroy(glisk_request_cache **cache);
glisk_request *glisk_request_parse_cached(glisk_request_cache *cache, const char *json, size_t size,
                                          const glisk_limits *limits, glisk_error *error);

/* The most memory that parsing this text takes, found without allocating. Fails if it is not JSON or past a limit. */
bool glisk_request_measure(const char *json, size_t size, const glisk_limits *limits, uint64_t *bytes,
                           glisk_error *error);

/* The size of the pixels that rendering it returns. */
uint64_t glisk_request_image_bytes(const glisk_request *request);

/* Applies "/json/pointer=value" assignments in order and returns the new text, which the caller frees. A value is JSON,
 * or else a string. Absent parent objects are made. */
char *glisk_request_edit(const char *json, size_t size, const char *const *assignments, size_t count,
                         const glisk_limits *limits, glisk_error *error);

/* The JSON Schema of a request, or the same as a Markdown page. The caller frees the text. */
char *glisk_request_schema(void);
char *glisk_request_manual(void);

#endif
