/* The field types that are, or may be, written in words: flags, choices, colours and names. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/srgb.h"
#include "base/text.h"
#include "request/field.h"

#define COLOR_WORDS "linear [r, g, b], each <range>, or sRGB '#rrggbb'"
#define COLOR_FORMS(most)                                                                                              \
    "{'type': 'array', 'items': {'type': 'number', <range>}, 'minItems': 3, 'maxItems': " #most "}, "                  \
    "{'type': 'string', 'pattern': '^#[0-9a-fA-F]{6}$', 'maxLength': 7}"

static bool read_flag(request_reader *reader, const field *row, const json_place *at, void *member)
{
    *(bool *)member = cJSON_IsTrue(at->value);
    return cJSON_IsBool(at->value) || read_mismatch(reader, row, at);
}

const field_type field_flag = {"true or false", "'type': 'boolean'", read_flag, .size = sizeof(bool)};

const field_type field_optional_flag = {"true or false", "'type': 'boolean'", read_optional, sizeof(optional_flag),
                                        .inner = &field_flag};

/* Its member is an optional_flag, which the row's one choice leaves open. */
static bool read_flag_or_word(request_reader *reader, const field *row, const json_place *at, void *member)
{
    const char *text = cJSON_GetStringValue(at->value);
    *(optional_flag *)member = (optional_flag){.given = !text, .value = cJSON_IsTrue(at->value)};
    return cJSON_IsBool(at->value) || (text && strcmp(text, row->choices[0]) == 0) || read_mismatch(reader, row, at);
}

const field_type field_flag_or_word = {"true, false or <choices>", "'anyOf': [{'type': 'boolean'}, {<choices>}]",
                                       read_flag_or_word, .size = sizeof(optional_flag)};

static bool read_note(request_reader *reader, const field *row, const json_place *at, void *member)
{
    (void)member;
    return cJSON_IsString(at->value) || read_mismatch(reader, row, at);
}

const field_type field_note = {.words = "a string", .schema = "'type': 'string'", .read = read_note};

static bool read_name(request_reader *reader, const field *row, const json_place *at, void *member)
{
    const char **name = member;
    if (!cJSON_IsString(at->value))
        return read_mismatch(reader, row, at);
    *name = read_keep_text(reader, at->value->valuestring);
    return *name != NULL;
}

static bool read_text(request_reader *reader, const field *row, const json_place *at, void *member)
{
    return read_name(reader, row, at, member) && (*at->value->valuestring || read_mismatch(reader, row, at));
}

static void hash_text(const void *member, hasher *hash)
{
    const char *text = *(const char *const *)member;
    hasher_add_text(hash, text ? text : "");
}

const field_type field_text = {"a name or '#index'", "'type': 'string', 'minLength': 1", read_text, .hash = hash_text};

const field_type field_label = {"a name that is not empty", "'type': 'string', 'minLength': 1", read_text,
                                .hash = hash_text};

/* The index of `word` in `choices`, or -1. */
static int choose(request_reader *reader, const json_place *at, const char *word, const char *const *choices)
{
    suggestion search = {.typed = word};
    for (int i = 0; choices[i]; i++)
        if (strcmp(choices[i], word) == 0)
            return i;
    for (int i = 0; choices[i]; i++)
        suggestion_offer(&search, choices[i]);
    char start[200];
    text_copy(start, sizeof start, word);
    json_fail(reader->error, GLISK_ERROR_INVALID, at, "\"%s\" is not %s; did you mean \"%s\"?", start,
              choices_words(choices, ~0U, "\"").text, search.nearest);
    return -1;
}

/* The member is an enum in the order of the row's choices. */
static bool read_choice(request_reader *reader, const field *row, const json_place *at, void *member)
{
    if (!cJSON_IsString(at->value))
        return read_mismatch(reader, row, at);
    int index = choose(reader, at, at->value->valuestring, row->choices);
    memcpy(member, &index, sizeof index);
    return index >= 0;
}

const field_type field_choice = {"<choices>", "<choices>", read_choice, .size = sizeof(int)};

