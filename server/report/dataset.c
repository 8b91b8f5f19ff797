/* The files are printed a point at a time, so that only one record is in memory. */
#include "report/dataset.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/error.h"

typedef struct {
    const char *folder;
    uint64_t total;
    uint64_t *indices;
    size_t count;
    FILE *out;
    uint64_t printed; /* items of the array that is open */
    cJSON *labels;    /* by id */
    glisk_error *error;
} dataset;

typedef bool point_printer(dataset *d, uint64_t index, const cJSON *record);

static const cJSON *stat_of(const cJSON *record, const char *key)
{
    return record_member(record_member(record, "stats"), key);
}

bool record_is_annotated(const cJSON *record)
{
    return cJSON_IsArray(stat_of(record, "annotations"));
}

/* Passes over a value that is absent. */
static bool add_copy(cJSON *item, const char *key, const cJSON *value)
{
    return !value || (item && cJSON_AddItemToObject(item, key, cJSON_Duplicate(value, true)));
}

/* On a line of its own. Deletes the item, which is printed only if it is `whole`. */
static bool print_item(dataset *d, cJSON *item, bool whole)
{
    char *text = whole ? cJSON_PrintUnformatted(item) : NULL;
    bool ok = text && fprintf(d->out, "%s\n%s", d->printed++ ? "," : "", text) > 0;
    cJSON_Delete(item);
    free(text);
    return ok || fail_memory(d->error);
}

static bool print_array(dataset *d, const char *before, point_printer *print)
{
    bool ok = true;
    d->printed = 0;
    fprintf(d->out, "%s[", before);
    for (size_t i = 0; ok && i < d->count && d->indices[i] < d->total; i++) {
        cJSON *record = folder_read_record(d->folder, d->indices[i]);
        if (record_is_ok(record))
            ok = print(d, d->indices[i], record);
        cJSON_Delete(record);
    }
    fputs("\n]", d->out);
    return ok;
}

static bool print_camera(dataset *d, uint64_t index, const cJSON *record)
{
    cJSON *item = cJSON_CreateObject();
    bool whole = cJSON_AddNumberToObject(item, "index", (double)index);
    const cJSON *camera = stat_of(record, "camera");
    for (const cJSON *member = cJSON_IsObject(camera) ? camera->child : NULL; whole && member; member = member->next)
        whole = add_copy(item, member->string, member);
    return print_item(d, item, whole && add_copy(item, "ranges", stat_of(record, "ranges")));
}

static bool print_cameras(dataset *d)
{
    return print_array(d, "", print_camera);
}

/* The colour picture, or else the first. */
static const char *picture_of(const cJSON *record)
{
    const cJSON *first = record_member(record, "files")->child;
    for (const cJSON *file = first; file; file = file->next)
        if (strstr(file->string, ".color."))
            return file->string;
    return first ? first->string : "";
}

static bool note_labels(dataset *d, uint64_t index, const cJSON *record)
{
    const cJSON *labels = stat_of(record, "label_ids");
    for (const cJSON *label = cJSON_IsObject(labels) ? labels->child : NULL; label; label = label->next) {
        const cJSON *known = record_member(d->labels, label->string);
        if (known && !cJSON_Compare(known, label, true))
            return glisk_error_set(d->error, GLISK_ERROR_INVALID, NULL,
                                   "point %" PRIu64 " gives the label id %s another meaning; --coco needs one "
                                   "label_order for all points",
                                   index, label->string);
        if (!known && !add_copy(d->labels, label->string, label))
            return fail_memory(d->error);
    }
    return true;
}

static bool print_image(dataset *d, uint64_t index, const cJSON *record)
{
    if (!note_labels(d, index, record))
        return false;
    const cJSON *camera = stat_of(record, "camera");
    cJSON *item = cJSON_CreateObject();
    return print_item(d, item,
                      cJSON_AddNumberToObject(item, "id", (double)index) &&
                          cJSON_AddStringToObject(item, "file_name", picture_of(record)) &&
                          add_copy(item, "width", record_member(camera, "width")) &&
                          add_copy(item, "height", record_member(camera, "height")));
}

