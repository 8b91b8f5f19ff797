/* The images of a texture set, in a folder or in a zip. */
#ifndef GLISK_ASSETS_MATERIALS_SET_FILES_H
#define GLISK_ASSETS_MATERIALS_SET_FILES_H

#include "assets/image/bitmap.h"
#include "assets/store/archive.h"
#include "glisk/material.h"

enum { SET_MAX_IMAGES = 256 };

typedef struct {
    char *path;                 /* inside the folder or the zip */
    const archive_entry *entry; /* NULL in a folder */
} set_file;

typedef struct {
    const glisk_material_desc *desc;
    archive *zip;
    asset_source *folder;
    set_file images[SET_MAX_IMAGES]; /* sorted by path */
    size_t count;
} set_files;

/* Lists what is named as an image. Close the set even if this fails. */
bool set_files_open(set_files *set, const glisk_material_desc *desc, glisk_error *error);
void set_files_close(set_files *set);

/* The caller frees `out->rgba`. */
bool set_files_decode(set_files *set, const set_file *file, bitmap *out, glisk_error *error);

#endif
