#include "base/hash.h"

#include <string.h>

hasher hasher_begin(void)
{
    hasher hash;
    sha256_init(&hash.state);
    return hash;
}

void hasher_add(hasher *hash, const void *bytes, size_t size)
{
    if (size > 0)
        sha256_update(&hash->state, size, bytes);
}

void hasher_add_text(hasher *hash, const char *text)
{
    hasher_add(hash, text, strlen(text) + 1);
}

digest hasher_end(hasher *hash)
{
    digest result;
    sha256_digest(&hash->state, sizeof result.bytes, result.bytes);
    return result;
}

digest digest_of(const void *bytes, size_t size)
{
    hasher hash = hasher_begin();
    hasher_add(&hash, bytes, size);
    return hasher_end(&hash);
}

bool digest_equal(const digest *a, const digest *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}