static bool add_segmentation(cJSON *item, const cJSON *camera, const cJSON *mask)
{
    cJSON *encoded = cJSON_AddObjectToObject(item, "segmentation"), *size = cJSON_AddArrayToObject(encoded, "size");
    return size && cJSON_AddItemToArray(size, cJSON_Duplicate(record_member(camera, "height"), false)) &&
           cJSON_AddItemToArray(size, cJSON_Duplicate(record_member(camera, "width"), false)) &&
           add_copy(encoded, "counts", mask);
}

static bool print_annotations(dataset *d, uint64_t index, const cJSON *record)
{
    static const char *const coco_names[][2] = {{"label_id", "category_id"}, {"box", "bbox"},
                                                {"pixels", "area"},          {"object", "object"},
                                                {"object_id", "object_id"},  {"node", "node"}};
    const cJSON *seen, *all = stat_of(record, "annotations");
    cJSON_ArrayForEach(seen, all)
    {
        cJSON *item = cJSON_CreateObject();
        bool whole = cJSON_AddNumberToObject(item, "id", (double)d->printed + 1) &&
                     cJSON_AddNumberToObject(item, "image_id", (double)index) &&
                     cJSON_AddNumberToObject(item, "iscrowd", 0);
        for (size_t i = 0; whole && i < sizeof coco_names / sizeof *coco_names; i++)
            whole = add_copy(item, coco_names[i][1], record_member(seen, coco_names[i][0]));
        if (!print_item(d, item,
                        whole && add_segmentation(item, stat_of(record, "camera"), record_member(seen, "mask"))))
            return false;
    }
    return true;
}

static bool print_categories(dataset *d)
{
    d->printed = 0;
    fputs(",\n\"categories\": [", d->out);
    for (const cJSON *label = d->labels->child; label; label = label->next) {
        cJSON *item = cJSON_CreateObject();
        if (!print_item(d, item,
                        cJSON_AddNumberToObject(item, "id", strtod(label->string, NULL)) &&
                            add_copy(item, "name", label) && add_copy(item, "supercategory", label)))
            return false;
    }
    fputs("\n]", d->out);
    return true;
}

/* The points are chosen first, since another shard may finish one between the two arrays. */
static bool print_coco(dataset *d)
{
    size_t kept = 0;
    for (size_t i = 0; i < d->count; i++) {
        cJSON *record = folder_read_record(d->folder, d->indices[i]);
        if (record_is_annotated(record))
            d->indices[kept++] = d->indices[i];
        cJSON_Delete(record);
    }
    d->count = kept;
    d->labels = cJSON_CreateObject();
    bool ok = (d->labels || fail_memory(d->error)) &&
              print_array(
                  d, "{\"info\": {\"description\": \"glisk sweep\"},\n\"licenses\": [],\n\"images\": ", print_image) &&
              print_categories(d) && print_array(d, ",\n\"annotations\": ", print_annotations);
    fputs("}", d->out);
    cJSON_Delete(d->labels);
    return ok;
}

/* Under the lock, or a shard that read the records early could write its file last. */
static bool write_file(dataset *d, const char *name, bool (*print)(dataset *))
{
    output_file file;
    char *text = NULL;
    folder_path(file.path, d->folder, "%s", name);
    d->out = open_memstream(&text, &file.size);
    if (!d->out)
        return fail_memory(d->error);
    int lock = folder_lock(d->folder);
    bool ok = folder_list(d->folder, &d->indices, &d->count, d->error) && print(d);
    bool whole = fputs("\n", d->out) >= 0 && !ferror(d->out);
    whole = fclose(d->out) == 0 && whole;
    file.bytes = text;
    ok = ok && (whole ? folder_write(d->folder, &file, 1, d->error) : fail_memory(d->error));
    close(lock);
    free(d->indices);
    free(text);
    return ok;
}

bool dataset_write_cameras(const char *folder, uint64_t total, glisk_error *error)
{
    return write_file(&(dataset){folder, total, .error = error}, FOLDER_CAMERAS, print_cameras);
}

bool dataset_write_coco(const char *folder, uint64_t total, uint64_t *annotations, glisk_error *error)
{
    dataset d = {folder, total, .error = error};
    bool ok = write_file(&d, FOLDER_COCO, print_coco);
    *annotations = d.printed;
    return ok;
}
