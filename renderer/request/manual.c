/* The field table as the page docs/reference/request.md. */
#include <stdio.h>
#include <stdlib.h>

#include "request/field.h"

static const char introduction[] =
    "# The request\n"
    "\n"
    "<!-- Made from the field table. To update it, run `GLISK_UPDATE_DOCS=1 make test-unit`. -->\n"
    "\n"
    "A request is one JSON object in UTF-8. Every field is optional unless it says otherwise, so `{}` is valid.\n"
    "`GET /v1/schema` gives the same fields as a JSON Schema.\n"
    "\n"
    "```json\n"
    "{\n"
    "  \"scene\": {\n"
    "    \"materials\": {\"gold\": {\"base_color\": \"#ffd27a\", \"metallic\": 1, \"roughness\": 0.2}},\n"
    "    \"objects\": {\"ball\": {\"shape\": \"sphere\", \"material\": \"gold\"}}\n"
    "  },\n"
    "  \"output\": {\"width\": 640, \"height\": 360}\n"
    "}\n"
    "```\n"
    "\n"
    "- Axes are glTF's: right-handed, with +Y up. Lengths are metres and angles are degrees.\n"
    "- Collections are objects keyed by name, so `/scene/materials/gold/roughness` is a stable address. The order of\n"
    "  keys never matters.\n"
    "- An unknown key, a repeated key, a value out of range and a field of another shape or type of light are "
    "refused.\n"
    "  The error gives the JSON Pointer of the value.\n"
    "- An asset is `sha256:HEX` (uploaded), a `data:` URI or a path. Every asset that a request names must be there.\n"
    "- A path is relative to the library and cannot leave it, by `..` or by a symbolic link. If no file has the exact\n"
    "  name and just one differs from it only in letter case, that one is used.\n";

static bool is_nested(const field *row)
{
    return row->type == &field_section || row->type == &field_collection;
}

static void write_row(FILE *out, const field_group *group, const field *row)
{
    (void)fprintf(out, "| `%s` | %s", row->name, field_words(row, "`").text);
    if (row->unit)
        (void)fprintf(out, " (%s)", row->unit);
    if (row->initial)
        (void)fprintf(out, " | `%s` | ", row->initial);
    else
        (void)fputs(row->required ? " | required | " : " | | ", out);
    if (row->only)
        (void)fprintf(out, "For %s. ", choices_words(group->rows->choices, row->only, "`").text);
    (void)fputs(row->help, out);
    if (row->limit)
        (void)fprintf(out, " Bounded by the limit `%s`.", row->limit);
    (void)fputs(" |\n", out);
}

static void write_group(FILE *out, const field_group *group, const char *pointer)
{
    (void)fputs("\n| Field | Value | Default | Meaning |\n|---|---|---|---|\n", out);
    for (const field *row = group->rows; row->name; row++)
        write_row(out, group, row);
    for (const field *row = group->rows; row->name; row++) {
        if (!is_nested(row))
            continue;
        char inner[256];
        (void)snprintf(inner, sizeof inner, "%s/%s%s", pointer, row->name,
                       row->type == &field_collection ? "/NAME" : "");
        (void)fprintf(out, "\n%s `%s`\n", *pointer ? "###" : "##", inner);
        write_group(out, row->group, inner);
    }
}

char *glisk_request_manual(void)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    (void)fputs(introduction, out);
    write_group(out, &request_group, "");
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}
