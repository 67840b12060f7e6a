// What a server starts with: the operator's scripts, templates and rooms, or the built-in ones,
// and the rooms that it has stored.
#ifndef ORRERY_STOCK_H
#define ORRERY_STOCK_H

#include "net/hub/hub.h"
#include "options.h"

/// `settings` are the hub's, and their library takes the scripts. It fails if any of the operator's
/// files is refused. The rooms in the hub's store come back, and win over any of the same name.
bool stock_hub(hub *stocked, const options *wanted, const world_settings *settings,
               const logger *log, wire_error *error);

#endif
