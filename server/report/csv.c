#include "report/csv.h"

#include <stdlib.h>
#include <string.h>

#include "report/folder.h"
#include "request/edit.h"

static const char *const FIGURES[] = {"status", "error", "cost_ms", "flip", "psnr", "pareto", "reference_noise"};
enum { FIGURE_COUNT = sizeof FIGURES / sizeof *FIGURES };

static const cJSON *first_of(const cJSON *object)
{
    return object ? object->child : NULL;
}

static bool note_keys(cJSON **known, const cJSON *object)
{
    if (!*known)
        *known = cJSON_CreateObject();
    for (const cJSON *member = first_of(object); member; member = member->next)
        if (!record_member(*known, member->string) && !cJSON_AddNullToObject(*known, member->string))
            return false;
    return true;
}

bool csv_note_columns(csv_columns *columns, const cJSON *row)
{
    return note_keys(&columns->pointers, record_member(row, "values")) &&
           note_keys(&columns->passes, record_member(row, "passes"));
}

/* A spreadsheet takes a cell for a formula by its first sign, quoted or not, and some skip blanks to find it. */
static bool looks_like_formula(const char *text)
{
    char sign = text[strspn(text, " ")];
    return sign && strchr("=+-@\t\r\n", sign);
}

static void print_text(const char *text, const char *suffix, FILE *out)
{
    bool quoted = strpbrk(text, ",;\"\t\r\n") != NULL;
    fputs(quoted ? ",\"" : ",", out);
    if (looks_like_formula(text))
        fputc('\'', out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fprintf(out, "%s%s", suffix, quoted ? "\"" : "");
}

/* Numbers keep every digit, so that a value from the table gives the same picture again. */
static bool print_cell(const cJSON *value, FILE *out)
{
    if (!value || cJSON_IsString(value)) {
        print_text(value ? value->valuestring : "", "", out);
        return true;
    }
    cJSON *copy = cJSON_Duplicate(value, true);
    char *json = copy && json_spell_numbers(copy) ? cJSON_PrintUnformatted(copy) : NULL;
    if (json && cJSON_IsNumber(value))
        fprintf(out, ",%s", json);
    else if (json)
        print_text(json, "", out);
    cJSON_Delete(copy);
    free(json);
    return json != NULL;
}

static bool print_cells(const cJSON *names, const cJSON *object, FILE *out)
{
    for (const cJSON *name = first_of(names); name; name = name->next)
        if (!print_cell(record_member(object, name->string), out))
            return false;
    return true;
}

void csv_print_header(const csv_columns *columns, FILE *out)
{
    fputs("index", out);
    for (const cJSON *pointer = first_of(columns->pointers); pointer; pointer = pointer->next)
        print_text(pointer->string, "", out);
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        print_text(FIGURES[i], "", out);
    for (const cJSON *pass = first_of(columns->passes); pass; pass = pass->next)
        print_text(pass->string, "_ms", out);
    fputs(",version\r\n", out);
}

bool csv_print_row(const csv_columns *columns, const cJSON *row, FILE *out)
{
    fprintf(out, "%.0f", cJSON_GetNumberValue(record_member(row, "index")));
    bool ok = print_cells(columns->pointers, record_member(row, "values"), out);
    for (size_t i = 0; ok && i < FIGURE_COUNT; i++) {
        const cJSON *figure = record_member(row, FIGURES[i]);
        ok = print_cell(cJSON_IsNull(figure) ? NULL : figure, out);
    }
    ok = ok && print_cells(columns->passes, record_member(row, "passes"), out) &&
         print_cell(record_member(row, "version"), out);
    fputs("\r\n", out);
    return ok;
}
