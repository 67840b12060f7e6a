// Tells of contacts, sensors and broken joints, so that beginnings and ends pair up across a drop.
#include "incidents.h"

#include "connection.h"
#include "reports.h"

// The ledger is settled when it has doubled and grown by this, which spreads the cost of sorting.
#define LEDGER_SLACK_BYTES 16384

typedef struct touch {
    uint32_t body_a, shape_a, body_b, shape_b;
    /// Beginnings less ends.
    int32_t balance;
    bool is_sensor;
} touch;

// 0 for a newer server's kind.
static orr_client_event_kind kind_of(const Orrery__V1__Event *event)
{
    static const orr_client_event_kind kinds[] = {
        [ORRERY__V1__EVENT_KIND__EVENT_KIND_CONTACT_BEGAN] = ORR_CLIENT_EVENT_CONTACT_BEGAN,
        [ORRERY__V1__EVENT_KIND__EVENT_KIND_CONTACT_ENDED] = ORR_CLIENT_EVENT_CONTACT_ENDED,
        [ORRERY__V1__EVENT_KIND__EVENT_KIND_SENSOR_ENTERED] = ORR_CLIENT_EVENT_SENSOR_ENTERED,
        [ORRERY__V1__EVENT_KIND__EVENT_KIND_SENSOR_LEFT] = ORR_CLIENT_EVENT_SENSOR_LEFT,
        [ORRERY__V1__EVENT_KIND__EVENT_KIND_JOINT_BROKE] = ORR_CLIENT_EVENT_JOINT_BROKE,
    };
    return (size_t)event->kind < sizeof kinds / sizeof *kinds ? kinds[event->kind] : 0;
}

// A contact is the same whichever shape is named first.
static uint64_t pair_key(const touch *pair)
{
    const bool swapped = !pair->is_sensor && pair->shape_a > pair->shape_b;
    return swapped ? (uint64_t)pair->shape_b << 32 | pair->shape_a
                   : (uint64_t)pair->shape_a << 32 | pair->shape_b;
}

static int compare_touches(const void *a, const void *b)
{
    const touch *left = a, *right = b;
    if (left->is_sensor != right->is_sensor)
        return left->is_sensor - right->is_sensor;
    return (pair_key(left) > pair_key(right)) - (pair_key(left) < pair_key(right));
}

// Leaves one entry for each pair whose balance is not 0.
static void settle(incident_feed *feed)
{
    touch *entries = queue_front(&feed->ledger);
    const size_t count = feed->ledger.size / sizeof *entries;
    if (count > 0)
        qsort(entries, count, sizeof *entries, compare_touches);
    size_t kept = 0;
    for (size_t i = 0; i < count;) {
        touch sum = entries[i++];
        while (i < count && compare_touches(&sum, &entries[i]) == 0)
            sum.balance += entries[i++].balance;
        if (sum.balance != 0)
            entries[kept++] = sum;
    }
    feed->settled_bytes = feed->ledger.size = kept * sizeof *entries;
}

static bool record(orr_client *client, Orrery__V1__Event *const *events, size_t count, int32_t sign)
{
    incident_feed *feed = &client->stay.incidents;
    for (size_t i = 0; i < count; i++) {
        const Orrery__V1__Event *event = events[i];
        const orr_client_event_kind kind = kind_of(event);
        if (!kind || kind == ORR_CLIENT_EVENT_JOINT_BROKE)
            continue;
        const bool enters = kind == ORR_CLIENT_EVENT_SENSOR_ENTERED;
        touch *entry = queue_push(&feed->ledger, sizeof *entry);
        if (!entry)
            return false;
        *entry = (touch){event->body_a,
                         event->shape_a,
                         event->body_b,
                         event->shape_b,
                         enters || kind == ORR_CLIENT_EVENT_CONTACT_BEGAN ? sign : -sign,
                         enters || kind == ORR_CLIENT_EVENT_SENSOR_LEFT};
    }
    if (feed->ledger.size > 2 * feed->settled_bytes + LEDGER_SLACK_BYTES)
        settle(feed);
    return feed->ledger.size <= client->def.memory_limit_bytes;
}

static bool tell_of(orr_client *client, const touch *pair)
{
    orr_client_incident *incident = wire_arena_allocate(&client->arena, 1, sizeof *incident);
    if (!incident)
        return false;
    const bool began = pair->balance < 0;
    *incident = (orr_client_incident){pair->body_a, pair->shape_a, pair->body_b, pair->shape_b,
                                      .ongoing = began};
    orr_client_event event = {.tick = client->mirror.tick, .incident = incident};
    if (pair->is_sensor)
        event.kind = began ? ORR_CLIENT_EVENT_SENSOR_ENTERED : ORR_CLIENT_EVENT_SENSOR_LEFT;
    else
        event.kind = began ? ORR_CLIENT_EVENT_CONTACT_BEGAN : ORR_CLIENT_EVENT_CONTACT_ENDED;
    return client_queue_event(client, event);
}

// Less what touches now, the ledger has +1 for what has ended unseen, and -1 for what has begun.
static bool catch_up(orr_client *client, const Orrery__V1__Snapshot *snapshot)
{
    incident_feed *feed = &client->stay.incidents;
    if (!record(client, snapshot->touching, snapshot->n_touching, -1))
        return false;
    settle(feed);
    const touch *entries = queue_front(&feed->ledger);
    for (size_t i = 0; i < feed->ledger.size / sizeof *entries; i++)
        if (!tell_of(client, &entries[i]))
            return false;
    feed->settled_bytes = feed->ledger.size = 0;
    return record(client, snapshot->touching, snapshot->n_touching, 1);
}

bool incidents_begin(orr_client *client, const Orrery__V1__Snapshot *snapshot, wire_error *error)
{
    incident_feed *feed = &client->stay.incidents;
    // A later keyframe that brings its events has lost none. One that does not may follow a seek in
    // a replay, or a gap at a relay, which pass over events as a drop does.
    const bool is_first = !client->stay.streaming ||
                          (snapshot->keyframe && (snapshot->playback || snapshot->n_events == 0));
    feed->waiting = snapshot->events;
    feed->waiting_count = is_first ? 0 : snapshot->n_events;
    return (is_first ? catch_up(client, snapshot)
                     : record(client, snapshot->events, snapshot->n_events, 1)) ||
           wire_fail(error, WIRE_CODE(LIMIT), "out of memory for contacts");
}

bool incidents_next(orr_client *client)
{
    incident_feed *feed = &client->stay.incidents;
    while (feed->waiting_count > 0) {
        const Orrery__V1__Event *next = *feed->waiting++;
        feed->waiting_count--;
        if (!kind_of(next))
            continue;
        feed->current = incident_from_message(next);
        client->event.kind = kind_of(next);
        client->event.tick = next->has_tick ? next->tick : client->mirror.tick;
        client->event.incident = &feed->current;
        return true;
    }
    return false;
}
