// Runs a client over TCP on your libuv loop.
#ifndef ORRERY_CLIENT_UV_H
#define ORRERY_CLIENT_UV_H

#include <orrery/client.h>

struct uv_loop_s;

/// Called from the loop, never from within a call of yours. It may make requests, and may destroy
/// the client.
typedef void orr_client_event_fn(void *user, orr_client *client, const orr_client_event *event);

/// Makes a client and connects it to `address`: "host", "host:port" or "[::1]:port", where the port
/// defaults to 7400. Returns null as `orr_client_create` does. Any other failure arrives as a
/// DISCONNECTED event, whose status is ORR_CLIENT_INVALID if `address` has none of those forms.
///
/// The transport receives, sends, polls, reconnects and follows redirects, so do not. Its clock is
/// `uv_hrtime() / 1000`. A request is written as soon as it is made. End with `orr_client_destroy`,
/// and run the loop once more so that the socket can close.
///
/// If SIGPIPE would kill the process, this sets it to be ignored.
ORR_CLIENT_API orr_client *orr_client_uv_connect(struct uv_loop_s *loop, const char *address,
                                                 const orr_client_def *def,
                                                 orr_client_event_fn *on_event, void *user);

#endif
