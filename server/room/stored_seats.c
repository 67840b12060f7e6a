// Writes changes to seats, and makes them again.
#include "room/stored_seats.h"

#include <string.h>

#include "room/room_private.h"
#include "wire/decode.h"

#define CHANGE(name) ORRERY__STORAGE__V1__SEAT_CHANGE__CHANGE_##name

/// Leaves out a 0, which is what an absent field reads as.
#define SET(message, field, value) ((message).has_##field = ((message).field = (value)) != 0)

// Writing

static void add(message_run *run, const seat *of, STORED(SeatChange) * change)
{
    if (!run || (of && of->role == ROLE_SPECTATOR))
        return;
    SET(*change, seat, of ? of->number : 0);
    STORED(SeatJournal) one = ORRERY__STORAGE__V1__SEAT_JOURNAL__INIT;
    one.changes = &change;
    one.n_changes = 1;
    message_run_add(run, &one.base);
}

void stored_seats_note_taken(message_run *run, const seat *taken)
{
    STORED(StoredSeat) stored = ORRERY__STORAGE__V1__STORED_SEAT__INIT;
    stored.user = taken->user->name;
    stored.key = (char *)taken->key.text;
    SET(stored, admin, taken->role == ROLE_ADMIN);
    SET(stored, last_sequence, taken->last_sequence);
    SET(stored, last_command, taken->last_command);
    SET(stored, applied_sequence, taken->applied_sequence);
    SET(stored, applied_tick, taken->applied_tick);
    SET(stored, forgotten_sequence, taken->replies.forgotten_sequence);
    STORED(SeatChange) change = ORRERY__STORAGE__V1__SEAT_CHANGE__INIT;
    change.change_case = CHANGE(TAKEN);
    change.taken = &stored;
    add(run, taken, &change);
}

void stored_seats_note_given_up(message_run *run, const seat *left)
{
    STORED(SeatChange) change = ORRERY__STORAGE__V1__SEAT_CHANGE__INIT;
    change.change_case = CHANGE(GIVEN_UP);
    change.given_up = true;
    add(run, left, &change);
}

void stored_seats_note_failure(message_run *run)
{
    STORED(SeatChange) change = ORRERY__STORAGE__V1__SEAT_CHANGE__INIT;
    change.change_case = CHANGE(ROOM_FAILED);
    change.room_failed = true;
    add(run, NULL, &change);
}

void stored_seats_note_held(message_run *run, const held_command *held)
{
    if (!run)
        return;
    message_run packed = {0};
    message_run_add(&packed, &held->request->message->base);
    run->is_broken |= packed.is_broken;
    STORED(StoredHeld) stored = ORRERY__STORAGE__V1__STORED_HELD__INIT;
    stored.has_message = true;
    stored.message = (ProtobufCBinaryData){packed.size, packed.data};
    SET(stored, previous_command, held->previous_command);
    SET(stored, authenticated, held->request->actor.is_authenticated);
    STORED(SeatChange) change = ORRERY__STORAGE__V1__SEAT_CHANGE__INIT;
    change.change_case = CHANGE(HELD);
    change.held = &stored;
    add(run, held->seat, &change);
    free(packed.data);
}

static void add_reply(message_run *run, const seat *of, uint32_t index, bool counts)
{
    const logged_reply *reply = reply_log_at(&of->replies, index);
    STORED(StoredReply) stored = ORRERY__STORAGE__V1__STORED_REPLY__INIT;
    SET(stored, sequence, reply->sequence);
    SET(stored, tick, reply->tick);
    SET(stored, id, reply->id);
    SET(stored, code, reply->code);
    SET(stored, counts, counts);
    stored.has_text = reply->text != NULL;
    stored.text = (ProtobufCBinaryData){reply->text_size, (uint8_t *)reply->text};
    STORED(SeatChange) change = ORRERY__STORAGE__V1__SEAT_CHANGE__INIT;
    change.change_case = CHANGE(REPLY);
    change.reply = &stored;
    add(run, of, &change);
}

void stored_seats_note_reply(message_run *run, const seat *of, bool is_command)
{
    // A log is empty after a reply only if there was no memory for it.
    if (run && of->replies.count == 0)
        run->is_broken = true;
    else if (run)
        add_reply(run, of, of->replies.count - 1, is_command);
}

static void save_users(message_run *run, const user_list *users)
{
    for (const room_user *user = TAILQ_FIRST(users); user; user = TAILQ_NEXT(user, link)) {
        for (const seat *each = TAILQ_FIRST(&user->seats); each; each = TAILQ_NEXT(each, link)) {
            stored_seats_note_taken(run, each);
            for (uint32_t i = 0; i < each->replies.count; i++)
                add_reply(run, each, i, false);
        }
    }
}

void stored_seats_save(message_run *run, const room *saved)
{
    save_users(run, &saved->seating.roster);
    save_users(run, &saved->seating.others);
    for (const held_command *each = TAILQ_FIRST(&saved->held); each; each = TAILQ_NEXT(each, link))
        stored_seats_note_held(run, each);
}

// Reading

static bool fail_for_damage(wire_error *error)
{
    return wire_fail(error, WIRE_CODE(STORAGE), "its seats are damaged");
}

