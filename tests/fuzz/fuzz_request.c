/* A request, and the scene that it describes. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_build_scene((const char *)bytes, size);
    return 0;
}
