/* `glisk sweep`: renders the points that a folder lacks, then writes its table, its report and its annotations. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/sweep_source.h"
#include "cli/task.h"
#include "common/error.h"
#include "common/log.h"
#include "report/dataset.h"
#include "report/point.h"
#include "report/summary.h"

enum { MOST_FAILURES_LOGGED = 20, MOST_WARNINGS_LOGGED = 20 };

typedef struct {
    uint64_t number, count;
} shard;

typedef struct {
    task input;
    glisk_bundle_desc files;
    glisk_sweep_file file;
    glisk_sweep *sweep;
    point_saver saver;

    uint64_t *missing; /* in rising order */
    bool *arrived;     /* for each of those */
    size_t missing_count, kept_count;
    progress meter;
    cJSON *warnings; /* those that were logged, as keys */
    bool drained;
} sweep_job;

static bool parse_shard(const char *text, shard *part)
{
    char *slash, *end;
    part->number = strtoull(text, &slash, 10);
    if (!isdigit((unsigned char)*text) || *slash != '/' || !isdigit((unsigned char)slash[1]))
        return false;
    part->count = strtoull(slash + 1, &end, 10);
    return !*end && part->count > 0 && part->count < UINT64_MAX && part->number <= part->count;
}

static bool load(const options *given, sweep_job *job, glisk_error *error)
{
    if (!task_load(given, &job->input, error) || !inputs_begin(given, &job->input.inputs, error))
        return false;
    job->files = client_bundle_desc(given, job->input.folder);
    if (!glisk_sweep_file_read(&job->files, job->input.text, job->input.size, &job->file, &job->input.inputs, error))
        return false;
    job->sweep = glisk_sweep_parse(job->file.local, strlen(job->file.local), &given->limits, error);
    job->saver = (point_saver){given->output, job->sweep, &given->limits};
    return job->sweep != NULL;
}

static bool find_missing(sweep_job *job, shard part, glisk_error *error)
{
    uint64_t count = glisk_sweep_count(job->sweep);
    job->missing = calloc(count + 1, sizeof *job->missing);
    job->arrived = calloc(count + 1, sizeof *job->arrived);
    job->warnings = cJSON_CreateObject();
    if (!job->missing || !job->arrived || !job->warnings)
        return fail_memory(error);
    for (uint64_t nth = 0; nth < count; nth++) {
        uint64_t index = glisk_sweep_index(job->sweep, nth);
        if (index % part.count != part.number % part.count)
            continue;
        cJSON *record = folder_read_record(job->saver.folder, index);
        if (record_is_ok(record) && (!job->input.given->coco || record_is_annotated(record)))
            job->kept_count++;
        else
            job->missing[job->missing_count++] = index;
        cJSON_Delete(record);
    }
    return true;
}

static void log_news(sweep_job *job, uint64_t index, const cJSON *line)
{
    const cJSON *warning, *warnings = record_member(record_member(line, "stats"), "warnings");
    cJSON_ArrayForEach(warning, warnings)
    {
        if (!cJSON_IsString(warning) || record_member(job->warnings, warning->valuestring) ||
            cJSON_GetArraySize(job->warnings) == MOST_WARNINGS_LOGGED)
            continue;
        cJSON_AddNullToObject(job->warnings, warning->valuestring);
        progress_hide(&job->meter);
        log_line("warning: point %" PRIu64 ": %s", index, warning->valuestring);
    }
    if (record_is_ok(line) || job->meter.failed >= MOST_FAILURES_LOGGED)
        return;
    const cJSON *problem = record_member(line, "problem");
    const char *pointer = record_text(problem, "pointer");
    progress_hide(&job->meter);
    log_line("point %" PRIu64 " failed: %s%s%s", index, pointer, *pointer ? ": " : "", record_text(problem, "detail"));
}

static int compare_index(const void *wanted, const void *index)
{
    double a = *(const double *)wanted, b = (double)*(const uint64_t *)index;
    return (a > b) - (a < b);
}

static bool take_json(sweep_job *job, cJSON *line, glisk_error *error)
{
    const cJSON *done = record_member(line, "done"), *index = record_member(line, "index");
    job->drained = cJSON_IsFalse(done);
    if (done)
        return true;
    if (!cJSON_IsNumber(index))
        return glisk_error_set(error, GLISK_ERROR_IO, NULL, "the server's answer is not a sweep's");
    const uint64_t *found =
        bsearch(&index->valuedouble, job->missing, job->missing_count, sizeof *found, compare_index);
    if (!found || job->arrived[found - job->missing]) /* a sequence is rendered again from its start */
        return true;
    job->arrived[found - job->missing] = true;
    log_news(job, *found, line);
    if (!point_save(&job->saver, *found, line, error))
        return false;
    progress_count(&job->meter, !record_is_ok(line));
    return true;
}

