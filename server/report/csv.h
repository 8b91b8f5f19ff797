/* The rows of summary.c as RFC 4180 text. */
#ifndef GLISK_REPORT_CSV_H
#define GLISK_REPORT_CSV_H

#include <cJSON.h>
#include <stdbool.h>
#include <stdio.h>

/* Objects whose keys are the names, in the order first seen. Start with both NULL, and delete both. */
typedef struct {
    cJSON *pointers, *passes;
} csv_columns;

/* These return false if memory ran out. */
bool csv_note_columns(csv_columns *columns, const cJSON *row);
bool csv_print_row(const csv_columns *columns, const cJSON *row, FILE *out);

void csv_print_header(const csv_columns *columns, FILE *out);

#endif
