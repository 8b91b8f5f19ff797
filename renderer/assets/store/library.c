/* A path is followed one name at a time, each opened relative to the folder before it and never through a symbolic
 * link. Links and ".." are resolved here instead, so whatever is renamed meanwhile, what is opened lies inside. */
#include "assets/store/library.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "assets/store/names.h"

enum { MAX_FOLDERS = 128, MAX_LINKS = 40, FOLDER_FLAGS = O_PATH | O_DIRECTORY | O_CLOEXEC };

typedef struct {
    const char *library;
    bool trusted;
    const asset_ref *asset;
    glisk_error *error;
    int folders[MAX_FOLDERS]; /* from the library down to where the walk stands */
    int depth, links;
    char rest[PATH_MAX]; /* the names still to follow */
    int file;
} walk;

static bool fail_missing(const asset_ref *asset, const char *hint, glisk_error *error)
{
    glisk_error_set(error, GLISK_ERROR_MISSING, asset->pointer, "\"%s\" was not found%s", asset->reference, hint);
    (void)snprintf(error->missing, sizeof error->missing, "%s\n", asset->reference);
    return false;
}

static bool refuse(const walk *path, const char *cause)
{
    return glisk_error_set(path->error, GLISK_ERROR_INVALID, path->asset->pointer, "\"%.600s\" %s",
                           path->asset->reference, cause);
}

static bool fail_system(const walk *path, int number)
{
    if (number == ENOENT || number == ENOTDIR)
        return fail_missing(
            path->asset, strchr(path->asset->reference, '\\') ? "; separate folders with /, not with a backslash" : "",
            path->error);
    char cause[100];
    bool ours = number == EMFILE || number == ENFILE || number == ENOMEM || number == EIO;
    return glisk_error_set(path->error, ours ? GLISK_ERROR_IO : GLISK_ERROR_INVALID, path->asset->pointer,
                           "\"%.600s\" cannot be opened: %s", path->asset->reference,
                           strerror_r(number, cause, sizeof cause));
}

/* Stands in `folder`, a new descriptor or -1, at the given depth. */
static bool move_to(walk *path, int depth, int folder)
{
    if (folder < 0)
        return fail_system(path, errno);
    for (; path->depth >= depth; path->depth--)
        close(path->folders[path->depth]);
    path->depth = depth;
    path->folders[depth] = folder;
    return true;
}

static bool go_up(walk *path)
{
    if (path->depth > 0) {
        close(path->folders[path->depth--]);
        return true;
    }
    return path->trusted ? move_to(path, 0, openat(path->folders[0], "..", FOLDER_FLAGS))
                         : refuse(path, "leads out of the library");
}

/* Goes to where an absolute link starts, and drops that part from `*target`. */
static bool go_to_top(walk *path, const char **target)
{
    if (path->trusted)
        return move_to(path, 0, open("/", FOLDER_FLAGS));
    char top[PATH_MAX];
    if (!realpath(path->library, top))
        return fail_system(path, errno);
    size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(*target, top, length) != 0 || ((*target)[length] != '/' && (*target)[length] != '\0'))
        return refuse(path, "leads out of the library");
    *target += length;
    while (path->depth > 0)
        go_up(path);
    return true;
}

static bool follow_link(walk *path, const char *name)
{
    char link[PATH_MAX], joined[PATH_MAX];
    if (++path->links > MAX_LINKS)
        return fail_system(path, ELOOP);
    ssize_t length = readlinkat(path->folders[path->depth], name, link, sizeof link - 1);
    if (length < 0)
        return fail_system(path, errno);
    link[length] = '\0';
    const char *target = link;
    if (link[0] == '/' && !go_to_top(path, &target))
        return false;
    if (snprintf(joined, sizeof joined, "%s%s", target, path->rest) >= (int)sizeof joined)
        return fail_system(path, ENAMETOOLONG);
    memcpy(path->rest, joined, strlen(joined) + 1);
    return true;
}