static bool read_color(request_reader *reader, const field *row, const json_place *at, void *member)
{
    double *color = member;
    const char *text = cJSON_GetStringValue(at->value);
    if (!text)
        return read_numbers(reader, row, at, 3, color);
    if (text[0] != '#' || strlen(text) != 7 || strspn(text + 1, "0123456789abcdefABCDEF") != 6)
        return read_mismatch(reader, row, at);
    unsigned long bits = strtoul(text + 1, NULL, 16);
    for (unsigned i = 0; i < 3; i++)
        color[i] = srgb_decode((double)((bits >> (16 - 8 * i)) & 0xff) / 255);
    return true;
}

const field_type field_color = {COLOR_WORDS, "'anyOf': [" COLOR_FORMS(3) "]", read_color, .size = sizeof(double[3])};

const field_type field_optional_color = {COLOR_WORDS,           "'anyOf': [" COLOR_FORMS(3) "]", read_optional,
                                         sizeof(optional_vec3), .tag_size = sizeof(bool),        .inner = &field_color};

static bool read_color_alpha(request_reader *reader, const field *row, const json_place *at, void *member)
{
    double *color = member;
    color[3] = 1;
    if (cJSON_GetArraySize(at->value) == 4)
        return read_numbers(reader, row, at, 4, color);
    return read_color(reader, row, at, color);
}

const field_type field_color_alpha = {"linear [r, g, b] or [r, g, b, alpha], each <range>, or sRGB '#rrggbb'",
                                      "'anyOf': [" COLOR_FORMS(4) "]", read_color_alpha, .size = sizeof(double[4])};

static bool read_background(request_reader *reader, const field *row, const json_place *at, void *member)
{
    background_spec *background = member;
    const char *text = cJSON_GetStringValue(at->value);
    if (text && text[0] != '#')
        return read_choice(reader, row, at, &background->kind) || read_mismatch(reader, row, at);
    background->kind = BACKGROUND_COLOR;
    return read_color(reader, row, at, background->color);
}

const field_type field_background = {"<choices>, or " COLOR_WORDS, "'anyOf': [{<choices>}, " COLOR_FORMS(3) "]",
                                     read_background, sizeof(background_spec), .tag_size = sizeof(background_kind)};

static bool read_thickness(request_reader *reader, const field *row, const json_place *at, void *member)
{
    thickness_spec *thickness = member;
    if (cJSON_IsString(at->value))
        return read_choice(reader, row, at, &thickness->kind) || read_mismatch(reader, row, at);
    thickness->kind = THICKNESS_METRES;
    return read_number(reader, row, at, &thickness->metres);
}

const field_type field_thickness = {"<choices>, or a number <range>",
                                    "'anyOf': [{<choices>}, {'type': 'number', <range>}]", read_thickness,
                                    sizeof(thickness_spec), .tag_size = sizeof(thickness_kind)};

static bool read_exposure(request_reader *reader, const field *row, const json_place *at, void *member)
{
    exposure_spec *exposure = member;
    const char *text = cJSON_GetStringValue(at->value);
    exposure->kind = text ? EXPOSURE_AUTO : EXPOSURE_STOPS;
    if (text)
        return strcmp(text, row->choices[0]) == 0 || read_mismatch(reader, row, at);
    return read_number(reader, row, at, &exposure->stops);
}

const field_type field_exposure = {"<choices>, or a number <range>",
                                   "'anyOf': [{<choices>}, {'type': 'number', <range>}]", read_exposure,
                                   sizeof(exposure_spec), .tag_size = sizeof(exposure_kind)};

static bool read_asset(request_reader *reader, const field *row, const json_place *at, void *member)
{
    const char *text = cJSON_GetStringValue(at->value);
    if (!text || !*text)
        return read_mismatch(reader, row, at);
    for (const char *c = text; *c; c++)
        if ((unsigned char)*c < ' ')
            return json_fail(reader->error, GLISK_ERROR_INVALID, at,
                             "a path cannot hold a control character; separate folders with /, not with a backslash");
    char pointer[sizeof reader->error->pointer + 4];
    json_pointer(at, pointer, sizeof pointer);
    asset_ref *asset = member;
    asset->reference = read_keep_text(reader, text);
    asset->pointer = read_keep_text(reader, pointer);
    return asset->reference && asset->pointer;
}

