// The public forms of what a server reports. Names still belong to the message.
#ifndef ORRERY_CLIENT_REPORTS_H
#define ORRERY_CLIENT_REPORTS_H

#include <orrery/client/event.h>

#include "orrery/v1/protocol.pb-c.h"

orr_client_room room_from_info(const Orrery__V1__RoomInfo *info);
orr_client_recording recording_from_info(const Orrery__V1__RecordingInfo *info);
orr_client_playback playback_from_message(const Orrery__V1__Playback *from);
orr_client_material material_from_message(const Orrery__V1__Material *from);
orr_client_hit hit_from_message(const Orrery__V1__QueryHit *from);
orr_client_joint_state joint_state_from_message(const Orrery__V1__JointState *from);
orr_client_incident incident_from_message(const Orrery__V1__Event *from);

#endif
