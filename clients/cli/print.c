// Prints what queries and events report, on standard output.
#include "print.h"

#include <inttypes.h>

#include "wire/text.h"

static const char *const incident_words[] = {
    [ORR_CLIENT_EVENT_CONTACT_BEGAN] = "contact_began",
    [ORR_CLIENT_EVENT_CONTACT_ENDED] = "contact_ended",
    [ORR_CLIENT_EVENT_SENSOR_ENTERED] = "sensor_entered",
    [ORR_CLIENT_EVENT_SENSOR_LEFT] = "sensor_left",
    [ORR_CLIENT_EVENT_JOINT_BROKE] = "joint_broke",
};

void print_vector(const char *name, const double v[3])
{
    // Adding 0 turns -0 into 0.
    printf(", %s %g %g %g", name, v[0] + 0.0, v[1] + 0.0, v[2] + 0.0);
}

void print_json_vector(const char *name, const double v[3])
{
    printf(",\"%s\":[%s,%s,%s]", name, wire_number(v[0]).text, wire_number(v[1]).text,
           wire_number(v[2]).text);
}

void print_body(uint32_t id, const char *name)
{
    printf("body %" PRIu32, id);
    if (name)
        printf(" %s", wire_quote(name).text);
}

static bool has_place(const orr_client_event *event)
{
    return event->kind == ORR_CLIENT_EVENT_CONTACT_BEGAN && !event->incident->ongoing;
}

static void print_json_id(const char *name, uint32_t id)
{
    if (id)
        printf(",\"%s\":%" PRIu32, name, id);
}

static void print_incident_as_json(const orr_client_event *event)
{
    const orr_client_incident *incident = event->incident;
    fputs("{\"event\":{", stdout);
    if (!incident->ongoing)
        printf("\"tick\":%" PRIu64 ",", event->tick);
    printf("\"kind\":\"%s\"", incident_words[event->kind]);
    print_json_id("body_a", incident->body_a);
    print_json_id("shape_a", incident->shape_a);
    print_json_id("body_b", incident->body_b);
    print_json_id("shape_b", incident->shape_b);
    print_json_id("joint", incident->joint);
    if (has_place(event)) {
        print_json_vector("point", incident->point);
        print_json_vector("normal", incident->normal);
        printf(",\"impulse\":%s", wire_number(incident->impulse).text);
    }
    puts("}}");
}

static void print_party(const orr_client *client, uint32_t id)
{
    const orr_client_body *body = orr_client_find_body(client, orr_client_by_id(id));
    fputs(", ", stdout);
    if (id)
        print_body(id, body ? body->name : NULL);
    else
        fputs("the world", stdout);
}

void print_incident(const orr_client *client, const orr_client_event *event, bool json)
{
    if (json) {
        print_incident_as_json(event);
        return;
    }
    const orr_client_incident *incident = event->incident;
    printf("%s %" PRIu64 ": %s", incident->ongoing ? "by tick" : "tick", event->tick,
           incident_words[event->kind]);
    if (incident->joint)
        printf(", joint %" PRIu32, incident->joint);
    print_party(client, incident->body_a);
    print_party(client, incident->body_b);
    if (has_place(event)) {
        print_vector("point", incident->point);
        printf(", impulse %g", incident->impulse);
    }
    putchar('\n');
}
