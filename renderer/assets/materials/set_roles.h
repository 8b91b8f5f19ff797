/* Decides which image of a set is which map. */
#ifndef GLISK_ASSETS_MATERIALS_SET_ROLES_H
#define GLISK_ASSETS_MATERIALS_SET_ROLES_H

#include <cJSON.h>

#include "assets/materials/set_files.h"
#include "assets/materials/suffixes.h"

/* `chosen` gets NULL for each map that the set lacks. Fails if two files claim one map, or none claims any. */
bool set_roles_choose(const set_files *set, const set_file *chosen[ROLE_COUNT], cJSON *warnings, glisk_error *error);

#endif
