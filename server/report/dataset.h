/* The files of a sweep's folder that make it a dataset: cameras.json, and annotations.json in COCO's format. */
#ifndef GLISK_REPORT_DATASET_H
#define GLISK_REPORT_DATASET_H

#include "report/folder.h"

/* Whether the point was rendered with `output.annotations`. */
bool record_is_annotated(const cJSON *record);

/* From all the finished points below `total`, whichever process rendered them. */
bool dataset_write_cameras(const char *folder, uint64_t total, glisk_error *error);
bool dataset_write_coco(const char *folder, uint64_t total, uint64_t *annotations, glisk_error *error);

#endif
