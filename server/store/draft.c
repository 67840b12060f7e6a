// Puts files and folders in place so that a power cut cannot undo or half do it.
#include "store/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail(const char *path, int cause, wire_error *error)
{
    return wire_fail(error, WIRE_CODE(STORAGE), "%s: %s", path,
                     cause == EEXIST ? "it exists, and is never replaced" : strerror(cause));
}

static bool sync_path(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const bool is_synced = fsync(file) == 0;
    close(file);
    return is_synced;
}

/// As far as it can: some file systems sync no folders, and one may write where one may not read.
static void sync_parent(const char *path)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    sync_path(dirname(copy));
}

bool draft_start(draft *self, const char *target, wire_error *error)
{
    struct stat status;
    if (lstat(target, &status) == 0)
        return fail(target, EEXIST, error);
    self->target = target;
    if (snprintf(self->path, sizeof self->path, "%s.part-XXXXXX", target) >= PATH_MAX)
        return fail(target, ENAMETOOLONG, error);
    const int file = mkostemp(self->path, O_CLOEXEC);
    if (file < 0)
        return fail(target, errno, error);
    close(file);
    return true;
}

/// FAT has only the first way, and NFS only the second.
static bool move_without_replacing(const char *from, const char *to)
{
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0 ||
           ((errno == EINVAL || errno == ENOSYS) && link(from, to) == 0);
}

bool draft_finish(draft *self, bool is_complete, wire_error *error)
{
    const bool is_placed =
        is_complete &&
        ((sync_path(self->path) && move_without_replacing(self->path, self->target)) ||
         fail(self->target, errno, error));
    unlink(self->path);
    if (is_placed)
        sync_parent(self->target);
    return is_placed;
}

bool make_folder(const char *path, wire_error *error)
{
    char partial[PATH_MAX];
    const size_t size = strlen(path);
    if (size >= sizeof partial)
        return fail(path, ENAMETOOLONG, error);
    for (size_t end = 1; end <= size; end++) {
        if (end < size && path[end] != '/')
            continue;
        snprintf(partial, end + 1, "%s", path);
        if (mkdir(partial, S_IRWXU) == 0)
            sync_parent(partial);
        else if (errno != EEXIST)
            return fail(partial, errno, error);
    }
    return true;
}
