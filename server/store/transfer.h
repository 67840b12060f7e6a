// Moves recordings and whole stores, a piece or a page at a time. A server may be running.
#ifndef ORRERY_STORE_TRANSFER_H
#define ORRERY_STORE_TRANSFER_H

#include "store/store.h"

/// Writes a new file, without the seats. Of a live recording it takes what is there at the start.
/// `*written` is the recording as the file has it.
bool transfer_export(store_reader *from, tape_id id, const char *path, tape_info *written,
                     wire_error *error);

/// Checks all of the file before it touches the folder, which it makes if it is absent. The
/// recording appears whole or not at all. `*is_new` is false if the folder had it already.
bool transfer_import(const char *folder, const char *path, tape_info *added, bool *is_new,
                     wire_error *error);

/// How many tapes have a piece or a geometry that is missing or not sound.
typedef struct tape_faults {
    uint64_t count;
    wire_error first;
} tape_faults;

/// Copies the store, as of one commit, into a folder that holds none. Damaged tapes are copied too.
bool transfer_backup(const char *folder, const char *to, tape_faults *faults, wire_error *error);

#endif
