// Deciding which touches end and which begin.
#include "base/keyed.h"
#include "core/system.h"

// A touch begins at no gap and ends at these, so that neither the solver's noise nor a seam in the
// floor makes it flicker.
static const double contact_ends_at_m = 0.005;
static const double sensor_ends_at_m = 0.001;

static bool report(orr_system *system, orr_event event)
{
    event_book *book = &system->events;
    if (!array_reserve(&system->memory, &book->list, (size_t)book->list.count + 1)) {
        return false;
    }
    book->list.items[book->list.count++] = event;
    return true;
}

// A touch leaves the list only together with its event.
static bool end_touches(orr_system *system,
                        bool (*has_ended)(const orr_system *, const lasting_touch *))
{
    event_book *book = &system->events;
    bool has_room = true;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < book->touches.count; i++) {
        lasting_touch *touch = &book->touches.items[i];
        if (has_room && has_ended(system, touch)) {
            has_room = report(system, event_of_touch(touch, false));
            if (has_room) {
                continue;
            }
        }
        touch->is_pressed = false;
        if (kept++ < i) {
            book->touches.items[kept - 1] = *touch;
        }
    }
    book->touches.count = kept;
    return has_room;
}

// Lowers each body's change to `most`.
static void forget_changes(orr_system *system, body_change most)
{
    for (uint32_t i = 1; system->events.has_changes && i < system->body_slots.entries.count; i++) {
        body_record *record = &system->bodies.items[i];
        record->change = record->change > most ? (uint8_t)most : record->change;
    }
}

bool end_void_touches(orr_system *system)
{
    if (!system->events.has_void_touches) {
        return true;
    }
    if (!end_touches(system, touch_is_void)) {
        return false;
    }
    forget_changes(system, BODY_CHANGED);
    system->events.has_void_touches = false;
    return true;
}

typedef struct viewed_pair {
    shape_view a, b;
} viewed_pair;

static viewed_pair view_pair(const orr_system *system, const touch_key *key)
{
    return (viewed_pair){system->ops->view_shape(system, key->shapes[0].slot),
                         system->ops->view_shape(system, key->shapes[1].slot)};
}

static bool is_in_sensor(const orr_system *system, const viewed_pair *pair, double distance)
{
    return shapes_are_within(system, &pair->a, &pair->b, distance) ||
           shape_is_enclosed(&pair->a, &pair->b);
}

static bool goes_on(const orr_system *system, const touch_key *key)
{
    const double metre = system->settings.units_per_metre;
    const viewed_pair pair = view_pair(system, key);
    if (!filters_agree(pair.a.role.filter, pair.b.role.filter)) {
        return false;
    }
    if (key->is_of_sensor) {
        return is_in_sensor(system, &pair, sensor_ends_at_m * metre);
    }
    return contact_is_reported(system, pair.a.body, pair.b.body) &&
           !joint_prevents_contact(system, pair.a.body, pair.b.body) &&
           shapes_are_within(system, &pair.a, &pair.b, contact_ends_at_m * metre);
}

static bool has_parted(const orr_system *system, const lasting_touch *touch)
{
    return !touch->is_pressed &&
           (body_may_have_moved(system, touch->key.shapes[0].body) ||
            body_may_have_moved(system, touch->key.shapes[1].body)) &&
           !goes_on(system, &touch->key);
}

// The notes' indices in order of key, and of equal keys in the order noted. A key is too wide for
// one pass. Null if scratch memory ran out.
static keyed *sort_notes(const event_book *book, scratch *arena)
{
    const uint32_t count = book->notes.count;
    keyed *order = scratch_take(arena, keyed, count);
    for (int side = 1; side >= 0 && order; side--) {
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t note = side ? i : order[i].value;
            const touch_key *key = &book->notes.items[note].key;
            const uint64_t kind = (uint64_t)(side == 0 && key->is_of_sensor) << 63;
            order[i] = (keyed){kind | shape_order(key->shapes[side]) << NOTE_BITS | i, note};
        }
        order = keyed_sort_long(order, count, arena) ? order : NULL;
    }
    return order;
}

