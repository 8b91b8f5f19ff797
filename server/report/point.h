/* Turns a point's line into its pictures and its record. */
#ifndef GLISK_REPORT_POINT_H
#define GLISK_REPORT_POINT_H

#include "glisk/sweep.h"
#include "report/folder.h"

typedef struct {
    const char *folder;
    const glisk_sweep *sweep;
    const glisk_limits *limits;
} point_saver;

/* `line` becomes the record. */
bool point_save(const point_saver *saver, uint64_t index, cJSON *line, glisk_error *error);

#endif
