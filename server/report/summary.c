/* The records are read twice, first for the columns and the Pareto front, so that only one is in memory at a time. */
#include "report/summary.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/error.h"
#include "report/csv.h"
#include "report/folder.h"
#include "report/page.h"

enum { MOST_POINTS_SHOWN = 10000 };

typedef struct {
    const char *folder;
    const glisk_sweep *sweep;
    uint64_t *indices;
    size_t count;
    csv_columns columns;
    glisk_pareto front;
    summary_counts counts;
} summary;

static void move_member(cJSON *from, const char *key, cJSON *to)
{
    cJSON_AddItemToObject(to, key, cJSON_DetachItemFromObjectCaseSensitive(from, key));
}

static bool add_error(const cJSON *problem, cJSON *row)
{
    const char *pointer = record_text(problem, "pointer");
    char *text;
    if (asprintf(&text, "%s%s%s", pointer, *pointer ? ": " : "", record_text(problem, "detail")) < 0)
        return false;
    bool ok = cJSON_AddStringToObject(row, "error", text);
    free(text);
    return ok;
}

static bool add_passes(const cJSON *stats, cJSON *row)
{
    cJSON *times = cJSON_AddObjectToObject(row, "passes");
    const cJSON *passes = record_member(stats, "passes");
    for (const cJSON *pass = passes ? passes->child : NULL; times && pass; pass = pass->next)
        if (!cJSON_AddNumberToObject(times, record_text(pass, "name"), cJSON_GetNumberValue(record_member(pass, "ms"))))
            return false;
    return times != NULL;
}

/* 0.1.0 is the only release whose stats do not name it. */
static bool add_version(const cJSON *stats, cJSON *row)
{
    const char *version = record_text(stats, "version");
    return !stats || cJSON_AddStringToObject(row, "version", *version ? version : "0.1.0");
}

/* A row is what the table and the page say of a point. The values come from the plan, which names files by path. */
static bool fill_row(const summary *all, uint64_t index, cJSON *record, cJSON *row)
{
    cJSON *stats = record_member(record, "stats"), *score = record_member(record, "score");
    move_member(record, "cost_ms", row);
    move_member(record, "files", row);
    move_member(record, "thumbnail", row);
    move_member(record, "error_map", row);
    move_member(record, "reference_id", row);
    move_member(record, "reference_thumbnail", row);
    move_member(score, "flip", row);
    move_member(score, "psnr", row);
    cJSON *reference = record_member(record, "reference");
    cJSON_AddItemToObject(row, "reference_noise", cJSON_DetachItemFromObjectCaseSensitive(reference, "noise"));
    move_member(stats, "device", row);
    move_member(stats, "warnings", row);
    char *values = glisk_sweep_values(all->sweep, index);
    bool ok = values && cJSON_AddItemToObject(row, "values", cJSON_Parse(values));
    free(values);
    return ok && cJSON_AddNumberToObject(row, "index", (double)index) &&
           cJSON_AddStringToObject(row, "status", record_is_ok(record) ? "ok" : "error") &&
           (record_is_ok(record) || add_error(record_member(record, "problem"), row)) && add_passes(stats, row) &&
           add_version(stats, row);
}

/* `*row` is NULL if the point is not finished. False if memory ran out. */
static bool read_row(const summary *all, uint64_t index, cJSON **row)
{
    cJSON *record = index < glisk_sweep_total(all->sweep) ? folder_read_record(all->folder, index) : NULL;
    *row = record ? cJSON_CreateObject() : NULL;
    bool ok = !record || (*row && fill_row(all, index, record, *row));
    cJSON_Delete(record);
    return ok;
}

static bool find_score(const cJSON *row, uint64_t index, glisk_pareto_point *point)
{
    const cJSON *cost = record_member(row, "cost_ms"), *flip = record_member(row, "flip");
    *point = (glisk_pareto_point){index, cJSON_GetNumberValue(cost), cJSON_GetNumberValue(flip)};
    return cJSON_IsNumber(cost) && cJSON_IsNumber(flip);
}