static bool take_line(void *user, const char *text, glisk_error *error)
{
    sweep_job *job = user;
    if (text && *text) {
        cJSON *line = cJSON_Parse(text);
        bool ok = take_json(job, line, error);
        cJSON_Delete(line);
        if (!ok)
            return false;
    }
    progress_show(&job->meter);
    return !stop_signalled_within(0) || glisk_error_set(error, GLISK_ERROR_IO, NULL, "interrupted");
}

/* Ctrl-C is seen only in take_line, between one point and the next. */
static bool render_missing(sweep_job *job, glisk_error *error)
{
    const glisk_sweep_settings *settings = glisk_sweep_settings_of(job->sweep);
    bool whole = settings->temporal || job->missing_count == glisk_sweep_count(job->sweep);
    sweep_order order = {.given = job->input.given,
                         .folder = job->input.folder,
                         .file = &job->file,
                         .indices = whole ? NULL : job->missing,
                         .index_count = job->missing_count,
                         .add_error_maps = settings->compare && settings->images,
                         .lines = {take_line, job}};
    sigset_t signals = block_stop_signals();
    job->meter = progress_begin(job->missing_count);
    bool ok = sweep_source_run(&order, error);
    progress_hide(&job->meter);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    if (!ok || job->meter.finished == job->missing_count)
        return ok;
    return glisk_error_set(error, GLISK_ERROR_IO, NULL, "%s",
                           job->drained ? "the server is shutting down" : "the answer ended before the sweep did");
}

static bool write_dataset(const sweep_job *job, glisk_error *error)
{
    const options *given = job->input.given;
    uint64_t total = glisk_sweep_total(job->sweep), annotations = 0;
    if (!dataset_write_cameras(given->output, total, error) ||
        (given->coco && !dataset_write_coco(given->output, total, &annotations, error)))
        return false;
    if (given->coco)
        log_line("%s/" FOLDER_COCO " has %" PRIu64 " annotations%s", given->output, annotations,
                 annotations ? "" : ": nothing in view has a `label`");
    return true;
}

static int conclude(const sweep_job *job)
{
    const options *given = job->input.given;
    summary_counts counts;
    glisk_error error = {0};
    if (!summary_write(given->output, job->sweep, basename(given->operands.items[0]), &counts, &error) ||
        !write_dataset(job, &error))
        return status_of_error(given, &error);
    log_line("%" PRIu64 " of %" PRIu64 " points are done, and %" PRIu64 " failed; see %s/report.html", counts.ok,
             glisk_sweep_total(job->sweep), counts.failed, given->output);
    size_t left = job->missing_count - job->meter.finished;
    if (left > 0)
        log_line("%zu still to do; run the same command again to resume", left);
    return left > 0 || job->meter.failed > 0 ? STATUS_FAILED : STATUS_DONE;
}

static int run(const options *given, shard part, sweep_job *job)
{
    glisk_error error = {0};
    if (!load(given, job, &error))
        return status_of_error(given, &error);
    if (given->shard && glisk_sweep_settings_of(job->sweep)->temporal)
        return status_of_usage("sweep", "--shard cannot split a temporal sweep, whose frames are rendered in order");
    if (given->coco && !glisk_sweep_settings_of(job->sweep)->images)
        return status_of_usage("sweep", "--coco annotates pictures, but the sweep has \"images\": false");
    if (!folder_claim(given->output, &job->file, &job->input.inputs, &error) || !find_missing(job, part, &error))
        return status_of_error(given, &error);
    if (job->kept_count > 0)
        log_line("%zu done before, %zu to do", job->kept_count, job->missing_count);
    if (job->missing_count == 0 || render_missing(job, &error))
        return conclude(job);
    status_of_error(given, &error);
    if (job->meter.finished > 0 || job->kept_count > 0 || job->drained)
        conclude(job);
    return STATUS_FAILED;
}

int command_sweep(const options *given)
{
    shard part = {0, 1};
    if (!given->output || strcmp(given->output, "-") == 0)
        return status_of_usage("sweep", "name the folder with -o DIR");
    if (given->shard && !parse_shard(given->shard, &part))
        return status_of_usage("sweep", "--shard takes I/N, such as 0/4 for the first of four shards");
    sweep_job job = {0};
    int status = run(given, part, &job);
    free(job.missing);
    free(job.arrived);
    cJSON_Delete(job.warnings);
    glisk_sweep_destroy(&job.sweep);
    glisk_sweep_file_release(&job.file);
    task_release(&job.input);
    return status;
}
