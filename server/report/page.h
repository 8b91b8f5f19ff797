/* report.html: the rows of summary.c as JSON, and the style and script that draw them. */
#ifndef GLISK_REPORT_PAGE_H
#define GLISK_REPORT_PAGE_H

#include <cJSON.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    const char *title;
    uint64_t total, ok, failed;
} page_heading;

/* These return false if memory ran out. */
bool page_begin(const page_heading *heading, FILE *out);
bool page_add_point(const cJSON *row, bool first, FILE *out);

void page_end(FILE *out);

#endif