// Adds up the notes of one touch, from `*next` on. It takes the place of the hardest.
static touch_note take_notes(const event_book *book, const keyed *order, uint32_t *next)
{
    const touch_note *hardest = &book->notes.items[order[*next].value];
    double impulse = 0;
    for (; *next < book->notes.count; ++*next) {
        const touch_note *note = &book->notes.items[order[*next].value];
        if (touch_precedes(&hardest->key, &note->key)) {
            break;
        }
        impulse += note->impulse;
        hardest = note->impulse > hardest->impulse ? note : hardest;
    }
    touch_note sum = *hardest;
    sum.impulse = impulse;
    return sum;
}

typedef enum outcome {
    NOTHING_BEGAN,
    BEGAN,
    BEGAN_AND_ENDED,
} outcome;

static outcome outcome_of(const orr_system *system, const touch_note *note)
{
    if (!note->key.is_of_sensor) {
        if (goes_on(system, &note->key)) {
            return BEGAN;
        }
        return note->impulse > 0 ? BEGAN_AND_ENDED : NOTHING_BEGAN;
    }
    const viewed_pair pair = view_pair(system, &note->key);
    if (is_in_sensor(system, &pair, 0)) {
        return BEGAN;
    }
    return shapes_crossed(system, &pair.a, &pair.b, note->travel) ? BEGAN_AND_ENDED : NOTHING_BEGAN;
}

static lasting_touch touch_of_key(const orr_system *system, const touch_key *key)
{
    lasting_touch touch = {.key = *key};
    for (int side = 0; side < 2; side++) {
        touch.handles[side] = body_handle(system, key->shapes[side].body).value;
        touch.user_data[side] = system->bodies.items[key->shapes[side].body].user_data;
    }
    return touch;
}

// Returns false, having reported nothing, if there is no memory for the events and one more touch
// than `touch_count`.
static bool report_beginning(orr_system *system, const touch_note *note, outcome result,
                             size_t touch_count)
{
    event_book *book = &system->events;
    if (!array_reserve(&system->memory, &book->list, (size_t)book->list.count + 2) ||
        !array_reserve(&system->memory, &book->touches, touch_count + 1)) {
        return false;
    }
    const lasting_touch touch = touch_of_key(system, &note->key);
    orr_event began = event_of_touch(&touch, true);
    // Adding 0 turns -0 into 0, which nobody wants to read.
    began.point = d3_add(note->point, D3_ZERO);
    began.normal = d3_add(note->normal, D3_ZERO);
    began.impulse = note->impulse;
    book->list.items[book->list.count++] = began;
    if (result == BEGAN_AND_ENDED) {
        book->list.items[book->list.count++] = event_of_touch(&touch, false);
    }
    return true;
}

// `begun` names notes, in order of key. There is room for them.
static void merge_touches(orr_system *system, const keyed *begun, uint32_t count)
{
    event_book *book = &system->events;
    lasting_touch *touches = book->touches.items;
    uint32_t old = book->touches.count;
    book->touches.count += count;
    while (count > 0) {
        const touch_key *key = &book->notes.items[begun[count - 1].value].key;
        if (old > 0 && touch_precedes(key, &touches[old - 1].key)) {
            old--;
            touches[old + count] = touches[old];
        } else {
            count--;
            touches[old + count] = touch_of_key(system, key);
        }
    }
}

static bool begin_touches(orr_system *system, scratch *arena)
{
    const event_book *book = &system->events;
    if (book->notes.count == 0) {
        return true;
    }
    keyed *order = sort_notes(book, arena);
    bool has_room = order != NULL;
    uint32_t begun = 0;
    for (uint32_t next = 0;
         has_room && next < book->notes.count && book->touches.count + begun < MOST_TOUCHES;) {
        const touch_note note = take_notes(book, order, &next);
        const outcome result = outcome_of(system, &note);
        if (result != NOTHING_BEGAN) {
            has_room = report_beginning(system, &note, result, (size_t)book->touches.count + begun);
        }
        if (result == BEGAN && has_room) {
            order[begun++] = order[next - 1];
        }
    }
    merge_touches(system, order, begun);
    return has_room;
}

bool review_touches(orr_system *system, scratch *arena)
{
    event_book *book = &system->events;
    const bool done = note_shapes_near_sensors(system, arena) && !book->lost_a_note &&
                      end_touches(system, has_parted) && begin_touches(system, arena);
    if (done) {
        forget_changes(system, BODY_UNCHANGED);
        book->has_changes = false;
    }
    return done;
}