static bool survey(summary *all)
{
    bool ok = true;
    for (size_t i = 0; ok && i < all->count; i++) {
        cJSON *row;
        glisk_pareto_point point;
        ok = read_row(all, all->indices[i], &row) && (!row || csv_note_columns(&all->columns, row)) &&
             (!find_score(row, all->indices[i], &point) || glisk_pareto_add(&all->front, point));
        if (row)
            ++*(record_is_ok(row) ? &all->counts.ok : &all->counts.failed);
        cJSON_Delete(row);
    }
    glisk_pareto_thin(&all->front);
    return ok;
}

static bool mark_front(const summary *all, uint64_t index, cJSON *row)
{
    glisk_pareto_point point;
    return !find_score(row, index, &point) ||
           cJSON_AddBoolToObject(row, "pareto", glisk_pareto_has(&all->front, point));
}

/* Of the rows that share a reference, only the first keeps its thumbnail. `seen` has their ids as keys. */
static bool share_reference(cJSON *seen, cJSON *row)
{
    const char *id = record_text(row, "reference_id");
    if (!record_member(seen, id))
        return cJSON_AddNullToObject(seen, id);
    cJSON_DeleteItemFromObjectCaseSensitive(row, "reference_thumbnail");
    return true;
}

static bool print_both(const summary *all, const char *title, FILE *table, FILE *page)
{
    size_t stride = (all->count + MOST_POINTS_SHOWN - 1) / MOST_POINTS_SHOWN;
    cJSON *references = cJSON_CreateObject();
    csv_print_header(&all->columns, table);
    bool ok =
        page_begin(&(page_heading){title, glisk_sweep_total(all->sweep), all->counts.ok, all->counts.failed}, page);
    for (size_t i = 0, shown = 0; ok && i < all->count; i++) {
        cJSON *row;
        ok = read_row(all, all->indices[i], &row) &&
             (!row || (mark_front(all, all->indices[i], row) && csv_print_row(&all->columns, row, table)));
        if (ok && row && (i % stride == 0 || cJSON_IsTrue(record_member(row, "pareto"))))
            ok = share_reference(references, row) && page_add_point(row, shown++ == 0, page);
        cJSON_Delete(row);
    }
    cJSON_Delete(references);
    page_end(page);
    return ok && !ferror(table) && !ferror(page);
}

static bool write_both(summary *all, const char *title, glisk_error *error)
{
    output_file files[2];
    char *texts[2] = {NULL, NULL};
    FILE *table = open_memstream(&texts[0], &files[0].size), *page = open_memstream(&texts[1], &files[1].size);
    bool ok = table && page && survey(all) && print_both(all, title, table, page);
    ok = (!table || fclose(table) == 0) && ok;
    ok = (!page || fclose(page) == 0) && ok;
    folder_path(files[0].path, all->folder, "results.csv");
    folder_path(files[1].path, all->folder, "report.html");
    files[0].bytes = texts[0];
    files[1].bytes = texts[1];
    ok = ok ? folder_write(all->folder, files, 2, error) : fail_memory(error);
    free(texts[0]);
    free(texts[1]);
    return ok;
}

bool summary_write(const char *folder, const glisk_sweep *sweep, const char *title, summary_counts *counts,
                   glisk_error *error)
{
    summary all = {.folder = folder, .sweep = sweep, .front.timed = true};
    /* Or a shard that read the records early could write its files last. */
    int lock = folder_lock(folder);
    bool ok = folder_list(folder, &all.indices, &all.count, error) && write_both(&all, title, error);
    close(lock);
    *counts = all.counts;
    free(all.indices);
    cJSON_Delete(all.columns.pointers);
    cJSON_Delete(all.columns.passes);
    glisk_pareto_release(&all.front);
    return ok;
}
