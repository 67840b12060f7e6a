// The files in a store's folder, its locks, and the checks that come before any write.
#ifndef ORRERY_STORE_FOLDER_FILES_H
#define ORRERY_STORE_FOLDER_FILES_H

#include <limits.h>

#include "store/database.h"
#include "store/folder.h"

typedef struct file_path {
    char text[PATH_MAX];
} file_path;

bool folder_database_path(const char *folder, file_path *path, wire_error *error);

/// These two return a descriptor, which holds the lock until it is closed or the process dies, or
/// -1. The first is the server's, and makes the folder if it is absent.
int folder_lock(const char *folder, wire_error *error);
int folder_lock_imports(const char *folder, bool may_wait, wire_error *error);

/// For the holder of the server's lock. Makes the database if there is none, and accepts the last
/// good state of one whose log is cut short, with a warning.
bool folder_prepare(const folder_settings *settings, const char *path, wire_error *error);

/// For any other. Refuses a log that is cut short, since using it would hide that from the server.
bool folder_check_as_guest(const char *folder, const char *path, bool may_create,
                           wire_error *error);

/// Checks the catalogue, and sets the connection up for writing. Close it either way.
bool folder_open_for_writing(database *db, const char *path);

#endif
