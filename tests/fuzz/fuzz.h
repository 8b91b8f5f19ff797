/* What the libFuzzer targets share. */
#ifndef GLISK_TESTS_FUZZ_H
#define GLISK_TESTS_FUZZ_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "glisk/limits.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Ends the run as a finding, which libFuzzer saves. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Small, so that an input which is slow or takes much memory is a finding. */
glisk_limits fuzz_limits(void);

/* A refusal must blame the input, and be fit for a problem document. */
void fuzz_check_refusal(const glisk_error *error);

/* Takes a request as far as a worker does before it needs a device. Its only assets are data: URIs. */
void fuzz_build_scene(const char *json, size_t size);

#endif
