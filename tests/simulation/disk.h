// A store whose commits are slow, fail, or land unconfirmed. What lands goes through the real
// tables and readers, on a SQLite database in memory. Only the writer's thread and queue are fake.
#ifndef ORRERY_TESTS_SIMULATION_DISK_H
#define ORRERY_TESTS_SIMULATION_DISK_H

#include "store/store.h"

void disk_create(void);
void disk_destroy(void);

/// For a server that starts.
store *disk_open(void);

/// For the checks. Close it afterwards.
store_reader *disk_read(void);

/// Nothing more is written until it is next opened.
void disk_cut_off(void);

/// Whether it has been well, and every commit has succeeded, from that time on.
bool disk_has_been_well_since(uint64_t time_ns);

/// Returns false if it had nothing to do.
bool disk_act(void);

#endif
