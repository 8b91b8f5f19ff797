#include "options/options.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "common/error.h"
#include "common/log.h"
#include "options/token.h"

typedef enum {
    FLAG_SWITCH,
    FLAG_TEXT,
    FLAG_TEXTS,
    FLAG_INTEGER,
    FLAG_NUMBER,
    FLAG_DEVICES,
    FLAG_SANDBOX,
    FLAG_LIMITS
} flag_type;

typedef struct {
    const char *name;
    const char *short_name;
    unsigned commands; /* a flag of `serve` also has a GLISK_* variable */
    flag_type type;
    size_t offset;
    const char *value_name;
    const char *initial;
    const char *help;
    double min, max;
} flag;

#define AT(member) offsetof(options, member)

enum {
    TASKS = COMMAND_RENDER | COMMAND_BAKE | COMMAND_INSPECT, /* run one request */
    RENDERERS = TASKS | COMMAND_SWEEP,                       /* need a device */
    CLIENTS = RENDERERS | COMMAND_MATERIAL                   /* can have a daemon do the work */
};

static const flag FLAGS[] = {
    {"--output", "-o", COMMAND_RENDER, FLAG_TEXT, AT(output), "FILE",
     .help = "The picture: .png, .jpg, .webp or .exr; several are written as FILE.NAME.png. - is standard output"},
    {"--output", "-o", COMMAND_BAKE, FLAG_TEXT, AT(output), "FILE", .help = "The EXR file. - is standard output"},
    {"--output", "-o", COMMAND_MATERIAL, FLAG_TEXT, AT(output), "DIR",
     .help = "The folder for material.json and its maps, made if need be"},
    {"--output", "-o", COMMAND_SWEEP, FLAG_TEXT, AT(output), "DIR",
     .help = "The folder for the pictures, results.csv and report.html, made if need be"},
    {"--shard", NULL, COMMAND_SWEEP, FLAG_TEXT, AT(shard), "I/N",
     .help = "Do only every Nth point, from point I on. I counts from 0, and N/N is 0/N"},
    {"--coco", NULL, COMMAND_SWEEP, FLAG_SWITCH, AT(coco),
     .help = "Also write annotations.json: the boxes and masks of all that has a label, in COCO's format"},
    {"--probe", NULL, COMMAND_BAKE, FLAG_TEXT, AT(probe), "NAME", .help = "Which of the request's probes to bake"},
    {"--suffixes", NULL, COMMAND_MATERIAL, FLAG_TEXT, AT(suffixes), "FILE",
     .help = "Change the suffixes by which a set's files are recognised"},
    {"--force", NULL, COMMAND_MATERIAL, FLAG_SWITCH, AT(force),
     .help = "Replace files in DIR that glisk did not write, or that were edited since"},
    {"--check", NULL, COMMAND_DEVICES, FLAG_SWITCH, AT(check),
     .help = "Render scenes with known answers on each device, and say what differs"},
    {"--set", NULL, TASKS, FLAG_TEXTS, AT(assignments), "/POINTER=VALUE",
     .help = "Change a field; the value is JSON, or else a string. May be repeated"},
    {"--stats", NULL, COMMAND_RENDER, FLAG_TEXT, AT(stats), "FILE", .help = "Write the timings and facts as JSON"},
    {"--server", NULL, CLIENTS, FLAG_TEXT, AT(server), "URL",
     .help = "Have this daemon do the work, and upload the files that it lacks"},
    {"--upload-from", NULL, CLIENTS, FLAG_TEXTS, AT(upload_folders), "DIR",
     .help = "Let --server upload from this folder too. May be repeated"},
    {"--unused-for", NULL, COMMAND_ASSETS, FLAG_TEXT, AT(unused_for), "AGE",
     .help = "Only the assets that have not been used for this long, such as 12h or 30d"},
    {"--all", NULL, COMMAND_ASSETS, FLAG_SWITCH, AT(all), .help = "Every asset"},
    {"--dry-run", NULL, COMMAND_ASSETS, FLAG_SWITCH, AT(dry_run),
     .help = "Print what prune would remove, and remove nothing"},
    {"--host", NULL, COMMAND_SERVE | COMMAND_HEALTH, FLAG_TEXT, AT(host), "ADDRESS", "127.0.0.1",
     .help = "The daemon's address; beyond loopback it needs a token or --no-auth"},
    {"--port", NULL, COMMAND_SERVE | COMMAND_HEALTH, FLAG_INTEGER, AT(port), "PORT", "8080",
     "The daemon's port; 0 picks a free one", 0, 65535},
    {"--library", NULL, COMMAND_SERVE, FLAG_TEXT, AT(library), "DIR",
     .help = "The folder that relative asset paths name"},
    {"--data-dir", NULL, COMMAND_SERVE | COMMAND_ASSETS | RENDERERS, FLAG_TEXT, AT(data_dir), "DIR",
     .help = "Where uploaded assets are kept; by default $XDG_DATA_HOME/glisk, or ~/.local/share/glisk"},
    {"--devices", NULL, COMMAND_SERVE | RENDERERS, FLAG_DEVICES, AT(devices), "all|0,2|software", "all",
     .help = "Numbered as by `glisk devices`; all leaves software out when there is a GPU"},
    {"--require-gpu", NULL, COMMAND_SERVE | RENDERERS, FLAG_SWITCH, AT(devices.require_gpu),
     .help = "Fail rather than render in software"},
    {"--sandbox", NULL, COMMAND_SERVE | COMMAND_SWEEP | COMMAND_DEVICES, FLAG_SANDBOX, AT(sandbox), "on|log|off", "on",
     .help = "Confine the workers; log lets the system calls through that on refuses, and names them"},
    {"--token-file", NULL, COMMAND_SERVE | CLIENTS, FLAG_TEXT, AT(token_file), "FILE",
     .help =
         "Holds the bearer token, which a daemon requires and --server sends. Without it, GLISK_TOKEN is the token"},
    {"--no-auth", NULL, COMMAND_SERVE, FLAG_SWITCH, AT(no_auth), .help = "Listen beyond loopback without a token"},
    {"--queue", NULL, COMMAND_SERVE, FLAG_INTEGER, AT(queue), "N", "64", "How many requests may wait for a worker", 0,
     100000},
    {"--timeout", NULL, COMMAND_SERVE, FLAG_NUMBER, AT(timeout), "SECONDS", "300",
     "The deadline of a request, its time in the queue included", 0.001, 1000000},
    {"--drain-delay", NULL, COMMAND_SERVE, FLAG_NUMBER, AT(drain_delay), "SECONDS", "0",
     "How long work is still taken after SIGTERM has failed readiness", 0, 3600},
    {"--reference-seconds", NULL, COMMAND_SERVE | COMMAND_SWEEP, FLAG_NUMBER, AT(reference_seconds), "SECONDS", "60",
     "The longest that a sweep's reference is traced for", 0.001, 1000000},
    {"--limit", NULL, COMMAND_SERVE | CLIENTS, FLAG_LIMITS, AT(limits), "NAME=VALUE",
     .help = "Change a limit. May be repeated, or list several with commas"},
    {"--markdown", NULL, COMMAND_SCHEMA, FLAG_SWITCH, AT(markdown), .help = "Print the reference page instead"},
    {"--help", "-h", ~(unsigned)COMMAND_SERVE, FLAG_SWITCH, AT(help), .help = "Print this help"},
};
enum { FLAG_COUNT = sizeof FLAGS / sizeof *FLAGS };
static const flag *const FLAGS_END = FLAGS + FLAG_COUNT;

