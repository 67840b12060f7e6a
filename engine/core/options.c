// A body's filter, locks, gravity scale and own inertia: keeping, changing and saving them.
#include "core/body_def.h"
#include "core/character.h"
#include "core/locks.h"
#include "core/sleep.h"

const body_options plain_options = {.filter = {1, 0}, .gravity_scale = 1};

bool def_has_options(const orr_body_def *def)
{
    return def->filter.layers != plain_options.filter.layers ||
           def->filter.ignores != plain_options.filter.ignores || def->gravity_scale != 1 ||
           def->centre_of_mass.x != ORR_AUTO || def->inertia;
}

body_options *own_options(orr_system *system, uint32_t body)
{
    body_record *record = &system->bodies.items[body];
    if (!record->options) {
        if (!array_reserve(&system->memory, &system->options, (size_t)system->options.count + 1)) {
            return NULL;
        }
        system->options.items[system->options.count] = plain_options;
        system->options.items[system->options.count].body = body;
        record->options = ++system->options.count;
    }
    return &system->options.items[record->options - 1];
}

static void set_locks(orr_system *system, uint32_t body, uint32_t locks)
{
    body_record *record = &system->bodies.items[body];
    const uint32_t kept = record->motion == ORR_MOTION_DYNAMIC ? locks : 0;
    system->locked_count += (uint32_t)((kept != 0) - (record->locks != 0));
    record->locks = (uint8_t)kept;
}

static void set_contact_events(orr_system *system, uint32_t body, bool report)
{
    body_record *record = &system->bodies.items[body];
    system->reporter_count += (uint32_t)(report - record->contact_events);
    record->contact_events = report;
}

void options_enter(orr_system *system, uint32_t body, const orr_body_def *def)
{
    set_locks(system, body, def->locks | (def->character ? ANGULAR_LOCKS : 0));
    set_contact_events(system, body, def->contact_events);
    if (!def_has_options(def)) {
        return;
    }
    body_options *options = own_options(system, body);
    options->filter = def->filter;
    options->gravity_scale = def->gravity_scale;
    options->has_centre = def->centre_of_mass.x != ORR_AUTO;
    options->centre = options->has_centre ? def->centre_of_mass : D3_ZERO;
    options->has_inertia = def->inertia != NULL;
    options->inertia = def->inertia ? *def->inertia : plain_options.inertia;
}

void options_leave(orr_system *system, uint32_t body)
{
    set_locks(system, body, 0);
    set_contact_events(system, body, false);
    call_off_move(system, body);
    const uint32_t place = system->bodies.items[body].options;
    if (place) {
        const body_options *last = &system->options.items[--system->options.count];
        system->bodies.items[last->body].options = place;
        system->bodies.items[body].options = 0;
        system->options.items[place - 1] = *last;
    }
}

void options_to_def(const orr_system *system, uint32_t body, orr_body_def *def)
{
    const body_options *options = options_of(system, body);
    def->motion = system->bodies.items[body].motion;
    def->locks = system->bodies.items[body].locks;
    def->filter = options->filter;
    def->centre_of_mass = options->has_centre ? options->centre : def->centre_of_mass;
    def->inertia = options->has_inertia ? &options->inertia : NULL;
}

// Null if the call is refused.
static body_options *options_to_change(checker *check, orr_system *system, orr_body_id body)
{
    const uint32_t slot = check_body(check, system, "body", body);
    if (check->status != ORR_OK) {
        return NULL;
    }
    body_options *options = own_options(system, slot);
    if (!options) {
        refuse_for_memory(check);
    }
    return options;
}

orr_status orr_body_set_filter(orr_system *system, orr_body_id body, orr_filter filter)
{
    checker check = check_between_steps(system);
    body_options *options = options_to_change(&check, system, body);
    if (options) {
        options->filter = filter;
        disturb_with_neighbours(system, options->body);
        system->ops->set_filter(system, options->body, filter);
        count_sensors_of(system, options->body);
        note_body_changed(system, options->body, BODY_CHANGED);
    }
    return check.status;
}

orr_status orr_body_set_gravity_scale(orr_system *system, orr_body_id body, double scale)
{
    checker check = check_between_steps(system);
    check_gravity_scale(&check, scale);
    body_options *options = options_to_change(&check, system, body);
    if (options) {
        options->gravity_scale = scale;
        disturb_with_neighbours(system, options->body);
    }
    return check.status;
}

orr_status orr_body_set_locks(orr_system *system, orr_body_id body, uint32_t locks)
{
    checker check = check_between_steps(system);
    check_locks(&check, system, locks);
    const uint32_t slot = check_body(&check, system, "body", body);
    if (check.status != ORR_OK || !body_is_dynamic(system, slot)) {
        return check.status;
    }
    set_locks(system, slot, locks | (character_of(system, slot) ? ANGULAR_LOCKS : 0));
    disturb_with_neighbours(system, slot);
    orr_body_state state;
    system->ops->get_state(system, slot, &state);
    set_free_velocity(system, slot, state.velocity, state.angular_velocity);
    return ORR_OK;
}

orr_status orr_body_set_contact_events(orr_system *system, orr_body_id body, bool report)
{
    checker check = check_between_steps(system);
    const uint32_t slot = check_body(&check, system, "body", body);
    if (slot) {
        set_contact_events(system, slot, report);
        disturb_with_neighbours(system, slot);
        note_body_changed(system, slot, BODY_CHANGED);
    }
    return check.status;
}

static void archive_move(orr_system *system, archive *file, body_options *options)
{
    body_move *move = &options->move;
    archive_index(file, &move->state, MOVE_ARRIVED + 1);
    if (move->state == NO_MOVE) {
        return;
    }
    archive_doubles(file, &move->position, 3);
    archive_doubles(file, &move->rotation, 4);
    archive_doubles(file, &move->left_s, 1);
    if (archive_reading(file)) {
        const body_record *record = &system->bodies.items[options->body];
        checker check = checker_for(NULL);
        check_within_bounds(&check, system, NULL, move->position);
        archive_require(file, check.status == ORR_OK && record->awake &&
                                  record->motion == ORR_MOTION_KINEMATIC &&
                                  fabs(dquat_length_squared(move->rotation) - 1) < 1e-3);
        system->move_count++;
    }
}

void archive_options(orr_system *system, archive *file, uint32_t body)
{
    const body_record *record = &system->bodies.items[body];
    uint32_t locks = record->locks;
    bool contact_events = record->contact_events;
    bool has_options = record->options != 0;
    archive_u32(file, &locks);
    archive_bool(file, &contact_events);
    archive_bool(file, &has_options);
    checker check = checker_for(NULL);
    if (archive_reading(file)) {
        check_locks(&check, system, locks);
        set_locks(system, body, locks);
        set_contact_events(system, body, contact_events);
    }
    body_options *options = has_options ? own_options(system, body) : NULL;
    archive_allocated(file, options || !has_options);
    if (options) {
        archive_filter(file, &options->filter);
        archive_doubles(file, &options->gravity_scale, 1);
        check_gravity_scale(&check, options->gravity_scale);
        archive_bool(file, &options->has_centre);
        archive_doubles(file, &options->centre, options->has_centre ? 3 : 0);
        archive_bool(file, &options->has_inertia);
        archive_doubles(file, &options->inertia, options->has_inertia ? 9 : 0);
        archive_move(system, file, options);
    }
    archive_require(file, check.status == ORR_OK);
}
