/* The files of shaders/, embedded at build time. */
#ifndef GLISK_GPU_SHADER_FILES_H
#define GLISK_GPU_SHADER_FILES_H

typedef struct {
    const char *name; /* below shaders/; NULL ends the list */
    const char *text;
} shader_file;

enum { MOST_SHADER_FILES = 256 };

extern const shader_file shader_files[];

#endif
