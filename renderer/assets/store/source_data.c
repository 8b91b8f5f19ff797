#include "assets/store/source_data.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>

/* As in browsers, the padding may be left out. */
static bool decode_base64(const char *text, size_t size, asset_bytes *out)
{
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    if (!base64_decode_update(&decoder, &out->size, out->bytes, size, text))
        return false;
    uint8_t none;
    for (int i = 0; i < 2 && !base64_decode_final(&decoder); i++)
        base64_decode_single(&decoder, &none, '=');
    return base64_decode_final(&decoder);
}

static bool decode(const asset_ref *asset, const char *comma, asset_bytes *out, glisk_error *error)
{
    static const char MARK[] = ";base64";
    size_t mark = sizeof MARK - 1;
    bool base64 = (size_t)(comma - asset->reference) >= mark && strncasecmp(comma - mark, MARK, mark) == 0;
    int size = 0;
    char *text = curl_easy_unescape(NULL, comma + 1, 0, &size);
    out->bytes = text ? malloc((size_t)size + 1) : NULL;
    out->size = (size_t)size;
    bool ok = true;
    if (!out->bytes)
        ok = glisk_error_set(error, GLISK_ERROR_MEMORY, asset->pointer, "out of memory for a data: URI");
    else if (!base64)
        memcpy(out->bytes, text, out->size);
    else if (!decode_base64(text, (size_t)size, out))
        ok = glisk_error_set(error, GLISK_ERROR_INVALID, asset->pointer,
                             "the data: URI is not valid base64; it may have been cut short");
    curl_free(text);
    return ok;
}

bool source_data_read(const asset_ref *asset, uint64_t most_bytes, asset_bytes *out, glisk_error *error)
{
    const char *comma = strchr(asset->reference, ',');
    if (!comma)
        return glisk_error_set(error, GLISK_ERROR_INVALID, asset->pointer,
                               "a data: URI needs a comma before its content, as in data:image/png;base64,iVBO...");
    bool ok = decode(asset, comma, out, error);
    if (ok && out->size > most_bytes)
        ok = glisk_error_set(error, GLISK_ERROR_TOO_LARGE, asset->pointer,
                             "the data: URI holds %zu bytes, more than the limit asset_bytes, %" PRIu64, out->size,
                             most_bytes);
    if (ok) {
        out->content = digest_of(out->bytes, out->size);
        return true;
    }
    free(out->bytes);
    *out = (asset_bytes){0};
    return false;
}
