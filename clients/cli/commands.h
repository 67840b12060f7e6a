// The commands, and the help that teaches them.
#ifndef ORRERY_CLI_COMMANDS_H
#define ORRERY_CLI_COMMANDS_H

#include "cli.h"

/// Ends with one that has no name.
extern const command commands[];

/// With null, the help for the whole program.
void print_help(const command *topic);

typedef int command_fn(const invocation *call, uv_loop_t *loop);

command_fn run_rooms, run_create, run_close, run_watch, run_spawn, run_remove, run_impulse,
    run_force, run_set, run_command, run_steer, run_motor, run_materials, run_ray, run_cast,
    run_overlap, run_joint, run_pause, run_resume, run_step, run_ping, run_load, run_game, run_send,
    run_token, run_recordings, run_record, run_delete_recording, run_replay, run_fork, run_seek,
    run_speed, run_drain;

#endif
