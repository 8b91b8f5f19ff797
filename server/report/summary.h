/* results.csv and report.html, made from whatever records a folder holds, whichever shard wrote them. */
#ifndef GLISK_REPORT_SUMMARY_H
#define GLISK_REPORT_SUMMARY_H

#include <stdint.h>

#include "glisk/sweep.h"

typedef struct {
    uint64_t ok, failed;
} summary_counts;

/* `title` heads the report. */
bool summary_write(const char *folder, const glisk_sweep *sweep, const char *title, summary_counts *counts,
                   glisk_error *error);

#endif
