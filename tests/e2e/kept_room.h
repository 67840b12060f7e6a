// A server on a data folder, and a persistent room in it.
#ifndef ORRERY_TESTS_E2E_KEPT_ROOM_H
#define ORRERY_TESTS_E2E_KEPT_ROOM_H

#include <string.h>

#include "data_folder.h"

#define DATA "--data", "data", "--threads", "2"
#define BALL "'shapes': [{'sphere': {'radius': 0.5}}]"
#define SPAWN "'command': {'spawn': {" BALL "}}"
#define STILL "'gravity': [0, 0, 0]"
#define CREATE_KEPT "'create_room': {'room': 'kept', 'scene': {'persistent': true, " STILL "}}"
#define JOIN "'join': {'room': '%s', 'role': 'player', 'snapshot_rate': 0}"

static const char rink[] = "rink=" RINK_SCENE;
static server_process server;

static inline const Orrery__V1__RoomInfo *find_room(talker *client, const char *name)
{
    const Orrery__V1__RoomList *list = ask(client, "'list_rooms': {}")->room_list;
    for (size_t i = 0; i < list->n_rooms; i++)
        if (strcmp(list->rooms[i]->name, name) == 0)
            return list->rooms[i];
    return NULL;
}

/// Leaves a persistent room "kept" with one body in the folder.
static inline void store_one_body(void)
{
    server_process_start(&server, ARGUMENTS(DATA));
    talker *ann = client_greet(&server);
    ask(ann, CREATE_KEPT);
    ask(ann, JOIN, "kept");
    ask(ann, SPAWN);
    client_close(ann);
    server_process_stop(&server);
}

#endif
