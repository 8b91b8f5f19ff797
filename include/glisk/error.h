/* Why a call failed. Every call that can fail returns false (or NULL) and fills one of these. */
#ifndef GLISK_ERROR_H
#define GLISK_ERROR_H

#include <stdbool.h>

typedef enum {
    GLISK_OK,
    GLISK_ERROR_SYNTAX,    /* not JSON; the detail has the line and column */
    GLISK_ERROR_TOO_LARGE, /* past a glisk_limits value; the detail names the limit */
    GLISK_ERROR_INVALID,   /* a bad value or an unreadable asset */
    GLISK_ERROR_MISSING,   /* assets that are not here, listed in `missing` */
    GLISK_ERROR_CANCELLED, /* the caller's progress callback said stop */
    GLISK_ERROR_MEMORY,    /* out of host or device memory; the renderer is still usable */
    GLISK_ERROR_DEVICE,    /* no device, or its context is lost: destroy the renderer */
    GLISK_ERROR_IO,        /* a file could not be read or written */
    GLISK_ERROR_FULL,      /* the asset store takes no more */
    GLISK_ERROR_BUSY,      /* others hold the room that it needs; it may succeed later */
    GLISK_ERROR_HISTORY,   /* a frame's sequence has lost its history */
} glisk_error_code;

/* Plain data with no pointers, so it can be copied between processes. All text is valid UTF-8. */
typedef struct {
    glisk_error_code code;
    char pointer[512];  /* JSON Pointer of the value at fault; empty for the whole request */
    char detail[1024];  /* the cause, in plain words */
    char missing[8192]; /* GLISK_ERROR_MISSING: the references, each ended by a newline */
} glisk_error;

/* Fills `error` and returns false. `pointer` may be NULL. */
bool glisk_error_set(glisk_error *error, glisk_error_code code, const char *pointer, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
