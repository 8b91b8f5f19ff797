/* Content keys for the cache. They are cryptographic, since one client must not be able to forge another's key. */
#ifndef GLISK_BASE_HASH_H
#define GLISK_BASE_HASH_H

#include <nettle/sha2.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    uint8_t bytes[SHA256_DIGEST_SIZE];
} digest;

typedef struct {
    struct sha256_ctx state;
    size_t waiting; /* keys are made of many small values, which are gathered so that SHA-256 gets whole blocks */
    uint8_t gathered[8 * SHA256_BLOCK_SIZE];
} hasher;

hasher hasher_begin(void);
void hasher_add_unbuffered(hasher *hash, const void *bytes, size_t size);

static inline void hasher_add(hasher *hash, const void *bytes, size_t size)
{
    if (size > sizeof hash->gathered - hash->waiting) {
        hasher_add_unbuffered(hash, bytes, size);
    } else if (size > 0) {
        memcpy(hash->gathered + hash->waiting, bytes, size);
        hash->waiting += size;
    }
}

/* Adds the terminator too, so that neighbouring texts cannot run together. */
void hasher_add_text(hasher *hash, const char *text);
digest hasher_end(hasher *hash);

digest digest_of(const void *bytes, size_t size);
/* Of up to `most` bytes from the file's start, which are also put in `bytes` unless that is NULL. Returns how many
 * there were, or -1 with errno. The file's offset stays where it is. */
int64_t digest_of_file(int file, size_t most, uint8_t *bytes, digest *out);
bool digest_equal(const digest *a, const digest *b);

#endif
