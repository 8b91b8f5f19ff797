#include "assets/bundle/inputs.h"
#include "assets/materials/set_files.h"

bool glisk_inputs_add_texture_set(glisk_inputs *inputs, const char *folder, const glisk_limits *limits,
                                  glisk_error *error)
{
    glisk_material_desc desc = {.folder = folder, .limits = *limits};
    set_files set;
    bool ok = true;
    set_files_open(&set, &desc, &(glisk_error){0});
    for (size_t i = 0; ok && i < set.count; i++)
        ok = inputs_add_asset(inputs, folder, &(asset_ref){set.images[i].path, ""}, ASSET_IMAGE, limits, error);
    set_files_close(&set);
    return ok;
}