/// The newest first: a checkpoint has each seat's replies right after it.
static seat *find_seat(const room *self, uint64_t number)
{
    seat *each = TAILQ_LAST(&self->seating.kept, seat_list);
    while (each && each->number != number)
        each = TAILQ_PREV(each, seat_list, kept_link);
    return each;
}

static bool take(room *self, uint64_t number, const STORED(StoredSeat) * stored, wire_error *error)
{
    if (!stored->user || !stored->key || strlen(stored->key) != SEAT_KEY_LENGTH)
        return fail_for_damage(error);
    seat_key key;
    memcpy(key.text, stored->key, sizeof key.text);
    seating *seats = &self->seating;
    const uint64_t last_number = seats->last_number;
    room_user *user = seating_admit_user(seats, stored->user, 0);
    seat *added =
        user ? seating_add(seats, user, stored->admin ? ROLE_ADMIN : ROLE_PLAYER, &key) : NULL;
    if (!added)
        return fail_for_memory(error);
    seats->last_number = number > last_number ? number : last_number;
    added->number = number;
    added->last_sequence = stored->last_sequence;
    added->last_command = stored->last_command;
    added->applied_sequence = stored->applied_sequence;
    added->applied_tick = stored->applied_tick;
    added->replies.forgotten_sequence = stored->forgotten_sequence;
    seating_keep(seats, added, UINT64_MAX);
    seating_update_roster(seats, user);
    return true;
}

static bool give_up(room *self, seat *left, wire_error *error)
{
    if (!TAILQ_EMPTY(&left->held))
        return fail_for_damage(error);
    room_user *user = left->user;
    seating_remove(&self->seating, left);
    seating_update_roster(&self->seating, user);
    return true;
}

static bool reply(room *self, seat *of, const STORED(StoredReply) * stored, wire_error *error)
{
    const ProtobufCBinaryData text = stored->text;
    if (stored->code > UINT16_MAX || text.len > UINT16_MAX || (text.len && text.data[text.len - 1]))
        return fail_for_damage(error);
    const logged_reply logged = {.sequence = stored->sequence,
                                 .tick = stored->tick,
                                 .text = (char *)text.data,
                                 .id = stored->id,
                                 .text_size = (uint16_t)text.len,
                                 .code = (uint16_t)stored->code};
    resend_restore(self, of, &logged, stored->counts);
    return true;
}

static bool hold(room *self, seat *of, const STORED(StoredHeld) * stored, wire_error *error)
{
    room_request request = {
        .mail.kind = MAIL_REQUEST,
        .action = ROOM_COMMAND,
        .actor = {.highest_role = of->role, .is_authenticated = stored->authenticated},
        .arena = {.limit_bytes = SIZE_MAX},
        .reply = ORRERY__V1__REPLY__INIT,
        .answer_arena = {.limit_bytes = SIZE_MAX}};
    ProtobufCMessage *message = NULL;
    const bool is_decoded =
        wire_decode(&orrery__v1__client_message__descriptor,
                    (wire_bytes){stored->message.data, stored->message.len}, WIRE_STRICT,
                    &request.arena, &message, error) == WIRE_DECODED;
    request.message = (const Orrery__V1__ClientMessage *)message;
    bool is_held = false;
    if (is_decoded &&
        request.message->request_case == ORRERY__V1__CLIENT_MESSAGE__REQUEST_COMMAND) {
        SET(request.reply, sequence, request.message->sequence);
        is_held =
            held_restore(self, of, &request, stored->previous_command) || fail_for_memory(error);
    } else if (!request.arena.exhausted) {
        fail_for_damage(error);
    }
    wire_arena_release(&request.arena);
    return is_held;
}

static bool apply(room *self, const STORED(SeatChange) * change, wire_error *error)
{
    static const wire_error failure = {.code = WIRE_CODE(ROOM_FAILED),
                                       .message = "the room failed before that tick"};
    if (change->change_case == CHANGE(TAKEN))
        return take(self, change->seat, change->taken, error);
    if (change->change_case == CHANGE(ROOM_FAILED)) {
        held_refuse_all(self, &failure);
        return true;
    }
    seat *of = find_seat(self, change->seat);
    switch (of ? change->change_case : CHANGE(_NOT_SET)) {
    case CHANGE(GIVEN_UP):
        return give_up(self, of, error);
    case CHANGE(REPLY):
        return reply(self, of, change->reply, error);
    case CHANGE(HELD):
        return hold(self, of, change->held, error);
    default:
        return fail_for_damage(error);
    }
}

bool stored_seats_apply(room *restored, piece_part changes, wire_error *error)
{
    // Only this server has written them: no import has seats.
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    ProtobufCMessage *message = NULL;
    bool applied = wire_decode(&orrery__storage__v1__seat_journal__descriptor,
                               (wire_bytes){changes.data, changes.size}, WIRE_STRICT, &arena,
                               &message, error) == WIRE_DECODED ||
                   (!arena.exhausted && fail_for_damage(error));
    const STORED(SeatJournal) *all = (const void *)message;
    for (size_t i = 0; applied && i < all->n_changes; i++)
        applied = apply(restored, all->changes[i], error);
    wire_arena_release(&arena);
    return applied;
}