static bool belongs(const flag *row, command_id command)
{
    return (row->commands & command) || row->offset == AT(help);
}

/* "--token-file" has the variable GLISK_TOKEN_FILE. */
static bool variable_name(const flag *row, char name[64])
{
    snprintf(name, 64, "GLISK_%s", row->name + 2);
    for (char *c = name; *c; c++)
        *c = (char)(*c == '-' ? '_' : toupper((unsigned char)*c));
    return row->commands & COMMAND_SERVE;
}

static bool refuse(glisk_error *error, const char *source, const char *wanted, const char *value)
{
    return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "%s takes %s, not \"%s\"", source, wanted, value);
}

static const char *const SWITCH_WORDS[] = {"0", "1", "false", "true", "no", "yes", "off", "on", NULL};
static const char *const SANDBOX_WORDS[] = {[SANDBOX_ON] = "on", [SANDBOX_LOG] = "log", [SANDBOX_OFF] = "off", NULL};

/* The index of the word, or of the NULL that ends the list. */
static size_t find_word(const char *const *words, const char *value)
{
    size_t index = 0;
    while (words[index] && strcasecmp(value, words[index]) != 0)
        index++;
    return index;
}

static bool set_number(const flag *row, void *target, const char *source, const char *value, glisk_error *error)
{
    char *end;
    bool whole = row->type == FLAG_INTEGER;
    double number = whole ? (double)strtol(value, &end, 10) : strtod(value, &end);
    if (end == value || *end || !(number >= row->min && number <= row->max)) {
        char wanted[96];
        snprintf(wanted, sizeof wanted, "a %snumber from %g to %.0f", whole ? "whole " : "", row->min, row->max);
        return refuse(error, source, wanted, value);
    }
    if (whole)
        *(int *)target = (int)number;
    else
        *(double *)target = number;
    return true;
}

