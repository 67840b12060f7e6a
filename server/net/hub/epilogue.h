// Keeps a room that has ended, and has given up its name, until its delayed spectators have seen
// the end or have left.
#ifndef ORRERY_NET_EPILOGUE_H
#define ORRERY_NET_EPILOGUE_H

#include "net/hub/hosted_room.h"

/// For a room that is unlisted. Starts its job again if it has an epilogue, and MAIL_ROOM_ENDED
/// then comes once more; otherwise does as `epilogue_finish`.
void epilogue_start(hosted_room *ended);

/// Tells all who are still there that the room has closed, and disposes of it.
void epilogue_finish(hosted_room *ended);

#endif
