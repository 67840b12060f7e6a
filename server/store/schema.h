// Format 1: the tables of a store and of an export, and the marks by which each is known.
#ifndef ORRERY_STORE_SCHEMA_H
#define ORRERY_STORE_SCHEMA_H

#include "store/database.h"

#define STORE_FORMAT_VERSION 1
#define STORE_PAGE_BYTES 4096

/// SQLite's `application_id`: "ORRS" and "ORRX".
typedef enum file_role {
    FILE_IS_STORE = 0x4f525253,
    FILE_IS_EXPORT = 0x4f525258,
} file_role;

/// For an empty file that is not yet in place, and so needs no journal.
bool schema_create(database *db, file_role role);

/// Refuses another program's file, one of the other role, and a newer format.
bool schema_check_marks(const char *name, file_role role, uint32_t application_id, uint32_t version,
                        wire_error *error);

/// Checks the marks, and that the tables are just ours.
bool schema_check(database *db, file_role role);

/// Has SQLite check how its pages fit together. Both leave the bytes of pieces to their checksums,
/// and the first leaves out their tables, so that its time does not grow with them.
bool schema_check_catalogue_pages(database *db);
bool schema_check_all_pages(database *db);

#endif
