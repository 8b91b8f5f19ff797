/* What a file's name says about the map in it. */
#ifndef GLISK_ASSETS_MATERIALS_SUFFIXES_H
#define GLISK_ASSETS_MATERIALS_SUFFIXES_H

#include <wchar.h>

#include "glisk/limits.h"

typedef enum {
    ROLE_NONE,
    ROLE_BASE_COLOR,
    ROLE_OPACITY,
    ROLE_NORMAL_GL,
    ROLE_NORMAL_DX,
    ROLE_NORMAL, /* of no stated convention */
    ROLE_ROUGHNESS,
    ROLE_GLOSSINESS,
    ROLE_METALNESS,
    ROLE_OCCLUSION,
    ROLE_ORM,
    ROLE_METALLIC_ROUGHNESS,
    ROLE_EMISSIVE,
    ROLE_DISPLACEMENT,
    ROLE_IGNORE,
    ROLE_UNSUPPORTED,
    ROLE_COUNT,
} map_role;

enum { NAME_LETTERS = 256 };

typedef struct {
    map_role role;
    bool custom; /* from the suffix file */
} suffix_match;

/* A name can have several readings: "rusty_metal_rough" is the roughness of "rusty_metal", or a packed map of "rusty".
 */
typedef struct {
    wchar_t letters[NAME_LETTERS]; /* in lower case, without separators, resolution or format */
    size_t length;
    suffix_match matches[NAME_LETTERS]; /* by the number of letters before the suffix */
} name_readings;

typedef struct suffix_rules suffix_rules;

/* The built-in rules and those of a suffix file, whose `text` may be NULL. */
suffix_rules *suffix_rules_create(const char *text, size_t size, const glisk_limits *limits, glisk_error *error);
void suffix_rules_destroy(suffix_rules **rules);

void suffix_rules_read_name(const suffix_rules *rules, const char *path, name_readings *out);

/* As in a suffix file. */
const char *role_name(map_role role);

#endif
