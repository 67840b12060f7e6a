// liborrery-client: joins a room on an Orrery server, mirrors it and sends it commands.
//
// Nothing declared here does I/O or reads a clock. <orrery/client_uv.h> adds a socket.
//
// A vector is three doubles and a rotation is a quaternion as x, y, z, w. Text is UTF-8.
//
// A definition struct (`orr_client_*def`) comes from its `orr_default_*` function, which records
// its size. Structs that the library hands out by pointer gain fields at the end, and enums gain
// values, in later releases: do not allocate the former, and give a `switch` a default.
#ifndef ORRERY_CLIENT_H
#define ORRERY_CLIENT_H

#include <orrery/client/core.h>
#include <orrery/client/event.h>
#include <orrery/client/game.h>
#include <orrery/client/mirror.h>
#include <orrery/client/recording.h>
#include <orrery/client/request.h>
#include <orrery/client/time.h>

#endif
