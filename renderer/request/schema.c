/* The field table as a JSON Schema (draft 2020-12). */
#include <stdio.h>
#include <stdlib.h>

#include "request/field.h"

static void write_group(FILE *out, const field_group *group);

/* The table's help has no quotes, backslashes or line breaks; the final parse would fail if it had. */
static void write_row(FILE *out, const field *row)
{
    (void)fprintf(out, "\"%s\": {\"description\": \"%s", row->name, row->help);
    if (row->unit)
        (void)fprintf(out, " Unit: %s.", row->unit);
    if (row->limit)
        (void)fprintf(out, " Bounded by the limit `%s`.", row->limit);
    (void)fputs("\", ", out);
    if (row->initial)
        (void)fprintf(out, "\"default\": %s, ", row->initial);
    if (row->type == &field_section) {
        write_group(out, row->group);
    } else if (row->type == &field_collection) {
        (void)fputs("\"type\": \"object\", \"additionalProperties\": {", out);
        write_group(out, row->group);
        (void)fputs("}", out);
    } else {
        (void)fputs(field_expand_schema(row, row->type->schema).text, out);
    }
    (void)fputs("}", out);
}

/* Writes the rows that only `variant` and its like have, or with no variant those that all have. */
static void write_properties(FILE *out, const field_group *group, unsigned variant)
{
    const char *comma = "";
    (void)fputs("\"properties\": {", out);
    for (const field *row = group->rows; row->name; row++) {
        if (!field_applies(row, variant))
            continue;
        (void)fputs(comma, out);
        comma = ", ";
        if (variant && !row->only)
            (void)fprintf(out, "\"%s\": true", row->name);
        else
            write_row(out, row);
    }
    (void)fputs("}", out);

    bool any = false;
    for (const field *row = group->rows; row->name; row++) {
        if (row->required && field_applies(row, variant)) {
            (void)fprintf(out, "%s\"%s\"", any ? ", " : ", \"required\": [", row->name);
            any = true;
        }
    }
    (void)fputs(any ? "]" : "", out);
}

static void write_variants(FILE *out, const field_group *group)
{
    const field *selector = group->rows;
    (void)fputs(", \"allOf\": [", out);
    for (unsigned i = 0; selector->choices[i]; i++) {
        (void)fprintf(out, "%s{\"if\": {\"properties\": {\"%s\": {\"const\": \"%s\"}}", i ? ", " : "", selector->name,
                      selector->choices[i]);
        if (i > 0 || selector->required)
            (void)fprintf(out, ", \"required\": [\"%s\"]", selector->name);
        (void)fputs("}, \"then\": {", out);
        write_properties(out, group, ONLY(i));
        (void)fputs(", \"additionalProperties\": false}}", out);
    }
    (void)fputs("]", out);
}

static void write_group(FILE *out, const field_group *group)
{
    (void)fputs("\"type\": \"object\", ", out);
    write_properties(out, group, 0);
    if (group->has_variants)
        write_variants(out, group);
    else
        (void)fputs(", \"additionalProperties\": false", out);
    if (group->schema)
        (void)fprintf(out, ", %s", field_expand_schema(group->rows, group->schema).text);
}

char *glisk_request_schema(void)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    (void)fputs("{\"$schema\": \"https://json-schema.org/draft/2020-12/schema\", \"title\": \"A glisk request\", ",
                out);
    write_group(out, &request_group);
    (void)fputs("}", out);
    cJSON *schema = fclose(out) == 0 ? cJSON_Parse(text) : NULL;
    free(text);
    char *indented = cJSON_Print(schema);
    cJSON_Delete(schema);
    return indented;
}
