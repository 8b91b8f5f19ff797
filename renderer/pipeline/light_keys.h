/* What cached steps read of the lights, and of the objects that block them. */
#ifndef GLISK_LIGHT_KEYS_H
#define GLISK_LIGHT_KEYS_H

#include "pipeline/job.h"

void key_add_lights(const job *j, bool with_colors, hasher *hash);
void key_add_light_grid(const job *j, hasher *hash);
void key_add_casters(const job *j, hasher *hash);

#endif
