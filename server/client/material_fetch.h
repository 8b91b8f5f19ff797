#ifndef GLISK_CLIENT_MATERIAL_FETCH_H
#define GLISK_CLIENT_MATERIAL_FETCH_H

#include "glisk/material.h"
#include "options/options.h"

/* glisk_material_generate, done by the daemon that --server names. The caller releases `material`, which starts out
 * zeroed, also on failure. */
bool material_fetch(const options *given, const glisk_material_desc *desc, glisk_material *material,
                    glisk_error *error);

#endif
