#include "base/hash.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

hasher hasher_begin(void)
{
    hasher hash;
    sha256_init(&hash.state);
    hash.waiting = 0;
    return hash;
}

void hasher_add_unbuffered(hasher *hash, const void *bytes, size_t size)
{
    sha256_update(&hash->state, hash->waiting, hash->gathered);
    hash->waiting = 0;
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
    hasher_add_unbuffered(hash, NULL, 0);
    sha256_digest(&hash->state, sizeof result.bytes, result.bytes);
    return result;
}

digest digest_of(const void *bytes, size_t size)
{
    hasher hash = hasher_begin();
    hasher_add(&hash, bytes, size);
    return hasher_end(&hash);
}

int64_t digest_of_file(int file, size_t most, uint8_t *bytes, digest *out)
{
    uint8_t scratch[1 << 16];
    hasher hash = hasher_begin();
    size_t done = 0;
    for (ssize_t count = 1; count > 0 && done < most; done += (size_t)count) {
        uint8_t *chunk = bytes ? bytes + done : scratch;
        count = TEMP_FAILURE_RETRY(pread(file, chunk, MIN(most - done, sizeof scratch), (off_t)done));
        if (count < 0)
            return -1;
        hasher_add(&hash, chunk, (size_t)count);
    }
    *out = hasher_end(&hash);
    return (int64_t)done;
}

bool digest_equal(const digest *a, const digest *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}
