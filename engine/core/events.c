// Keeping a system's events and touches: noting, reading and saving them.
#include "core/system.h"

static orr_event_side side_of(const orr_system *system, uint32_t body)
{
    return (orr_event_side){body_handle(system, body), system->bodies.items[body].user_data, 0};
}

bool note_joint_broke(orr_system *system, uint32_t joint)
{
    event_book *book = &system->events;
    if (!array_reserve(&system->memory, &book->list, (size_t)book->list.count + 1)) {
        return false;
    }
    const uint32_t *ends = system->joints.items[joint].bodies;
    book->list.items[book->list.count++] =
        (orr_event){.kind = ORR_EVENT_JOINT_BROKE,
                    .a = side_of(system, ends[0]),
                    .b = side_of(system, ends[1]),
                    .joint = {slots_handle(&system->joint_slots, joint)}};
    return true;
}

void note_body_changed(orr_system *system, uint32_t body, body_change change)
{
    event_book *book = &system->events;
    body_record *record = &system->bodies.items[body];
    system->queries.is_current = false;
    if (book->touches.count > 0 || system->sensors.body_count > 0) {
        record->change = change > record->change ? (uint8_t)change : record->change;
        book->has_changes = true;
        book->has_void_touches |= change == BODY_RESHAPED;
    }
}

void note_body_left(orr_system *system)
{
    system->queries.is_current = false;
    system->events.has_void_touches |= system->events.touches.count > 0;
}

touch_key contact_key(shape_name a, shape_name b)
{
    return a.body < b.body ? (touch_key){{a, b}, false} : (touch_key){{b, a}, false};
}

bool touch_precedes(const touch_key *a, const touch_key *b)
{
    if (a->is_of_sensor != b->is_of_sensor) {
        return b->is_of_sensor;
    }
    const int side = shape_order(a->shapes[0]) == shape_order(b->shapes[0]);
    return shape_order(a->shapes[side]) < shape_order(b->shapes[side]);
}

lasting_touch *find_touch(const orr_system *system, const touch_key *key)
{
    lasting_touch *touches = system->events.touches.items;
    uint32_t low = 0;
    for (uint32_t high = system->events.touches.count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (touch_precedes(&touches[middle].key, key)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const bool is_there =
        low < system->events.touches.count && !touch_precedes(key, &touches[low].key);
    return is_there ? &touches[low] : NULL;
}

void add_note(orr_system *system, const touch_note *note)
{
    event_book *book = &system->events;
    if (book->notes.count == 1 << NOTE_BITS) {
        return;
    }
    if (array_reserve(&system->memory, &book->notes, (size_t)book->notes.count + 1)) {
        book->notes.items[book->notes.count++] = *note;
    } else {
        book->lost_a_note = true;
    }
}

void note_contact(orr_system *system, shape_name a, shape_name b, orr_vec3 point, orr_vec3 normal,
                  double impulse)
{
    const touch_key key = contact_key(a, b);
    if (!find_touch(system, &key)) {
        add_note(system, &(touch_note){.key = key,
                                       .point = point,
                                       .normal = a.body < b.body ? d3_neg(normal) : normal,
                                       .impulse = impulse});
    }
}

bool touch_is_void(const orr_system *system, const lasting_touch *touch)
{
    for (int side = 0; side < 2; side++) {
        const uint32_t body = slots_find(&system->body_slots, touch->handles[side]);
        if (!body || system->bodies.items[body].change == BODY_RESHAPED) {
            return true;
        }
    }
    return false;
}

orr_event event_of_touch(const lasting_touch *touch, bool begins)
{
    static const orr_event_kind kinds[2][2] = {{ORR_EVENT_CONTACT_ENDED, ORR_EVENT_CONTACT_BEGAN},
                                               {ORR_EVENT_SENSOR_LEFT, ORR_EVENT_SENSOR_ENTERED}};
    const shape_name *shapes = touch->key.shapes;
    return (orr_event){.kind = kinds[touch->key.is_of_sensor][begins],
                       .a = {{touch->handles[0]}, touch->user_data[0], shapes[0].index},
                       .b = {{touch->handles[1]}, touch->user_data[1], shapes[1].index}};
}

const orr_event *orr_system_events(const orr_system *system, size_t *count)
{
    *count = system->events.list.count;
    return system->events.list.items;
}

size_t orr_system_touching(const orr_system *system, orr_event *touching, size_t capacity)
{
    const event_book *book = &system->events;
    for (size_t i = 0; i < book->touches.count && i < capacity; i++) {
        touching[i] = event_of_touch(&book->touches.items[i], true);
    }
    return book->touches.count;
}

// 0 if the body has no such shape.
static uint32_t slot_of_shape(const orr_system *system, shape_name name)
{
    uint32_t slot = system->ops->first_shape(system, name.body);
    while (slot) {
        const shape_view shape = system->ops->view_shape(system, slot);
        if (shape.role.index == name.index) {
            break;
        }
        slot = shape.next_in_body;
    }
    return slot;
}

static void archive_touch(orr_system *system, archive *file, lasting_touch *touch)
{
    shape_name *shapes = touch->key.shapes;
    archive_bool(file, &touch->key.is_of_sensor);
    for (int side = 0; side < 2; side++) {
        archive_u64(file, &touch->handles[side]);
        archive_u64(file, &touch->user_data[side]);
        archive_index(file, &shapes[side].index, MOST_BODY_SHAPES);
    }
    if (!archive_reading(file)) {
        return;
    }
    const bool is_void = touch_is_void(system, touch);
    archive_require(file, !is_void || system->events.has_void_touches);
    for (int side = 0; side < 2; side++) {
        shapes[side].body = (uint32_t)touch->handles[side];
        shapes[side].slot = is_void ? 0 : slot_of_shape(system, shapes[side]);
        archive_require(file, is_void || shapes[side].slot);
    }
}

// Call it once the kind has its shapes.
void archive_touches(orr_system *system, archive *file)
{
    event_book *book = &system->events;
    uint32_t count = book->touches.count;
    archive_bool(file, &book->has_changes);
    archive_bool(file, &book->has_void_touches);
    archive_count(file, &count);
    if (archive_reading(file) &&
        archive_allocated(file, array_reserve(&system->memory, &book->touches, count))) {
        book->touches.count = count;
    }
    for (uint32_t i = 0; i < book->touches.count && file->status == ORR_OK; i++) {
        lasting_touch *touch = &book->touches.items[i];
        archive_touch(system, file, touch);
        archive_require(file, i == 0 || touch_precedes(&touch[-1].key, &touch->key));
    }
}

void events_release(orr_system *system)
{
    array_release(&system->memory, &system->events.list);
    array_release(&system->memory, &system->events.touches);
    array_release(&system->memory, &system->events.notes);
}
