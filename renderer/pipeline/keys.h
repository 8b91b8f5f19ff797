/* What cached steps read beyond their rows of the request: assets, and what was made of them. */
#ifndef GLISK_KEYS_H
#define GLISK_KEYS_H

#include "pipeline/job.h"
#include "pipeline/light_keys.h"

void key_add_sky(const job *j, hasher *hash);
void key_add_objects(const job *j, hasher *hash);
void key_add_captured(const job *j, hasher *hash);
void key_add_baked(const job *j, hasher *hash);
void key_add_picture(const job *j, hasher *hash);

#endif
