/* Shader programs, compiled on first use, with their uniforms set by name.
 *
 * A name that the program does not use is ignored, so one function can bind a shader library for all its users. A
 * uniform that it does use and that was not set since program_use() is an error, so no state outlives a pass. */
#ifndef GLISK_GPU_PROGRAM_H
#define GLISK_GPU_PROGRAM_H

#include "gpu/texture.h"

/* Selects the shader NAME.comp, or else NAME.vert with NAME.frag; `name` is kept. The macros to define follow, then
 * NULL; an argument may hold none, or several between commas. */
void program_use(gpu *g, const char *name, ...) __attribute__((sentinel));

/* Adds one to the macros that every program gets. */
void program_add_common_macro(gpu *g, const char *macro);

/* For a float, int, uint or bool. */
void uniform_number(gpu *g, const char *name, double value);
/* For a vec2 or ivec2. */
void uniform_pair(gpu *g, const char *name, double x, double y);
/* For a float vector or matrix, or a whole array of vec4. */
void uniform_floats(gpu *g, const char *name, const float *values);
/* For a sampler, an image or a table. */
void uniform_texture(gpu *g, const char *name, texture value);

/* The same for several, whose names share a prefix. */
void uniform_textures(gpu *g, const char *prefix, const char *const *names, const texture *values, size_t count);

/* Runs a compute program on at least so many threads. */
void program_run(gpu *g, int width, int height);

/* The same, for a program that takes its grid as the uniform `size`. */
void program_dispatch(gpu *g, int width, int height);

/* Runs it on the work groups that three words of a table count, from its word `first`. */
void program_run_indirect(gpu *g, texture table, size_t first, size_t most_threads);

/* True when the program may draw. */
bool program_ready(gpu *g);

void programs_destroy(gpu *g);

#endif
