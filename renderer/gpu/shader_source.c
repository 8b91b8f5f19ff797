#include "gpu/shader_source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/shader_files.h"

static const shader_file *find_file(const char *name, size_t length)
{
    for (const shader_file *file = shader_files; file->name; file++)
        if (strlen(file->name) == length && strncmp(file->name, name, length) == 0)
            return file;
    return NULL;
}

static const shader_file *find_pass(const char *pass, const char *extension)
{
    char name[128];
    snprintf(name, sizeof name, "/%s.%s", pass, extension);
    const shader_file *file = shader_files;
    while (file->name && strcmp(strrchr(file->name, '/'), name) != 0)
        file++;
    return file->name ? file : NULL;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Includes each file once, and notes it in `seen`. A compiler's message names a file by its index in shader_files. */
static bool expand(FILE *out, const shader_file *file, const char *macros, bool *seen)
{
    static const char include[] = "#include \"";
    if (seen[file - shader_files])
        return true;
    seen[file - shader_files] = true;
    int number = 1;
    for (const char *line = file->text; *line; number++) {
        size_t length = strcspn(line, "\n") + 1;
        if (starts_with(line, include)) {
            const char *name = line + strlen(include);
            const shader_file *included = find_file(name, strcspn(name, "\""));
            if (!included)
                return false;
            fprintf(out, "#line 1 %td\n", included - shader_files);
            if (!expand(out, included, macros, seen))
                return false;
            fprintf(out, "#line %d %td\n", number + 1, file - shader_files);
        } else {
            fwrite(line, 1, length, out);
            if (starts_with(line, "#version"))
                fprintf(out, "%s#line %d %td\n", macros, number + 1, file - shader_files);
        }
        line += length;
    }
    return true;
}

bool shader_exists(const char *pass, const char *extension)
{
    return find_pass(pass, extension) != NULL;
}

char *shader_source(const char *pass, const char *extension, const char *macros)
{
    const shader_file *file = find_pass(pass, extension);
    char *text = NULL;
    size_t size = 0;
    FILE *out = file ? open_memstream(&text, &size) : NULL;
    if (!out)
        return NULL;
    bool seen[MOST_SHADER_FILES] = {0}, whole = expand(out, file, macros, seen);
    if (fclose(out) != 0 || !whole) {
        free(text);
        return NULL;
    }
    return text;
}
