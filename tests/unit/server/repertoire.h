// Every kind of command and query, in an order in which each applies to the scenes of churn.h.
#ifndef ORRERY_TESTS_UNIT_SERVER_REPERTOIRE_H
#define ORRERY_TESTS_UNIT_SERVER_REPERTOIRE_H

#include "unit/server/churn.h"

/// The request at `index` for that kind of scene, in the fixture's arena; or null past the last.
const Orrery__V1__ClientMessage *repertoire_request(int kind, size_t index);

#endif