static bool set_limits(glisk_limits *limits, const char *source, const char *value, glisk_error *error)
{
    static const char SEPARATORS[] = ", \t\r\n";
    while (*(value += strspn(value, SEPARATORS))) {
        char assignment[256];
        size_t size = strcspn(value, SEPARATORS);
        snprintf(assignment, sizeof assignment, "%.*s", (int)size, value);
        glisk_error cause;
        if (!glisk_limits_set(limits, assignment, &cause))
            return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "%s: %s", source, cause.detail);
        value += size;
    }
    return true;
}

/* `source` is the flag or variable that gave the value. */
static bool set(const flag *row, const char *source, const char *value, options *parsed, glisk_error *error)
{
    void *target = (char *)parsed + row->offset;
    text_list *list = target;
    switch (row->type) {
    case FLAG_SWITCH:
        *(bool *)target = find_word(SWITCH_WORDS, value) % 2;
        return SWITCH_WORDS[find_word(SWITCH_WORDS, value)] || refuse(error, source, "1, 0, true or false", value);
    case FLAG_TEXT:
        *(const char **)target = value;
        return true;
    case FLAG_TEXTS:
        list->items[list->count++] = value;
        return true;
    case FLAG_DEVICES:
        return devices_parse_choice(value, target) || refuse(error, source, "all, software or numbers like 0,2", value);
    case FLAG_SANDBOX:
        *(sandbox_mode *)target = find_word(SANDBOX_WORDS, value);
        return SANDBOX_WORDS[*(sandbox_mode *)target] || refuse(error, source, "on, log or off", value);
    case FLAG_LIMITS:
        return set_limits(target, source, value, error);
    default:
        return set_number(row, target, source, value, error);
    }
}

/* Kubernetes's links to services whose names begin with glisk; deploy/compose.cpu.yaml's variable; the tests' two. */
static const char *const OF_OTHERS[] = {"*_SERVICE_HOST",       "*_SERVICE_PORT*", "*_PORT_[0-9]*_*P*",
                                        "GLISK_PUBLISHED_PORT", "GLISK_BINARY",    "GLISK_UPDATE_DOCS"};

/* Whether Kubernetes made this value, as it makes GLISK_PORT=tcp://... in every pod beside a service named glisk. */
static bool variable_is_service_link(const char *value)
{
    return fnmatch("tcp://*", value, 0) == 0 || fnmatch("udp://*", value, 0) == 0 || fnmatch("sctp://*", value, 0) == 0;
}

static bool set_initial(const flag *row, options *parsed, glisk_error *error)
{
    char variable[64];
    const char *value = variable_name(row, variable) ? getenv(variable) : NULL;
    if (value && *value && !variable_is_service_link(value))
        return set(row, variable, value, parsed, error);
    return !row->initial || set(row, row->name, row->initial, parsed, error);
}

static const flag *find(command_id command, const char *word, size_t size)
{
    for (const flag *row = FLAGS; row < FLAGS_END; row++) {
        bool named = strlen(row->name) == size && strncmp(row->name, word, size) == 0;
        if (belongs(row, command) && (named || (row->short_name && strcmp(row->short_name, word) == 0)))
            return row;
    }
    return NULL;
}

/* Reads "--flag", "--flag VALUE" or "--flag=VALUE", and moves `*next` past it. The arguments end with NULL. */
static bool take_flag(command_id command, char ***next, options *parsed, glisk_error *error)
{
    const char *word = *(*next)++;
    size_t size = strcspn(word, "=");
    const flag *row = find(command, word, size);
    if (!row)
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "unknown flag %.*s", (int)size, word);
    const char *value = word[size] ? word + size + 1 : row->type == FLAG_SWITCH ? "1" : *(*next)++;
    if (!value || !*value)
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "%s needs a value", row->name);
    return set(row, row->name, value, parsed, error);
}

