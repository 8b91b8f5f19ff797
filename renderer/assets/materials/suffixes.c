#include "assets/materials/suffixes.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

#include "assets/materials/job.h"
#include "assets/store/names.h"
#include "base/text.h"
#include "request/json.h"

enum { MAX_CUSTOM_RULES = 256, MAX_TRAILING_NUMBERS = 2 };

static const struct {
    const char *name;
    const wchar_t *suffixes;
} roles[ROLE_COUNT] = {
    [ROLE_BASE_COLOR] = {"base_color", L"color colour col basecolor basecolour albedo diffuse diff diffusecolor"},
    [ROLE_OPACITY] = {"opacity", L"opacity alpha"},
    [ROLE_NORMAL_GL] = {"normal_gl", L"normalgl norgl nrmgl normalopengl normalogl"},
    [ROLE_NORMAL_DX] = {"normal_dx", L"normaldx nordx nrmdx normaldirectx"},
    [ROLE_NORMAL] = {"normal", L"normal normals nor norm nrm"},
    [ROLE_ROUGHNESS] = {"roughness", L"roughness rough"},
    [ROLE_GLOSSINESS] = {"glossiness", L"glossiness gloss smoothness"},
    [ROLE_METALNESS] = {"metalness", L"metalness metallic metal"},
    [ROLE_OCCLUSION] = {"occlusion", L"ambientocclusion occlusion ao mixedao"},
    [ROLE_ORM] = {"orm", L"orm arm occlusionroughnessmetallic occlusionroughnessmetalness"},
    [ROLE_METALLIC_ROUGHNESS] = {"metallic_roughness",
                                 L"metallicroughness metalroughness metalrough roughnessmetallic"},
    [ROLE_EMISSIVE] = {"emissive", L"emission emissive emit emissioncolor emissivecolor"},
    [ROLE_DISPLACEMENT] = {"displacement", L"displacement disp height"},
    [ROLE_IGNORE] = {"ignore", L"preview thumb thumbnail"},
    /* These end like maps that we use, and must not be taken for them. */
    [ROLE_UNSUPPORTED] = {"unsupported", L"roughao specularcolor specularedgecolor scatteringcolor subsurfacecolor "
                                         L"absorptioncolor coatcolor coatnormal coatroughness coatopacity sheencolor "
                                         L"sheenroughness sheenopacity bentnormal bentnormals"},
};

typedef struct {
    wchar_t letters[NAME_LETTERS];
    size_t length;
    bool starts_word[NAME_LETTERS];
} words;

struct suffix_rules {
    locale_t unicode;
    size_t count;
    struct {
        words suffix;
        map_role role;
    } custom[MAX_CUSTOM_RULES];
};

const char *role_name(map_role role)
{
    return roles[role].name;
}

/* Whether the `length` letters are one of the words in `list`. */
static bool is_listed(const wchar_t *letters, size_t length, const wchar_t *list)
{
    for (size_t size; *list; list += size + (list[size] != 0)) {
        size = wcscspn(list, L" ");
        if (size == length && wmemcmp(letters, list, length) == 0)
            return true;
    }
    return false;
}

static size_t leading_digits(const wchar_t *letters, size_t length)
{
    size_t count = 0;
    while (count < length && iswdigit(letters[count]))
        count++;
    return count;
}

/* Ends the word that began at `start`, and drops it if it tells only the resolution, depth or format, or says "map". */
static void end_word(words *out, size_t start)
{
    const wchar_t *word = out->letters + start;
    size_t length = out->length - start, digits = leading_digits(word, length);
    if (is_listed(word + digits, length - digits, digits ? L"k bit bits" : L"png jpg jpeg exr tga tif tiff map"))
        out->length = start;
    else if (length > 0)
        out->starts_word[start] = true;
}

/* Words end at separators, and before a capital that follows a small letter. */
static void split_words(const suffix_rules *rules, const char *text, words *out)
{
    char valid[NAME_LETTERS];
    wchar_t wide[NAME_LETTERS] = {0};
    char *composed = name_composed(text);
    text_copy(valid, sizeof valid, composed ? composed : text);
    free(composed);
    locale_t before = uselocale(rules->unicode);
    (void)mbstowcs(wide, valid, NAME_LETTERS - 1);
    *out = (words){0};
    size_t start = 0;
    for (size_t i = 0; wide[i]; i++) {
        if (!iswalnum(wide[i]) || (i > 0 && iswupper(wide[i]) && iswlower(wide[i - 1]))) {
            end_word(out, start);
            start = out->length;
        }
        if (iswalnum(wide[i]))
            out->letters[out->length++] = (wchar_t)towlower(wide[i]);
    }
    end_word(out, start);
    uselocale(before);
}

static map_role custom_role(const suffix_rules *rules, const wchar_t *letters, size_t length)
{
    for (size_t i = 0; i < rules->count; i++)
        if (rules->custom[i].suffix.length == length && wmemcmp(rules->custom[i].suffix.letters, letters, length) == 0)
            return rules->custom[i].role;
    return ROLE_NONE;
}

