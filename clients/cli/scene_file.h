// Reads a scene file's bytes, for the library to make sense of.
#ifndef ORRERY_CLI_SCENE_FILE_H
#define ORRERY_CLI_SCENE_FILE_H

#include "cli.h"

/// Sets the scene and the source of `def` from `path`, where "-" is standard input. Returns the
/// scene's memory for the caller to free, or null, having said why.
char *read_scene_file(const char *path, orr_client_room_def *def);

#endif
