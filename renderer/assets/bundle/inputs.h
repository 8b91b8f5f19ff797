#ifndef GLISK_ASSETS_BUNDLE_INPUTS_H
#define GLISK_ASSETS_BUNDLE_INPUTS_H

#include "assets/store/source.h"
#include "glisk/inputs.h"

/* Adds one asset, and the files that it names. */
bool inputs_add_asset(glisk_inputs *inputs, const char *folder, const asset_ref *asset, asset_kind kind,
                      const glisk_limits *limits, glisk_error *error);

#endif
