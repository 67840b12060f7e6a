// The pairs of shapes that are near each other, and each shape's list of them.
// The order of those lists, and the pairs' indices, differ after a restore: nothing may depend on
// them. Work that needs an order is sorted by `pair_key`.
#ifndef ORRERY_RIGID_PAIRS_H
#define ORRERY_RIGID_PAIRS_H

#include "rigid/rigid.h"

/// Returns a dormant pair, or 0 if there is no memory. With both shapes 0 it is in no list.
uint32_t pair_create(rigid_system *rigid, uint32_t shape_a, uint32_t shape_b);

/// Returns a new extra pair for the patch of `pair` that follows `last`, or 0 if there is no
/// memory.
uint32_t pair_add_extra(rigid_system *rigid, uint32_t pair, uint32_t last);

/// Destroys the extra pairs that follow `last`, with their contacts.
void pair_drop_extras(rigid_system *rigid, uint32_t last);

/// Removes all of a pair's contacts, and watches it.
void pair_part(rigid_system *rigid, uint32_t pair, float clearance);

/// Takes its contacts with it.
void pair_destroy(rigid_system *rigid, uint32_t pair);
void destroy_pairs_of(rigid_system *rigid, uint32_t body);

/// Starts or stops watching a pair that has no contact. A clearance below 0 asks for a look at
/// once.
void pair_watch(rigid_system *rigid, uint32_t pair, float clearance);
void pair_unwatch(rigid_system *rigid, uint32_t pair);

/// Files a pair's new contact under `group`. Returns false if there is no memory.
bool pair_add_contact(rigid_system *rigid, const contact *added, uint32_t group);

void rigid_materials_changed(orr_system *system);
void rigid_wake_touching(orr_system *system, uint32_t body);

static inline bool pair_has_mesh(const rigid_system *rigid, uint32_t pair)
{
    return solid_is_made_of_triangles(
        &rigid->shapes.items[rigid->pairs.items[pair].shapes[0]].solid);
}

/// An extra pair has this, which is no edge, as its `previous[0]`, and the pair that it belongs to
/// as its `next[0]`.
#define EXTRA_PAIR_MARK 1U

static inline bool pair_is_extra(const rigid_system *rigid, uint32_t pair)
{
    return rigid->pairs.items[pair].previous[0] == EXTRA_PAIR_MARK;
}

/// The pair in the lists of edges that a contact's owner is or belongs to.
static inline uint32_t pair_of_owner(const rigid_system *rigid, uint32_t owner)
{
    return pair_is_extra(rigid, owner) ? rigid->pairs.items[owner].next[0] : owner;
}

/// A patch's number goes in the top bits of its contact's key, which no shape's slot reaches.
static inline uint32_t patch_key_bits(uint32_t number)
{
    return number << 29;
}

static inline uint64_t pair_key(const rigid_system *rigid, uint32_t pair)
{
    const uint32_t *shapes = rigid->pairs.items[pair].shapes;
    return (uint64_t)shapes[0] << 32 | shapes[1];
}

static inline uint32_t next_edge(const rigid_system *rigid, uint32_t edge)
{
    return rigid->pairs.items[edge / 2].next[edge % 2];
}

static inline uint32_t shape_across(const rigid_system *rigid, uint32_t edge)
{
    return rigid->pairs.items[edge / 2].shapes[1 - edge % 2];
}

static inline uint32_t body_across(const rigid_system *rigid, uint32_t edge)
{
    return rigid->shapes.items[shape_across(rigid, edge)].body;
}

/// Visits the edges of all of a body's shapes. The pair just visited may be destroyed.
typedef struct edge_cursor {
    const rigid_system *rigid;
    uint32_t shape, edge;
} edge_cursor;

static inline edge_cursor walk_edges(const rigid_system *rigid, uint32_t body)
{
    return (edge_cursor){rigid, rigid->frames.items[body].first_shape, 0};
}

/// Returns 0 at the end.
static inline uint32_t take_edge(edge_cursor *cursor)
{
    while (!cursor->edge && cursor->shape) {
        const rigid_shape *shape = &cursor->rigid->shapes.items[cursor->shape];
        cursor->edge = shape->first_edge;
        cursor->shape = shape->next_in_body;
    }
    const uint32_t edge = cursor->edge;
    cursor->edge = edge ? next_edge(cursor->rigid, edge) : 0;
    return edge;
}

#endif