/* Counts the entries that `normalize` makes the same as `name`. `name` becomes the last, and `list` quotes them all. */
static int match_entries(DIR *folder, char *(*normalize)(const char *), char name[NAME_MAX + 1], char *list,
                         size_t capacity)
{
    char *wanted = normalize(name);
    int count = 0;
    rewinddir(folder);
    for (const struct dirent *entry; wanted && (entry = readdir(folder));) {
        char *found = normalize(entry->d_name);
        bool same = found && strcmp(found, wanted) == 0;
        free(found);
        if (!same)
            continue;
        memcpy(name, entry->d_name, strlen(entry->d_name) + 1);
        size_t used = strlen(list);
        (void)snprintf(list + used, capacity - used, "%s\"%s\"", count++ ? ", " : "", name);
    }
    free(wanted);
    return count;
}

/* Replaces a name that is absent with the one entry that differs from it only in how its accents are encoded, or else
 * also in letter case. */
static bool correct_spelling(walk *path, char name[NAME_MAX + 1])
{
    int descriptor = openat(path->folders[path->depth], ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!folder) {
        if (descriptor >= 0)
            close(descriptor);
        return fail_system(path, ENOENT);
    }
    char cause[400] = "is ambiguous: it differs only in letter case or the encoding of accents from ";
    size_t used = strlen(cause);
    int count = match_entries(folder, name_composed, name, cause + used, sizeof cause - used);
    if (count == 0)
        count = match_entries(folder, name_folded, name, cause + used, sizeof cause - used);
    closedir(folder);
    if (count == 0)
        return fail_system(path, ENOENT);
    return count == 1 || refuse(path, cause);
}

/* O_NONBLOCK and the second look are for a file that was swapped for a FIFO after the first. */
static bool open_file(walk *path, const char *name)
{
    int file = openat(path->folders[path->depth], name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file < 0)
        return fail_system(path, errno);
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(file);
        return refuse(path, "is not a regular file");
    }
    path->file = file;
    return true;
}

static bool enter(walk *path, char name[NAME_MAX + 1])
{
    int folder = path->folders[path->depth];
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        if (errno != ENOENT)
            return fail_system(path, errno);
        if (!correct_spelling(path, name))
            return false;
        if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            return fail_system(path, errno);
    }
    if (S_ISLNK(status.st_mode))
        return follow_link(path, name);
    if (S_ISDIR(status.st_mode))
        return path->depth + 1 < MAX_FOLDERS
                   ? move_to(path, path->depth + 1, openat(folder, name, FOLDER_FLAGS | O_NOFOLLOW))
                   : fail_system(path, ENAMETOOLONG);
    if (path->rest[0])
        return fail_system(path, ENOTDIR);
    return S_ISREG(status.st_mode) ? open_file(path, name) : refuse(path, "is not a regular file");
}

static bool step(walk *path)
{
    const char *start = path->rest + strspn(path->rest, "/");
    size_t length = strcspn(start, "/");
    if (length == 0)
        return refuse(path, "is a folder, not a file");
    if (length > NAME_MAX)
        return fail_system(path, ENAMETOOLONG);
    char name[NAME_MAX + 1];
    memcpy(name, start, length);
    name[length] = '\0';
    memmove(path->rest, start + length, strlen(start + length) + 1);
    if (strcmp(name, "..") == 0)
        return go_up(path);
    return strcmp(name, ".") == 0 || enter(path, name);
}

static bool begin(walk *path)
{
    const char *reference = path->asset->reference;
    if (snprintf(path->rest, sizeof path->rest, "%s", reference) >= (int)sizeof path->rest)
        return fail_system(path, ENAMETOOLONG);
    if (reference[0] == '/' && !path->trusted)
        return refuse(path, "is an absolute path; give one relative to the library");
    if (!path->library && !path->trusted)
        return fail_missing(path->asset, ": there is no library to look in (see --library)", path->error);
    const char *start = path->library ? path->library : ".";
    return move_to(path, 0, open(reference[0] == '/' ? "/" : start, FOLDER_FLAGS));
}

int library_open(const char *folder, bool trusted, const asset_ref *asset, glisk_error *error)
{
    walk path = {.library = folder, .trusted = trusted, .asset = asset, .error = error, .depth = -1, .file = -1};
    bool going = begin(&path);
    while (going && path.file < 0)
        going = step(&path);
    for (; path.depth >= 0; path.depth--)
        close(path.folders[path.depth]);
    return path.file;
}
