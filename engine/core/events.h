// The events of a step, and the touches that have begun and not yet ended.
//
// A touch is a contact, or a shape in a sensor. Within a step, kinds note the contacts that push,
// and sensors.c the shapes that are near a sensor. Once bodies have moved, the notes are merged
// into the sorted list of touches. Nothing else makes a beginning or an end, so each has just one.
#ifndef ORRERY_CORE_EVENTS_H
#define ORRERY_CORE_EVENTS_H

#include <orrery/event.h>

#include "base/archive.h"
#include "collision/tree.h"
#include "core/role.h"

enum {
    /// While there are this many, no other begins.
    MOST_TOUCHES = 1 << 20,
    /// A step takes no more notes than this many bits can count.
    NOTE_BITS = 22,
};

/// What calls have done to a body since its touches were last reviewed.
typedef enum body_change {
    BODY_UNCHANGED,
    BODY_CHANGED,  ///< It has entered, been placed, or changed what it may touch.
    BODY_RESHAPED, ///< Its touches are void, since their indices now name other shapes.
} body_change;

typedef struct shape_name {
    uint32_t body, slot, index;
} shape_name;

typedef struct touch_key {
    /// The sensor first, or else the lower body.
    shape_name shapes[2];
    bool is_of_sensor;
} touch_key;

typedef struct lasting_touch {
    touch_key key;
    /// Kept here, since an end may outlive its bodies.
    uint64_t handles[2], user_data[2];
    bool is_pressed; ///< Within a step: it bore a force at the end, so it needs no test.
} lasting_touch;

typedef struct touch_note {
    touch_key key;
    orr_vec3 point, normal; ///< Of a contact; the normal is the way that its first shape is pushed.
    double impulse;
    orr_vec3 travel; ///< For a sensor: of the other shape against it, in this step.
} touch_note;

typedef struct event_book {
    ARRAY(orr_event) list;        ///< Of the last step.
    ARRAY(lasting_touch) touches; ///< In order of key.
    ARRAY(touch_note) notes;      ///< Of this step, and none for a touch that has begun before it.
    bool lost_a_note;             ///< For want of memory.
    bool has_changes;             ///< Some body has a `change`.
    bool has_void_touches;        ///< A body has left or been reshaped.
} event_book;

/// Call it within a step, before the joint is removed. Returns false if there is no memory.
bool note_joint_broke(orr_system *system, uint32_t joint);

/// Between steps.
void note_body_changed(orr_system *system, uint32_t body, body_change change);

/// The same for a body that is about to leave, which may also be in the finish stage.
void note_body_left(orr_system *system);

/// In 41 bits. Slots of shapes may differ after a restore, but this does not.
static inline uint64_t shape_order(shape_name name)
{
    return (uint64_t)name.body * MOST_BODY_SHAPES + name.index;
}

touch_key contact_key(shape_name a, shape_name b);

/// Null unless it has begun in an earlier step.
lasting_touch *find_touch(const orr_system *system, const touch_key *key);

/// Of a touch that has not.
void add_note(orr_system *system, const touch_note *note);

/// Two shapes touch, and one of their bodies reports that. `impulse` pushed `b` along `normal`. The
/// notes of a step are added up, so they must come in a deterministic order.
void note_contact(orr_system *system, shape_name a, shape_name b, orr_vec3 point, orr_vec3 normal,
                  double impulse);

// Each of these returns false if memory ran out. What it has not ended then stays for the next.

/// Ends the touches of bodies that have left or been reshaped.
bool end_void_touches(orr_system *system);

/// Once bodies have moved, and before any falls asleep.
bool review_touches(orr_system *system, scratch *arena);

void archive_touches(orr_system *system, archive *file);
void events_release(orr_system *system);

// For the files that share this work.
bool touch_precedes(const touch_key *a, const touch_key *b);
bool touch_is_void(const orr_system *system, const lasting_touch *touch);
orr_event event_of_touch(const lasting_touch *touch, bool begins);

#endif
