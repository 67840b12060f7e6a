// Looks for damage in everything that a store holds.
#ifndef ORRERY_STORE_AUDIT_H
#define ORRERY_STORE_AUDIT_H

#include "store/database.h"
#include "store/transfer.h"

/// Reads each tape's pieces and geometries, as far as its first fault.
void audit_tapes(database *db, tape_faults *faults);

#endif
