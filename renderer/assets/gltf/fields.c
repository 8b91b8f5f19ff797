#include "assets/gltf/fields.h"

#include <float.h>
#include <math.h>
#include <string.h>

static json_place member_of(const json_place *owner, const char *key)
{
    json_place member = json_member(owner, key);
    if (cJSON_IsNull(member.value))
        member.value = NULL;
    return member;
}

static json_place typed_member(gltf_reader *reader, const json_place *owner, const char *key,
                               cJSON_bool (*is_right)(const cJSON *), const char *expected)
{
    json_place member = member_of(owner, key);
    if (member.value && !is_right(member.value)) {
        gltf_fail(reader, &member, "expected %s", expected);
        member.value = NULL;
    }
    return member;
}

json_place gltf_object(gltf_reader *reader, const json_place *owner, const char *key)
{
    return typed_member(reader, owner, key, cJSON_IsObject, "an object");
}

json_place gltf_array(gltf_reader *reader, const json_place *owner, const char *key)
{
    return typed_member(reader, owner, key, cJSON_IsArray, "an array");
}

void gltf_list_of(gltf_reader *reader, const json_place *owner, const char *key, gltf_list *out)
{
    *out = (gltf_list){.place = gltf_array(reader, owner, key)};
    size_t count = (size_t)cJSON_GetArraySize(out->place.value);
    out->items = gltf_borrow(reader, &out->place, count, sizeof *out->items);
    for (json_place item = json_first(&out->place); out->items && item.value; json_next(&item)) {
        if (!cJSON_IsObject(item.value))
            gltf_fail(reader, &item, "expected an object");
        out->items[item.index] = item;
    }
    out->count = reader->failed ? 0 : count;
}

bool gltf_has(const json_place *owner, const char *key)
{
    return member_of(owner, key).value != NULL;
}

bool gltf_require(gltf_reader *reader, const json_place *owner, const char *key)
{
    return gltf_has(owner, key) || gltf_fail(reader, owner, "\"%s\" is missing", key);
}

bool gltf_flag(gltf_reader *reader, const json_place *owner, const char *key)
{
    return cJSON_IsTrue(typed_member(reader, owner, key, cJSON_IsBool, "true or false").value);
}

const char *gltf_text(gltf_reader *reader, const json_place *owner, const char *key, const char *fallback)
{
    const cJSON *value = typed_member(reader, owner, key, cJSON_IsString, "a string").value;
    return value ? value->valuestring : fallback;
}

const char *gltf_name(gltf_reader *reader, const json_place *owner)
{
    return gltf_keep_text(reader, gltf_text(reader, owner, "name", ""));
}

int gltf_word(gltf_reader *reader, const json_place *owner, const char *key, const char *const *words)
{
    const char *text = gltf_text(reader, owner, key, words[0]);
    for (int i = 0; words[i]; i++)
        if (strcmp(text, words[i]) == 0)
            return i;
    gltf_fail(reader, owner, "unknown %s \"%.100s\"", key, text);
    return 0;
}

static cJSON_bool is_float(const cJSON *value)
{
    return cJSON_IsNumber(value) && fabs(value->valuedouble) <= FLT_MAX;
}

static cJSON_bool is_size(const cJSON *value)
{
    return cJSON_IsNumber(value) && value->valuedouble >= 0 && value->valuedouble < 0x1p40 &&
           value->valuedouble == floor(value->valuedouble);
}

double gltf_number(gltf_reader *reader, const json_place *owner, const char *key, double fallback)
{
    const cJSON *value = typed_member(reader, owner, key, is_float, "a number below 3.4e38").value;
    return value ? value->valuedouble : fallback;
}

void gltf_numbers(gltf_reader *reader, const json_place *owner, const char *key, double *out, size_t count)
{
    json_place list = gltf_array(reader, owner, key);
    if (list.value && (size_t)cJSON_GetArraySize(list.value) != count) {
        gltf_fail(reader, &list, "expected %zu numbers", count);
        return;
    }
    for (json_place item = json_first(&list); item.value; json_next(&item)) {
        if (is_float(item.value))
            out[item.index] = item.value->valuedouble;
        else
            gltf_fail(reader, &item, "expected a number below 3.4e38");
    }
}

uint64_t gltf_size(gltf_reader *reader, const json_place *owner, const char *key, uint64_t fallback)
{
    const cJSON *value = typed_member(reader, owner, key, is_size, "a whole number from 0 to 2^40").value;
    return value ? (uint64_t)value->valuedouble : fallback;
}

uint32_t gltf_index_at(gltf_reader *reader, const json_place *place, size_t count)
{
    if (!place->value)
        return MODEL_NONE;
    if (!is_size(place->value))
        gltf_fail(reader, place, "expected an index");
    else if (place->value->valuedouble >= (double)count)
        gltf_fail(reader, place, "the index %.0f is out of range: there are %zu", place->value->valuedouble, count);
    return reader->failed ? MODEL_NONE : (uint32_t)place->value->valuedouble;
}

uint32_t gltf_index(gltf_reader *reader, const json_place *owner, const char *key, size_t count)
{
    json_place member = member_of(owner, key);
    return gltf_index_at(reader, &member, count);
}

uint32_t gltf_required_index(gltf_reader *reader, const json_place *owner, const char *key, size_t count)
{
    return gltf_require(reader, owner, key) ? gltf_index(reader, owner, key, count) : MODEL_NONE;
}
