/* The files of a set begin with the same name, so of a name's readings, the one that most other files share is right.
 */
#include "assets/materials/set_roles.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "assets/materials/job.h"

enum { LIST_BYTES = 760 };

/* How many other files can be read as a map or the preview of the set that the first `length` letters of file `index`
 * name. */
static size_t votes_for(const name_readings *names, size_t count, size_t index, size_t length)
{
    size_t votes = 0;
    for (size_t i = 0; i < count; i++)
        votes += i != index && (names[i].matches[length].role != ROLE_NONE || names[i].length == length) &&
                 wmemcmp(names[i].letters, names[index].letters, length) == 0;
    return votes;
}

static suffix_match best_reading(const name_readings *names, size_t count, size_t index)
{
    const name_readings *name = &names[index];
    suffix_match best = {ROLE_NONE, false};
    size_t most = 0;
    for (size_t start = 0; start < name->length; start++) {
        suffix_match match = name->matches[start];
        if (match.role == ROLE_NONE || match.custom < best.custom)
            continue;
        size_t votes = votes_for(names, count, index, start);
        if (best.role == ROLE_NONE || match.custom > best.custom || votes > most) {
            best = match;
            most = votes;
        }
    }
    /* A file with just the set's name is its preview, even if that name ends like a map's. */
    bool preview = !best.custom && votes_for(names, count, index, name->length) > most;
    return preview ? (suffix_match){ROLE_IGNORE, false} : best;
}

static bool read_names(const set_files *set, suffix_match *readings, glisk_error *error)
{
    const glisk_material_desc *desc = set->desc;
    suffix_rules *rules = suffix_rules_create(desc->suffixes, desc->suffixes_size, &desc->limits, error);
    if (!rules)
        return false;
    name_readings *names = calloc(set->count + 1, sizeof *names);
    for (size_t i = 0; names && i < set->count; i++)
        suffix_rules_read_name(rules, set->images[i].path, &names[i]);
    suffix_rules_destroy(&rules);
    if (!names)
        return material_fail_memory(error);
    for (size_t i = 0; i < set->count; i++)
        readings[i] = best_reading(names, set->count, i);
    free(names);
    return true;
}

/* Adds a quoted name, or says once that there are more than fit. */
static void list_name(char list[LIST_BYTES], const char *path)
{
    size_t used = strlen(list);
    if (used > 0 && list[used - 1] != '"')
        return;
    if (used > 0 && used + strlen(path) + 20 > LIST_BYTES)
        (void)snprintf(list + used, LIST_BYTES - used, " and more");
    else
        (void)snprintf(list + used, LIST_BYTES - used, "%s\"%.600s\"", used ? ", " : "", path);
}

/* A file that the suffix file names goes before those that only a built-in suffix does. */
static bool choose_role(const set_files *set, const suffix_match *readings, map_role role, const set_file **chosen,
                        glisk_error *error)
{
    bool custom = false;
    for (size_t i = 0; i < set->count; i++)
        custom = custom || (readings[i].role == role && readings[i].custom);
    char list[LIST_BYTES] = "";
    size_t claims = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (readings[i].role != role || readings[i].custom != custom)
            continue;
        *chosen = &set->images[i];
        list_name(list, set->images[i].path);
        claims++;
    }
    return claims < 2 || glisk_error_set(error, GLISK_ERROR_INVALID, NULL,
                                         "the set is ambiguous: %s could each be the %s map; keep one of them, or tell "
                                         "them apart with a suffix file",
                                         list, role_name(role));
}

static bool fail_empty(const set_files *set, glisk_error *error)
{
    if (set->count == 0)
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "the %s has no images of a texture set",
                               set->zip ? "zip" : "folder");
    char list[LIST_BYTES] = "";
    for (size_t i = 0; i < set->count; i++)
        list_name(list, set->images[i].path);
    return glisk_error_set(error, GLISK_ERROR_INVALID, NULL,
                           "no map is recognised among %s; names must end in a suffix such as _Color, _diff or "
                           "_Roughness, or in one from a suffix file",
                           list);
}

bool set_roles_choose(const set_files *set, const set_file *chosen[ROLE_COUNT], cJSON *warnings, glisk_error *error)
{
    suffix_match readings[SET_MAX_IMAGES] = {0};
    if (!read_names(set, readings, error))
        return false;
    bool any = false;
    for (map_role role = ROLE_NONE; role < ROLE_COUNT; role++) {
        chosen[role] = NULL;
        if (role != ROLE_NONE && role < ROLE_IGNORE && !choose_role(set, readings, role, &chosen[role], error))
            return false;
        any = any || chosen[role];
    }
    for (size_t i = 0; i < set->count; i++)
        if (readings[i].role == ROLE_NONE || readings[i].role == ROLE_UNSUPPORTED)
            material_warn(warnings, "\"%.600s\" was left out: its suffix names no map that materials have",
                          set->images[i].path);
    return any || fail_empty(set, error);
}
