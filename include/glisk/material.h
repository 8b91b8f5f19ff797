/* Turns a downloaded PBR texture set into a material with compressed maps. Needs no device, but decodes images, so a
 * daemon runs it in a worker. It uses threads, all ended when it returns. */
#ifndef GLISK_MATERIAL_H
#define GLISK_MATERIAL_H

#include "glisk/renderer.h"

enum { GLISK_MAX_MATERIAL_MAPS = 6 };

typedef struct {
    const char *folder; /* the set's folder; NULL to read `zip` */
    const uint8_t *zip;
    size_t zip_size;
    const char *suffixes; /* the text of a suffix file (docs/guide/materials.md), with no terminator; NULL for none */
    size_t suffixes_size;
    glisk_limits limits;
} glisk_material_desc;

typedef struct {
    char field[32]; /* such as "base_color_map"; the metallic-roughness file may serve "occlusion_map" too */
    char name[32];  /* such as "base_color.dds" */
    uint8_t *bytes; /* the DDS file */
    size_t size;
} glisk_material_map;

typedef struct {
    glisk_material_map maps[GLISK_MAX_MATERIAL_MAPS];
    size_t map_count;
    char *settings; /* a JSON object: the material, with its maps called by their file names */
    char *warnings; /* a JSON array of texts: what was left out or looks wrong, and why */
} glisk_material;

/* `progress` may be NULL; it is called only on the caller's thread. On failure `material` is left empty. */
bool glisk_material_generate(const glisk_material_desc *desc, const glisk_progress *progress, glisk_material *material,
                             glisk_error *error);

/* The text of material.json, which the caller frees; NULL when out of memory. `references` holds what each of `maps`
 * is called there, such as an asset id; NULL calls them by their file names. */
char *glisk_material_json(const glisk_material *material, const char *const *references);

/* Frees each map's bytes, the settings and the warnings, all from malloc. */
void glisk_material_release(glisk_material *material);

#endif
