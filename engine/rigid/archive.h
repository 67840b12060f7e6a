// The rigid system's share of saving, restoring and hashing.
#ifndef ORRERY_RIGID_ARCHIVE_H
#define ORRERY_RIGID_ARCHIVE_H

#include "rigid/rigid.h"

void rigid_archive_state(orr_system *system, archive *file);
void rigid_archive_caches(orr_system *system, archive *file);

#endif
