// Watches the server's rooms open, take turns and apply commands, and writes their histories.
#ifndef ORRERY_TESTS_SIMULATION_WITNESS_H
#define ORRERY_TESTS_SIMULATION_WITNESS_H

#include "simulation/history.h"

/// `during_turn` is called in each turn, before the room's mail reaches the hub.
void witness_start(const Orrery__V1__Scene *template_scene, void (*during_turn)(void));

/// What the server's rooms do from now on is no part of any history.
void witness_look_away(void);

#endif
