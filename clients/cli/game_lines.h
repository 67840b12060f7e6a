// Prints a game's roster, state and messages, on standard output.
#ifndef ORRERY_CLI_GAME_LINES_H
#define ORRERY_CLI_GAME_LINES_H

#include "cli.h"

/// Someone else's JSON, on one line and with nothing in it that commands a terminal.
void print_json_text(const char *json);

/// A line for an event of the game, one for each player at a join, and nothing for other events.
void print_game_event(const orr_client *client, const orr_client_event *event, bool json);

#endif
