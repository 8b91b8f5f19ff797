/* Assembles an embedded shader: GLSL has no #include of its own. */
#ifndef GLISK_GPU_SHADER_SOURCE_H
#define GLISK_GPU_SHADER_SOURCE_H

#include <stdbool.h>

bool shader_exists(const char *pass, const char *extension);

/* The text of PASS.EXTENSION, in whichever folder, with `macros` after its #version line and its includes in place. The
 * caller frees it; NULL when a file is absent or memory ran out. */
char *shader_source(const char *pass, const char *extension, const char *macros);

#endif
