/* The tree says where each string stands, and the text is copied in step with it. Printing the tree instead would round
 * its numbers. */
#include <stdio.h>
#include <stdlib.h>

#include "assets/bundle/bundle.h"
#include "request/json.h"

typedef struct {
    const char *scanned, *copied;
    FILE *out;
    bundle_replacer *replace;
    void *context;
} rewriter;

/* Moves past the next string of the text, which is known to be valid JSON, and returns its start. */
static const char *pass_string(rewriter *text)
{
    const char *start = text->scanned;
    while (*start != '"')
        start++;
    const char *end = start + 1;
    while (*end != '"')
        end += *end == '\\' ? 2 : 1;
    text->scanned = end + 1;
    return start;
}

static void rewrite(rewriter *text, const json_place *at)
{
    if (at->key)
        pass_string(text);
    for (json_place child = json_first(at); child.value; json_next(&child))
        rewrite(text, &child);
    if (!cJSON_IsString(at->value))
        return;
    const char *start = pass_string(text);
    char pointer[sizeof(glisk_error){0}.pointer + 4]; /* as the parser cuts it */
    json_pointer(at, pointer, sizeof pointer);
    const char *replacement = text->replace(&(asset_ref){at->value->valuestring, pointer}, text->context);
    if (replacement) {
        (void)fwrite(text->copied, 1, (size_t)(start - text->copied), text->out);
        (void)fprintf(text->out, "\"%s\"", replacement);
        text->copied = text->scanned;
    }
}

char *bundle_json_rewrite(const char *json, size_t size, const glisk_limits *limits, bundle_replacer *replace,
                          void *context, glisk_error *error)
{
    cJSON *root = json_parse(json, size, limits, error);
    if (!root)
        return NULL;
    char *result = NULL;
    size_t result_size;
    rewriter text = {json, json, open_memstream(&result, &result_size), replace, context};
    bool ok = text.out != NULL;
    if (ok) {
        rewrite(&text, &(json_place){.value = root});
        (void)fwrite(text.copied, 1, (size_t)(json + size - text.copied), text.out);
        ok = !ferror(text.out);
        ok = fclose(text.out) == 0 && ok;
    }
    cJSON_Delete(root);
    if (ok)
        return result;
    free(result);
    json_fail_memory(error);
    return NULL;
}
