#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "common/log.h"
#include "glisk/renderer.h"
#include "workers/worker.h"

typedef struct {
    const char *name;
    command_id id;
    command_function *run;
    size_t operands; /* `assets` may have more */
    const char *usage;
    const char *summary;
} command;

static const command COMMANDS[] = {
    {"serve", COMMAND_SERVE, command_serve, 0, "[FLAGS]", "Run the render daemon"},
    {"render", COMMAND_RENDER, command_render, 1, "REQUEST.json|MODEL -o OUT.png [FLAGS]",
     "Render a request, or a product shot of a model"},
    {"sweep", COMMAND_SWEEP, command_sweep, 1, "SWEEP.json -o DIR [FLAGS]",
     "Render a sweep's points, and report on them"},
    {"bake", COMMAND_BAKE, command_bake, 1, "REQUEST.json --probe NAME -o OUT.exr [FLAGS]", "Bake one probe to a file"},
    {"inspect", COMMAND_INSPECT, command_inspect, 1, "REQUEST.json|MODEL [FLAGS]",
     "Print the bounds, what models hold, and the probes"},
    {"material", COMMAND_MATERIAL, command_material, 1, "FOLDER|ZIP -o DIR [FLAGS]",
     "Turn a texture set into a material"},
    {"assets", COMMAND_ASSETS, command_assets, 1, "list|prune [ID...] [FLAGS]", "List or remove uploaded assets"},
    {"devices", COMMAND_DEVICES, command_devices, 0, "", "List the GPUs and software renderers"},
    {"health", COMMAND_HEALTH, command_health, 0, "[FLAGS]", "Ask a daemon whether it is ready"},
    {"schema", COMMAND_SCHEMA, command_schema, 0, "[--markdown]", "Print the JSON Schema of a request"},
};
enum { COMMAND_COUNT = sizeof COMMANDS / sizeof *COMMANDS };

static void print_overview(FILE *out)
{
    fputs("glisk renders 3D scenes described in JSON, with no display.\n\nUsage:\n", out);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        fprintf(out, "  glisk %-8s %-44s %s\n", COMMANDS[i].name, COMMANDS[i].usage, COMMANDS[i].summary);
    fputs("  glisk --version\n\n`glisk COMMAND --help` lists a command's flags.\n"
          "Exit status: 0 done, 1 failed, 2 wrong usage.\n",
          out);
}

static bool check_operands(const command *chosen, const text_list *operands, glisk_error *error)
{
    if (operands->count > chosen->operands && chosen->id != COMMAND_ASSETS)
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "unexpected argument \"%s\"",
                               operands->items[chosen->operands]);
    return operands->count >= chosen->operands ||
           glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "usage: glisk %s %s", chosen->name, chosen->usage);
}

static int run_command(const command *chosen, int count, char **arguments)
{
    options given;
    glisk_error error;
    int status = STATUS_DONE;
    if (!options_parse(chosen->id, count, arguments, &given, &error) ||
        (!given.help && !check_operands(chosen, &given.operands, &error))) {
        status = status_of_usage(chosen->name, error.detail);
    } else if (given.help) {
        printf("Usage: glisk %s %s\n\n%s.\n\n", chosen->name, chosen->usage, chosen->summary);
        options_print_help(chosen->id, stdout);
    } else {
        status = chosen->run(&given);
    }
    options_release(&given);
    return status;
}

static int dispatch(const char *word, int count, char **arguments)
{
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(word, COMMANDS[i].name) == 0)
            return run_command(&COMMANDS[i], count, arguments);
    if (strcmp(word, "worker") == 0)
        return worker_main();
    if (strcmp(word, "--version") == 0) {
        puts("glisk " GLISK_VERSION);
        return STATUS_DONE;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_overview(stdout);
        return STATUS_DONE;
    }
    log_line("unknown command \"%s\"; see `glisk --help`", word);
    return STATUS_USAGE;
}

int main(int argc, char **argv)
{
    /* For the workers, which inherit it: in software, textures are host memory, and huge pages spare them most page
     * faults and misses of the TLB. */
    setenv("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", 0);
    /* Mesa 22's null driver, which is for timing the host's work, crashes at random behind its threaded context once a
     * buffer that is in use is written to. */
    if (getenv("GALLIUM_NOOP"))
        setenv("GALLIUM_THREAD", "0", 0);
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_USAGE;
    }
    signal(SIGXFSZ, SIG_IGN); /* past a file size limit, fail the write and clean up */
    int status = dispatch(argv[1], argc - 2, argv + 2);
    log_writer_finish();
    if (fflush(stdout) != 0 || ferror(stdout)) {
        log_line("cannot write to standard output: %s", strerror(errno));
        return STATUS_FAILED;
    }
    return status;
}