static suffix_match match_suffix(const suffix_rules *rules, const wchar_t *letters, size_t length)
{
    map_role custom = custom_role(rules, letters, length);
    if (custom != ROLE_NONE)
        return (suffix_match){custom, true};
    for (map_role role = ROLE_NONE + 1; role < ROLE_COUNT; role++)
        if (is_listed(letters, length, roles[role].suffixes))
            return (suffix_match){role, false};
    return (suffix_match){ROLE_NONE, false};
}

/* Where the last word before `end` starts if it is a number, such as a tile's or a variant's; or else 0. */
static size_t before_number(const words *name, size_t end)
{
    size_t start = end - 1;
    while (start > 0 && !name->starts_word[start])
        start--;
    return leading_digits(name->letters + start, end - start) == end - start ? start : 0;
}

void suffix_rules_read_name(const suffix_rules *rules, const char *path, name_readings *out)
{
    const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path, *dot = strrchr(base, '.');
    char stem[NAME_LETTERS];
    (void)snprintf(stem, sizeof stem, "%.*s", dot ? (int)(dot - base) : NAME_LETTERS, base);
    words name;
    split_words(rules, stem, &name);
    *out = (name_readings){.length = name.length};
    wmemcpy(out->letters, name.letters, name.length);
    size_t end = name.length;
    for (int skipped = 0; end > 0 && skipped <= MAX_TRAILING_NUMBERS; skipped++, end = before_number(&name, end))
        for (size_t start = 0; start < end; start++)
            if (name.starts_word[start] && out->matches[start].role == ROLE_NONE)
                out->matches[start] = match_suffix(rules, name.letters + start, end - start);
}

static bool add_rule(suffix_rules *rules, map_role role, const json_place *place, glisk_error *error)
{
    if (!cJSON_IsString(place->value))
        return json_fail(error, GLISK_ERROR_INVALID, place, "expected a suffix or a list of suffixes, as strings");
    if (rules->count == MAX_CUSTOM_RULES)
        return json_fail(error, GLISK_ERROR_INVALID, place, "there are more than %d suffixes", MAX_CUSTOM_RULES);
    const char *text = place->value->valuestring;
    words *suffix = &rules->custom[rules->count].suffix;
    split_words(rules, text, suffix);
    if (suffix->length == 0)
        return json_fail(error, GLISK_ERROR_INVALID, place,
                         "\"%.100s\" has nothing but separators, a resolution or a format", text);
    map_role earlier = custom_role(rules, suffix->letters, suffix->length);
    if (earlier != ROLE_NONE && earlier != role)
        return json_fail(error, GLISK_ERROR_INVALID, place, "\"%.100s\" is given for both %s and %s", text,
                         role_name(earlier), role_name(role));
    rules->custom[rules->count++].role = role;
    return true;
}

static bool add_member(suffix_rules *rules, const json_place *member, glisk_error *error)
{
    suggestion search = {.typed = member->key};
    map_role role = ROLE_NONE + 1;
    for (; role <= ROLE_IGNORE && strcmp(member->key, role_name(role)) != 0; role++)
        suggestion_offer(&search, role_name(role));
    if (role > ROLE_IGNORE)
        return json_fail(error, GLISK_ERROR_INVALID, member, "unknown map \"%.100s\"; did you mean \"%s\"?",
                         member->key, search.nearest);
    if (!cJSON_IsArray(member->value))
        return add_rule(rules, role, member, error);
    for (json_place item = json_first(member); item.value; json_next(&item))
        if (!add_rule(rules, role, &item, error))
            return false;
    return true;
}

static bool add_file(suffix_rules *rules, const char *text, size_t size, const glisk_limits *limits, glisk_error *error)
{
    cJSON *tree = json_parse(text, size, limits, error);
    const json_place root = {.value = tree};
    bool added = tree && (cJSON_IsObject(tree) || json_fail(error, GLISK_ERROR_INVALID, &root,
                                                            "expected an object, such as {\"base_color\": [\"_c\"]}"));
    for (json_place member = json_first(&root); added && member.value; json_next(&member))
        added = add_member(rules, &member, error);
    cJSON_Delete(tree);
    return added || glisk_error_set(error, error->code, error->pointer, "in the suffix file: %s", error->detail);
}

suffix_rules *suffix_rules_create(const char *text, size_t size, const glisk_limits *limits, glisk_error *error)
{
    suffix_rules *rules = calloc(1, sizeof *rules);
    if (rules)
        rules->unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    bool made = rules && rules->unicode;
    if (!made)
        material_fail_memory(error);
    if (!made || (text && !add_file(rules, text, size, limits, error)))
        suffix_rules_destroy(&rules);
    return rules;
}

void suffix_rules_destroy(suffix_rules **rules)
{
    if (*rules && (*rules)->unicode)
        freelocale((*rules)->unicode);
    free(*rules);
    *rules = NULL;
}
