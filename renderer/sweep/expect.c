/* Reads the plain values of a sweep document. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "sweep/plan.h"

static const char *name_of(const json_place *at)
{
    if (!at->parent)
        return "a sweep";
    return at->key ? at->key : "this";
}

bool expect_object(const json_place *at, const char *const *keys, glisk_error *error)
{
    if (at->value && !cJSON_IsObject(at->value))
        return json_fail(error, GLISK_ERROR_INVALID, at, "%s must be an object", name_of(at));
    for (json_place member = json_first(at); keys && member.value; json_next(&member)) {
        suggestion search = {.typed = member.key};
        const char *const *key = keys;
        for (; *key && strcmp(*key, member.key) != 0; key++)
            suggestion_offer(&search, *key);
        if (!*key)
            return json_fail(error, GLISK_ERROR_INVALID, &member, "unknown key \"%.200s\"; did you mean \"%s\"?",
                             member.key, search.nearest);
    }
    return true;
}

bool expect_whole(const json_place *at, double least, double most, uint64_t *number, glisk_error *error)
{
    if (!at->value)
        return true;
    double given = at->value->valuedouble;
    if (!cJSON_IsNumber(at->value) || given != floor(given) || given < least || given > most)
        return json_fail(error, GLISK_ERROR_INVALID, at, "%s must be a whole number from %.0f to %.0f", name_of(at),
                         least, most);
    *number = (uint64_t)given;
    return true;
}

bool expect_flag(const json_place *at, bool *flag, glisk_error *error)
{
    if (!at->value)
        return true;
    *flag = cJSON_IsTrue(at->value);
    return cJSON_IsBool(at->value) || json_fail(error, GLISK_ERROR_INVALID, at, "%s must be true or false", at->key);
}
