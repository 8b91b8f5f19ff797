/* A KTX2 file, given straight to its reader, which must write every sample and depend on no earlier one. */
#include "assets/ktx2/ktx2.h"
#include "fuzz.h"

static const asset_ref name = {.reference = "picture", .pointer = "/map"};

/* The texels, decoded over bytes of `filler`, or NULL. */
static uint8_t *decode_over(const ktx2_file *file, size_t samples, size_t size, int filler)
{
    uint8_t *texels = malloc(size);
    REQUIRE(texels);
    if (ktx2_decode(file, memset(texels, filler, size), samples))
        return texels;
    fuzz_check_refusal(file->error);
    free(texels);
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    glisk_error error = {0};
    ktx2_file file = {.whole = {bytes, size}, .asset = &name, .error = &error};
    if (!ktx2_open(&file)) {
        fuzz_check_refusal(&error);
        return 0;
    }
    uint64_t pixels = (uint64_t)file.width * file.height;
    if (pixels == 0 || pixels > fuzz_limits().image_pixels)
        return 0;
    size_t samples = 3 + size % 2, total = pixels * samples * sample_size(file.format.type);
    uint8_t *first = decode_over(&file, samples, total, 0);
    uint8_t *second = first ? decode_over(&file, samples, total, 255) : NULL;
    REQUIRE(!first || (second && memcmp(first, second, total) == 0));
    free(first);
    free(second);
    return 0;
}
