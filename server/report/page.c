#include "report/page.h"

#include <inttypes.h>
#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "common/embed.h"

EMBED(report_style, "report/report.css");
EMBED(report_body, "report/report.html");
EMBED(report_points, "report/points.js");
EMBED(report_navigation, "report/navigation.js");
EMBED(report_charts, "report/charts.js");
EMBED(report_main, "report/report.js");

/* The parts of the page's one script. */
static const char *const SCRIPT[] = {"\"use strict\";\n", report_points, report_navigation,
                                     report_charts,       report_main,   NULL};

/* Inside a script element only "<" can start markup, and in JSON it occurs only in strings. */
static bool print_json(const cJSON *value, FILE *out)
{
    char *text = cJSON_PrintUnformatted(value);
    if (!text)
        return false;
    for (const char *rest = text; *rest;) {
        rest += fwrite(rest, 1, strcspn(rest, "<"), out);
        if (*rest == '<')
            fputs("\\u003c", out);
        rest += *rest != '\0';
    }
    free(text);
    return true;
}

/* The policy lets the page load nothing, and run no script but its own. */
static void print_policy(FILE *out)
{
    hasher script = hasher_begin();
    for (const char *const *part = SCRIPT; *part; part++)
        hasher_add(&script, *part, strlen(*part));
    digest sum = hasher_end(&script);
    char hash[BASE64_ENCODE_RAW_LENGTH(sizeof sum.bytes) + 1] = "";
    base64_encode_raw(hash, sizeof sum.bytes, sum.bytes);
    fprintf(out,
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
            "style-src 'unsafe-inline'; script-src 'sha256-%s'; base-uri 'none'\">\n",
            hash);
}

bool page_begin(const page_heading *heading, FILE *out)
{
    fputs("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n", out);
    print_policy(out);
    fprintf(out, "<style>\n%s</style>\n%s", report_style, report_body);
    fprintf(out,
            "<script type=\"application/json\" id=\"data\">{\"total\":%" PRIu64 ",\"ok\":%" PRIu64
            ",\"failed\":%" PRIu64 ",\"title\":",
            heading->total, heading->ok, heading->failed);
    char text[256];
    text_copy(text, sizeof text, heading->title);
    cJSON *title = cJSON_CreateString(text);
    bool ok = print_json(title, out);
    cJSON_Delete(title);
    fputs(",\"points\":[", out);
    return ok;
}

bool page_add_point(const cJSON *row, bool first, FILE *out)
{
    fputs(first ? "\n" : ",\n", out);
    return print_json(row, out);
}

void page_end(FILE *out)
{
    fputs("]}</script>\n<script>", out);
    for (const char *const *part = SCRIPT; *part; part++)
        fputs(*part, out);
    fputs("</script>\n</html>\n", out);
}
