// The pairs of shapes that are near each other, and each shape's list of them.
#include "rigid/pairs.h"

#include "core/sleep.h"
#include "rigid/contact.h"

static uint32_t take_pair(rigid_system *rigid)
{
    uint32_t pair = rigid->first_free_pair;
    if (pair) {
        rigid->first_free_pair = rigid->pairs.items[pair].next[0];
        return pair;
    }
    memory *from = &rigid->base.memory;
    pair = rigid->pairs.count ? rigid->pairs.count : 1;
    const size_t end = (size_t)pair + 1;
    if (!array_reserve(from, &rigid->pairs, end) || !array_reserve(from, &rigid->apart, end) ||
        !graph_reserve(&rigid->contacts, 0, end)) {
        return 0;
    }
    rigid->pairs.count = pair + 1;
    return pair;
}

uint32_t pair_create(rigid_system *rigid, uint32_t shape_a, uint32_t shape_b)
{
    const uint32_t pair = take_pair(rigid);
    if (!pair) {
        return 0;
    }
    shape_pair *pairs = rigid->pairs.items;
    pairs[pair] = (shape_pair){0};
    if (!shape_a) {
        return pair;
    }
    // The flatter shape comes first: a contact's normal turns with it.
    rigid_shape *shapes = rigid->shapes.items;
    const solid_kind kind_a = shapes[shape_a].solid.kind;
    const solid_kind kind_b = shapes[shape_b].solid.kind;
    const bool swapped = kind_a != kind_b ? kind_a > kind_b : shape_a > shape_b;
    pairs[pair].shapes[swapped] = shape_a;
    pairs[pair].shapes[!swapped] = shape_b;
    rigid->has_had_mesh_pair |= pair_has_mesh(rigid, pair);
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t *first = &shapes[pairs[pair].shapes[side]].first_edge;
        pairs[pair].next[side] = *first;
        if (*first) {
            pairs[*first / 2].previous[*first % 2] = 2 * pair + side;
        }
        *first = 2 * pair + side;
    }
    return pair;
}

static void drop_contact(rigid_system *rigid, uint32_t pair)
{
    if (graph_has(&rigid->contacts, pair)) {
        graph_remove(&rigid->contacts, pair);
    }
}

static void give_pair(rigid_system *rigid, uint32_t pair)
{
    drop_contact(rigid, pair);
    rigid->pairs.items[pair] = (shape_pair){.next = {rigid->first_free_pair}};
    rigid->first_free_pair = pair;
}

uint32_t pair_add_extra(rigid_system *rigid, uint32_t pair, uint32_t last)
{
    const uint32_t extra = take_pair(rigid);
    shape_pair *pairs = rigid->pairs.items;
    if (extra) {
        pairs[extra] = (shape_pair){.shapes = {pairs[pair].shapes[0], pairs[pair].shapes[1]},
                                    .next = {pair},
                                    .previous = {EXTRA_PAIR_MARK}};
        pairs[last].next_patch = extra;
    }
    return extra;
}

void pair_drop_extras(rigid_system *rigid, uint32_t last)
{
    shape_pair *pairs = rigid->pairs.items;
    for (uint32_t extra; (extra = pairs[last].next_patch);) {
        pairs[last].next_patch = pairs[extra].next_patch;
        give_pair(rigid, extra);
    }
}

void pair_part(rigid_system *rigid, uint32_t pair, float clearance)
{
    pair_drop_extras(rigid, pair);
    drop_contact(rigid, pair);
    pair_watch(rigid, pair, clearance);
}

void pair_destroy(rigid_system *rigid, uint32_t pair)
{
    shape_pair *pairs = rigid->pairs.items;
    pair_unwatch(rigid, pair);
    pair_drop_extras(rigid, pair);
    for (uint32_t side = 0; side < 2 && pairs[pair].shapes[side]; side++) {
        const uint32_t next = pairs[pair].next[side];
        const uint32_t previous = pairs[pair].previous[side];
        if (next) {
            pairs[next / 2].previous[next % 2] = previous;
        }
        *(previous ? &pairs[previous / 2].next[previous % 2]
                   : &rigid->shapes.items[pairs[pair].shapes[side]].first_edge) = next;
    }
    give_pair(rigid, pair);
}

void destroy_pairs_of(rigid_system *rigid, uint32_t body)
{
    edge_cursor edges = walk_edges(rigid, body);
    for (uint32_t edge; (edge = take_edge(&edges));) {
        pair_destroy(rigid, edge / 2);
    }
}

void pair_watch(rigid_system *rigid, uint32_t pair, float clearance)
{
    shape_pair *watched = &rigid->pairs.items[pair];
    const rigid_shape *shapes = rigid->shapes.items;
    if (!watched->apart) {
        watched->apart = ++rigid->apart.count;
    }
    rigid->apart.items[watched->apart - 1] = (apart_pair){
        {shapes[watched->shapes[0]].body, shapes[watched->shapes[1]].body}, pair, clearance};
}

void pair_unwatch(rigid_system *rigid, uint32_t pair)
{
    const uint32_t place = rigid->pairs.items[pair].apart;
    if (place) {
        const apart_pair last = rigid->apart.items[--rigid->apart.count];
        rigid->apart.items[place - 1] = last;
        rigid->pairs.items[last.pair].apart = place;
        rigid->pairs.items[pair].apart = 0;
    }
}

bool pair_add_contact(rigid_system *rigid, const contact *added, uint32_t group)
{
    rigid->has_had_bouncy_contact |= added->surface.restitution > 0;
    return graph_add(&rigid->contacts, added, contact_class(added), group);
}

// A contact whose surface has changed is dropped, and found afresh in the next step.
void rigid_materials_changed(orr_system *system)
{
    rigid_system *rigid = as_rigid(system);
    for (uint32_t pair = 1; pair < rigid->pairs.count; pair++) {
        if (graph_has(&rigid->contacts, pair) && !contact_has_current_surface(rigid, pair)) {
            pair_part(rigid, pair_of_owner(rigid, pair), -1);
        }
    }
}

void rigid_wake_touching(orr_system *system, uint32_t body)
{
    const rigid_system *rigid = as_rigid(system);
    edge_cursor edges = walk_edges(rigid, body);
    for (uint32_t edge; (edge = take_edge(&edges));) {
        if (graph_has(&rigid->contacts, edge / 2)) {
            disturb(system, body_across(rigid, edge));
        }
    }
}
