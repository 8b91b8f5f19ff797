#include "common/files.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"

typedef struct {
    char target[PATH_MAX];
    char temporary[PATH_MAX + 16]; /* empty if there is none to rename or remove */
} staged_file;

static bool fail(glisk_error *error, const char *verb, const char *path)
{
    return glisk_error_set(error, GLISK_ERROR_IO, NULL, "cannot %s %s: %s", verb, path, strerror(errno));
}

static bool is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

static bool copy_stream(FILE *in, FILE *out, uint64_t most)
{
    char piece[1 << 16];
    size_t count;
    for (uint64_t total = 0; total <= most && (count = fread(piece, 1, sizeof piece, in)) > 0; total += count)
        if (fwrite(piece, 1, count, out) != count)
            return false;
    return !ferror(in);
}

char *file_read(const char *path, uint64_t most, size_t *size, glisk_error *error)
{
    char *text = NULL;
    FILE *in = is_standard(path) ? stdin : fopen(path, "rbe");
    FILE *out = in ? open_memstream(&text, size) : NULL;
    bool ok = (out && copy_stream(in, out, most) && fflush(out) == 0) || fail(error, "read", path);
    if (out)
        fclose(out);
    if (in && in != stdin)
        fclose(in);
    if (ok)
        return text;
    free(text);
    return NULL;
}

cJSON *file_read_json(const char *path, uint64_t most)
{
    size_t size;
    char *text = file_read(path, most, &size, &(glisk_error){0});
    cJSON *json = text ? cJSON_ParseWithLength(text, size) : NULL;
    free(text);
    return json;
}

void file_folder(const char *path, char folder[PATH_MAX])
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    snprintf(folder, PATH_MAX, "%s", dirname(copy));
}

bool file_make_folder(const char *path, glisk_error *error)
{
    if (access(path, F_OK) == 0)
        return true;
    char parent[PATH_MAX];
    file_folder(path, parent);
    if (strcmp(parent, path) != 0 && !file_make_folder(parent, error))
        return false;
    return mkdir(path, 0777) == 0 || errno == EEXIST || fail(error, "make the folder", path);
}

bool file_has_extension(const char *path, const char *extension)
{
    size_t size = strlen(path), tail = strlen(extension);
    return size >= tail && strcasecmp(path + size - tail, extension) == 0;
}

bool file_check_writable(const char *path, glisk_error *error)
{
    if (is_standard(path))
        return true;
    struct stat old;
    char folder[PATH_MAX];
    file_folder(path, folder);
    if (stat(path, &old) != 0)
        return (errno == ENOENT && access(folder, W_OK | X_OK) == 0) || fail(error, "write", path);
    errno = EISDIR;
    return (!S_ISDIR(old.st_mode) && access(path, W_OK) == 0) || fail(error, "write", path);
}

static bool same_inode(const char *a, const char *b, mode_t type)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && (first.st_mode & S_IFMT) == type &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool file_same(const char *a, const char *b)
{
    if (is_standard(a) || is_standard(b))
        return false;
    if (access(a, F_OK) == 0)
        return same_inode(a, b, S_IFREG);
    char first[PATH_MAX], second[PATH_MAX];
    file_folder(a, first);
    file_folder(b, second);
    return strcmp(last_name(a), last_name(b)) == 0 && same_inode(first, second, S_IFDIR);
}

static bool put(FILE *out, const output_file *file)
{
    return out && fwrite(file->bytes, 1, file->size, out) == file->size && fflush(out) == 0;
}

/* For what cannot be replaced by renaming: a pipe or a device. */
static bool write_in_place(const output_file *file, glisk_error *error)
{
    FILE *out = is_standard(file->path) ? stdout : fopen(file->path, "wbe");
    bool ok = put(out, file) || fail(error, "write", file->path);
    if (out && out != stdout)
        fclose(out);
    return ok;
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool stage(const output_file *file, const char *scratch, staged_file *staged, glisk_error *error)
{
    struct stat old;
    bool exists = stat(file->path, &old) == 0;
    if (is_standard(file->path) || (exists && !S_ISREG(old.st_mode)))
        return write_in_place(file, error);
    /* Through a symbolic link, it is the file behind it that is replaced. */
    if (!realpath(file->path, staged->target))
        memcpy(staged->target, file->path, sizeof staged->target);
    char folder[PATH_MAX];
    file_folder(staged->target, folder);
    snprintf(staged->temporary, sizeof staged->temporary, "%s/.glisk-XXXXXX", scratch ? scratch : folder);
    int descriptor = mkstemp(staged->temporary);
    if (descriptor < 0) {
        *staged->temporary = '\0';
        return fail(error, "write", file->path);
    }
    fchmod(descriptor, exists ? old.st_mode & 0777 : new_file_mode());
    FILE *out = fdopen(descriptor, "wb");
    bool ok = (put(out, file) && fsync(descriptor) == 0) || fail(error, "write", file->path);
    if (out)
        fclose(out);
    else
        close(descriptor);
    return ok;
}

bool files_write(const char *scratch, const output_file *files, size_t count, glisk_error *error)
{
    staged_file *staged = calloc(count, sizeof *staged);
    if (!staged)
        return fail_memory(error);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = file_check_writable(files[i].path, error) && stage(&files[i], scratch, &staged[i], error);
    for (size_t i = 0; i < count; i++) {
        if (!*staged[i].temporary)
            continue;
        ok = ok && (rename(staged[i].temporary, staged[i].target) == 0 || fail(error, "write", files[i].path));
        if (!ok)
            unlink(staged[i].temporary);
    }
    free(staged);
    return ok;
}

static bool look_up(const char *path, int standard, struct stat *status)
{
    return (is_standard(path) ? fstat(standard, status) : stat(path, status)) == 0;
}

bool inputs_add_path(glisk_inputs *inputs, const char *path, glisk_error *error)
{
    struct stat status;
    return !path || !look_up(path, STDIN_FILENO, &status) || glisk_inputs_add(inputs, path, &status, error);
}

bool inputs_check_output(const glisk_inputs *inputs, const char *path, glisk_error *error)
{
    struct stat status;
    const char *input = look_up(path, STDOUT_FILENO, &status) ? glisk_inputs_find(inputs, &status) : NULL;
    return !input || glisk_error_set(error, GLISK_ERROR_IO, NULL,
                                     "writing %s would overwrite the input \"%s\"; choose another output", path, input);
}

bool inputs_check_outputs(const glisk_inputs *inputs, const output_file *files, size_t count, glisk_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!inputs_check_output(inputs, files[i].path, error))
            return false;
        for (size_t k = 0; k < i; k++)
            if (file_same(files[k].path, files[i].path))
                return glisk_error_set(error, GLISK_ERROR_IO, NULL, "the outputs %s and %s are the same file",
                                       files[k].path, files[i].path);
    }
    return true;
}
