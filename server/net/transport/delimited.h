// The transport of the plain TCP port, where each message follows its length as a varint.
#ifndef ORRERY_NET_DELIMITED_H
#define ORRERY_NET_DELIMITED_H

#include "net/transport/channel.h"
#include "net/transport/transport.h"

/// Makes each channel a connection of the hub's.
channel_acceptor delimited_acceptor(hub *owner);

#endif
