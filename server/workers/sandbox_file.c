/* Landlock can only allow. So to hide one file, everything beside the way to it is allowed: at each folder from the
 * root down, every entry but the next step. No list of the files that a driver needs has to be kept. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/landlock.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "workers/sandbox.h"

static const uint64_t FILE_RIGHTS = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE;

/* An entry that has vanished, or that Landlock does not govern, needs no rule. Nor does a link: its target decides. */
static void allow(int rules, int folder, const char *name)
{
    int entry = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (entry < 0)
        return;
    struct stat status;
    if (fstat(entry, &status) == 0 && !S_ISLNK(status.st_mode)) {
        /* REFER lets the store move a finished file from one of its folders to another. */
        struct landlock_path_beneath_attr rule = {
            .allowed_access = FILE_RIGHTS | (S_ISDIR(status.st_mode) ? LANDLOCK_ACCESS_FS_REFER : 0),
            .parent_fd = entry};
        syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    }
    close(entry);
}

static bool allow_others(int rules, const char *folder, const char *step)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return false;
    for (const struct dirent *each; (each = readdir(entries));)
        if (strcmp(each->d_name, step) != 0 && strcmp(each->d_name, ".") != 0 && strcmp(each->d_name, "..") != 0)
            allow(rules, dirfd(entries), each->d_name);
    closedir(entries);
    return true;
}

/* Cuts `path`, which is absolute and has no links, to pieces. */
static bool allow_all_but(int rules, char *path)
{
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        if (!allow_others(rules, slash == path ? "/" : path, slash + 1))
            return false;
    }
    return true;
}

static bool lies_in(const char *file, const char *folder)
{
    char real[PATH_MAX];
    if (!realpath(folder, real))
        return false;
    size_t size = strlen(real);
    return size == 1 || (strncmp(file, real, size) == 0 && file[size] == '/');
}

/* Enters a Landlock domain that allows every file but `hidden`, which may be NULL. */
static bool restrict_self(char *hidden, glisk_error *error)
{
    struct landlock_ruleset_attr governed = {.handled_access_fs = FILE_RIGHTS | LANDLOCK_ACCESS_FS_REFER};
    int rules = (int)syscall(SYS_landlock_create_ruleset, &governed, sizeof governed, 0);
    if (rules < 0)
        return glisk_error_set(error, GLISK_ERROR_IO, NULL, "that takes Landlock, in Linux 5.19 or later: %m");
    if (!hidden)
        allow(rules, AT_FDCWD, "/");
    bool ok = ((!hidden || allow_all_but(rules, hidden)) && syscall(SYS_landlock_restrict_self, rules, 0) == 0) ||
              glisk_error_set(error, GLISK_ERROR_IO, NULL, "Landlock's rules cannot be made: %m");
    close(rules);
    return ok;
}

bool sandbox_hide_file(const char *path, const char *const *needed, glisk_error *error)
{
    char real[PATH_MAX];
    struct stat status;
    if (!realpath(path, real) || stat(real, &status) != 0 || !S_ISREG(status.st_mode))
        return true; /* a pipe, or a file that is gone: there is nothing to read */
    for (; *needed; needed++)
        if (lies_in(real, *needed))
            return glisk_error_set(error, GLISK_ERROR_IO, NULL, "it lies inside %s", *needed);
    return restrict_self(real, error);
}

/* Any Landlock domain bars the access that ptrace would need to a process outside it. This one allows every file. */
bool sandbox_hide_processes(glisk_error *error)
{
    return restrict_self(NULL, error);
}