/* As in the XDG Base Directory Specification, which has a relative path ignored. */
static void find_data_dir(options *parsed)
{
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    char *path = parsed->default_data_dir;
    int size = PATH_MAX;
    if (data && *data == '/')
        size = snprintf(path, PATH_MAX, "%s/glisk", data);
    else if (home && *home == '/')
        size = snprintf(path, PATH_MAX, "%s/.local/share/glisk", home);
    parsed->data_dir = size < PATH_MAX ? path : NULL;
}

/* The value is never logged. */
static void warn_if_unknown(const char *name)
{
    for (size_t i = 0; i < sizeof OF_OTHERS / sizeof *OF_OTHERS; i++)
        if (fnmatch(OF_OTHERS[i], name, 0) == 0)
            return;
    char variables[FLAG_COUNT][64];
    suggestion search = {.typed = name};
    suggestion_offer(&search, TOKEN_VARIABLE);
    for (size_t i = 0; i < FLAG_COUNT; i++)
        if (variable_name(&FLAGS[i], variables[i]))
            suggestion_offer(&search, variables[i]);
    if (strcmp(name, search.nearest) != 0)
        log_line("warning: the variable %s is unknown and has no effect; the nearest is %s", name, search.nearest);
}

static void warn_of_unknown_variables(void)
{
    for (char **entry = environ; *entry; entry++) {
        char name[256];
        const char *equals = strchr(*entry, '=');
        if (!equals || strncasecmp(*entry, "GLISK_", strlen("GLISK_")) != 0 || variable_is_service_link(equals + 1))
            continue;
        snprintf(name, sizeof name, "%.*s", (int)(equals - *entry), *entry);
        warn_if_unknown(name);
    }
}

/* A command that has no use for the token keeps no copy. An empty one stops a daemon that could mean to be closed. */
static void drop_unused_token(command_id command, options *parsed)
{
    bool unset = parsed->token && !*parsed->token && (command != COMMAND_SERVE || parsed->no_auth);
    if (unset || (command != COMMAND_SERVE && !parsed->server))
        token_destroy(&parsed->token);
}

bool options_parse(command_id command, int count, char **arguments, options *parsed, glisk_error *error)
{
    *parsed = (options){.limits = glisk_limits_default()};
    parsed->assignments.items = calloc((size_t)count + 1, sizeof(char *));
    parsed->operands.items = calloc((size_t)count + 1, sizeof(char *));
    parsed->upload_folders.items = calloc((size_t)count + 1, sizeof(char *));
    if (!parsed->assignments.items || !parsed->upload_folders.items || !parsed->operands.items ||
        !token_take_variable(&parsed->token))
        return fail_memory(error);
    find_data_dir(parsed);
    warn_of_unknown_variables();
    for (const flag *row = FLAGS; row < FLAGS_END; row++)
        if (belongs(row, command) && !set_initial(row, parsed, error))
            return false;
    bool flags_ended = false;
    for (char **next = arguments; *next;) {
        if (flags_ended || (*next)[0] != '-' || !(*next)[1]) {
            parsed->operands.items[parsed->operands.count++] = *next++;
        } else if (strcmp(*next, "--") == 0) {
            flags_ended = true;
            next++;
        } else if (!take_flag(command, &next, parsed, error)) {
            return false;
        }
    }
    drop_unused_token(command, parsed);
    return true;
}

void options_release(options *parsed)
{
    token_destroy(&parsed->token);
    free(parsed->assignments.items);
    free(parsed->upload_folders.items);
    free(parsed->operands.items);
    *parsed = (options){0};
}

static void print_flag(const flag *row, FILE *out)
{
    char variable[64];
    fputs("  ", out);
    if (row->short_name)
        fprintf(out, "%s, ", row->short_name);
    fputs(row->name, out);
    if (row->value_name)
        fprintf(out, " %s", row->value_name);
    if (row->initial)
        fprintf(out, "  (default %s)", row->initial);
    if (variable_name(row, variable))
        fprintf(out, "  [%s]", variable);
    fprintf(out, "\n      %s.\n", row->help);
    glisk_limits defaults = glisk_limits_default();
    glisk_limit limit;
    for (size_t i = 0; row->type == FLAG_LIMITS && glisk_limits_get(&defaults, i, &limit); i++)
        fprintf(out, "        %-15s %-12" PRIu64 " %s\n", limit.name, limit.value, limit.help);
}

void options_print_help(command_id command, FILE *out)
{
    for (const flag *row = FLAGS; row < FLAGS_END; row++)
        if (belongs(row, command))
            print_flag(row, out);
}
