#include "common/output_format.h"

#include <stdio.h>
#include <string.h>

#include "common/result.h"

/* Each name in requests, with the first format that has its kind of file. */
static const struct {
    const char *name;
    glisk_format file;
} NAMES[] = {{"png", GLISK_FORMAT_PNG},
             {"png16", GLISK_FORMAT_PNG},
             {"exr", GLISK_FORMAT_EXR},
             {"jpeg", GLISK_FORMAT_JPEG},
             {"webp", GLISK_FORMAT_WEBP}};
enum { NAME_COUNT = sizeof NAMES / sizeof *NAMES };

static const cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
}

static bool is_word(const cJSON *value, const char *word)
{
    const char *text = cJSON_GetStringValue(value);
    return text && strcmp(text, word) == 0;
}

static const char *main_image(const cJSON *images)
{
    if (!images)
        return glisk_image_name(GLISK_IMAGE_COLOR);
    for (const cJSON *image = images->child; image; image = image->next)
        if (cJSON_IsString(image) && (!images->child->next || is_word(image, "color")))
            return picture_name(image->valuestring);
    return NULL;
}

format_wishes format_wishes_of(const char *request, size_t size)
{
    cJSON *root = cJSON_ParseWithLength(request, size);
    const cJSON *output = member(root, "output"), *images = member(output, "images"),
                *formats = member(output, "format");
    format_wishes wishes = {.several = cJSON_GetArraySize(images) > 1,
                            .image = main_image(images),
                            .transparent =
                                is_word(member(member(root, "shading_environment"), "background"), "transparent"),
                            .has_formats = formats != NULL};
    const cJSON *format = !cJSON_IsObject(formats) ? formats : wishes.image ? member(formats, wishes.image) : NULL;
    for (size_t i = 0; i < NAME_COUNT; i++)
        if (is_word(format, NAMES[i].name))
            wishes.format = glisk_format_describe(NAMES[i].file);
    wishes.sound = cJSON_IsObject(root) && (!output || cJSON_IsObject(output)) && (wishes.several || wishes.image) &&
                   (!format || wishes.format);
    cJSON_Delete(root);
    return wishes;
}

format_assignment format_assign(const char *image, const glisk_format_info *format)
{
    size_t i = 0;
    while (i + 1 < NAME_COUNT && glisk_format_describe(NAMES[i].file) != format)
        i++;
    format_assignment made;
    snprintf(made.text, sizeof made.text, "/output/format%s%s=%s", image ? "/" : "", image ? image : "", NAMES[i].name);
    return made;
}