static void hash_asset(const void *member, hasher *hash)
{
    bool given = ((const asset_ref *)member)->reference != NULL;
    hasher_add(hash, &given, sizeof given);
}

const field_type field_asset = {"'sha256:HEX', a 'data:' URI or the path of a file in the library",
                                "'type': 'string', 'minLength': 1, 'not': {'pattern': '[\\\\x00-\\\\x1f]'}", read_asset,
                                sizeof(asset_ref), .hash = hash_asset};

static bool read_material(request_reader *reader, const field *row, const json_place *at, void *member)
{
    if (!cJSON_IsString(at->value))
        return read_mismatch(reader, row, at);
    const glisk_request *request = reader->request;
    const material_spec *material =
        collection_find(reader, at, "material", request->materials, request->material_count, sizeof *material);
    *(const material_spec **)member = material;
    return material != NULL;
}

const field_type field_material = {
    .words = "the name of a material", .schema = "'type': 'string'", .read = read_material};

static const field_type field_name = {.read = read_name, .size = sizeof(const char *)};

static void hash_names(const void *member, hasher *hash)
{
    const name_list *names = member;
    hasher_add(hash, &names->count, sizeof names->count);
    for (size_t i = 0; i < names->count; i++)
        hasher_add_text(hash, names->values[i]);
}

const field_type field_names = {"an array of one or more names",
                                "'type': 'array', 'items': {'type': 'string'}, 'minItems': 1", read_list,
                                .hash = hash_names, .inner = &field_name};

/* The member is the whole output_spec, since the list and its count are two of its members. */
static bool read_images(request_reader *reader, const field *row, const json_place *at, void *member)
{
    if (!cJSON_IsArray(at->value) || !at->value->child)
        return read_mismatch(reader, row, at);
    output_spec *output = member;
    output->image_count = 0;
    unsigned seen = 0;
    for (json_place item = json_first(at); item.value; json_next(&item)) {
        glisk_image_kind kind = GLISK_IMAGE_COLOR;
        if (!read_choice(reader, row, &item, &kind))
            return false;
        if (seen & ONLY(kind))
            return json_fail(reader->error, GLISK_ERROR_INVALID, &item, "\"%s\" is listed twice", image_names[kind]);
        seen |= ONLY(kind);
        output->images[output->image_count++] = kind;
    }
    return true;
}

static void hash_images(const void *member, hasher *hash)
{
    const output_spec *output = member;
    hasher_add(hash, &output->image_count, sizeof output->image_count);
    hasher_add(hash, output->images, output->image_count * sizeof *output->images);
}

const field_type field_images = {"an array of one or more of <choices>",
                                 "'type': 'array', 'items': {<choices>}, 'minItems': 1, 'uniqueItems': true",
                                 read_images, .hash = hash_images};

static bool read_formats(request_reader *reader, const field *row, const json_place *at, void *member)
{
    glisk_format *formats = member;
    if (!cJSON_IsObject(at->value)) {
        for (size_t kind = 0; kind < GLISK_IMAGE_KINDS; kind++)
            if (!read_choice(reader, row, at, &formats[kind]))
                return false;
        return true;
    }
    for (json_place item = json_first(at); item.value; json_next(&item)) {
        int kind = choose(reader, &item, item.key, image_names);
        if (kind < 0 || !read_choice(reader, row, &item, &formats[kind]))
            return false;
    }
    return true;
}

const field_type field_formats = {
    "<choices>, or an object that gives one for each image",
    "'anyOf': [{<choices>}, {'type': 'object', 'propertyNames': {<images>}, 'additionalProperties': {<choices>}}]",
    read_formats, .size = sizeof(glisk_format[GLISK_IMAGE_KINDS])};
