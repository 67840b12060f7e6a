// What a rigid step reads from the step before: fat boxes, pairs, contacts, colours and forces.
#include "collision/patches.h"
#include "rigid/archive.h"
#include "rigid/bodies.h"
#include "rigid/joints.h"
#include "rigid/pairs.h"

typedef enum pair_state {
    PAIR_DORMANT,
    PAIR_APART,
    PAIR_TOUCHING,
    PAIR_STATE_COUNT,
} pair_state;

static void archive_boxes(rigid_system *rigid, archive *file, uint32_t body)
{
    bool newly_placed = rigid->frames.items[body].newly_placed;
    archive_bool(file, &newly_placed);
    archive_floats(file, &rigid->bodies.items[body].travel, 1);
    archive_floats(file, &rigid->bodies.items[body].slack, 1);
    if (archive_reading(file)) {
        rigid_set_newly_placed(rigid, body, newly_placed);
    }
    for (uint32_t slot = rigid->frames.items[body].first_shape; slot;
         slot = rigid->shapes.items[slot].next_in_body) {
        const rigid_shape *shape = &rigid->shapes.items[slot];
        aabb box = *fat_box(rigid, shape);
        archive_floats(file, &box, 6);
        if (archive_reading(file) && file->status == ORR_OK) {
            tree_move(&rigid->trees[shape->tree], shape->leaf, box, true);
        }
    }
}

static void archive_contact(rigid_system *rigid, archive *file, uint32_t pair, uint32_t number)
{
    const uint32_t *slots = rigid->pairs.items[pair].shapes;
    const rigid_shape *shapes = rigid->shapes.items;
    contact each = {.head = {{shapes[slots[0]].body, shapes[slots[1]].body},
                             pair,
                             {slots[0] | patch_key_bits(number), slots[1]}}};
    if (!archive_reading(file)) {
        graph_read(&rigid->contacts, pair, &each);
    }
    archive_index(file, &each.point_count, MANIFOLD_MAX_POINTS + 1);
    archive_floats(file, (char *)&each + offsetof(contact, normal),
                   (sizeof each - offsetof(contact, normal)) / sizeof(float));
    if (archive_require(file, each.point_count > 0)) {
        rigid->has_had_bouncy_contact |= each.surface.restitution > 0;
        graph_archive_group(&rigid->contacts, file, &each, contact_class(&each));
    }
}

static void archive_patches(rigid_system *rigid, archive *file, uint32_t pair)
{
    uint32_t count = 0;
    for (uint32_t at = pair; (at = rigid->pairs.items[at].next_patch);) {
        count++;
    }
    archive_index(file, &count, MOST_PATCHES);
    for (uint32_t number = 1, at = pair; number <= count && file->status == ORR_OK; number++) {
        at = archive_reading(file) ? pair_add_extra(rigid, pair, at)
                                   : rigid->pairs.items[at].next_patch;
        if (archive_allocated(file, at != 0)) {
            archive_contact(rigid, file, at, number);
        }
    }
}

static void archive_pair_state(rigid_system *rigid, archive *file, uint32_t pair)
{
    const uint32_t apart = rigid->pairs.items[pair].apart;
    uint32_t state = apart ? PAIR_APART : PAIR_DORMANT;
    state = graph_has(&rigid->contacts, pair) ? PAIR_TOUCHING : state;
    archive_index(file, &state, PAIR_STATE_COUNT);
    if (state == PAIR_TOUCHING) {
        archive_contact(rigid, file, pair, 0);
        if (pair_has_mesh(rigid, pair)) {
            archive_patches(rigid, file, pair);
        }
    } else if (state == PAIR_APART) {
        float clearance = apart ? rigid->apart.items[apart - 1].clearance : 0;
        archive_floats(file, &clearance, 1);
        if (archive_reading(file)) {
            pair_watch(rigid, pair, clearance);
        }
    }
}

// The pairs are a run, in no fixed order, that ends with a first shape of 0.
static void write_pairs(rigid_system *rigid, archive *file)
{
    for (uint32_t pair = 1; pair < rigid->pairs.count; pair++) {
        uint32_t *shapes = rigid->pairs.items[pair].shapes;
        if (shapes[0] && !pair_is_extra(rigid, pair)) {
            const uint64_t begun = archive_begin_member(file);
            archive_u32(file, &shapes[0]);
            archive_u32(file, &shapes[1]);
            archive_pair_state(rigid, file, pair);
            archive_end_member(file, begun);
        }
    }
    uint32_t end = 0;
    archive_u32(file, &end);
}

static bool can_pair(const rigid_system *rigid, uint32_t first, uint32_t second)
{
    if (!slots_in_use(&rigid->shape_slots, first) || !slots_in_use(&rigid->shape_slots, second)) {
        return false;
    }
    const uint32_t a = rigid->shapes.items[first].body;
    const uint32_t b = rigid->shapes.items[second].body;
    return a != b && (body_is_dynamic(&rigid->base, a) || body_is_dynamic(&rigid->base, b));
}

static void read_pairs(rigid_system *rigid, archive *file)
{
    uint32_t first = 0;
    for (archive_u32(file, &first); first; archive_u32(file, &first)) {
        uint32_t second = 0;
        archive_u32(file, &second);
        const uint32_t pair = archive_require(file, can_pair(rigid, first, second))
                                  ? pair_create(rigid, first, second)
                                  : 0;
        if (archive_allocated(file, pair != 0)) {
            archive_pair_state(rigid, file, pair);
        }
    }
}

void rigid_archive_caches(orr_system *system, archive *file)
{
    rigid_system *rigid = as_rigid(system);
    for (uint32_t body = 1; body < system->body_slots.entries.count; body++) {
        if (slots_in_use(&system->body_slots, body)) {
            archive_boxes(rigid, file, body);
        }
    }
    for (uint32_t joint = 1; joint < system->joint_slots.entries.count; joint++) {
        if (slots_in_use(&system->joint_slots, joint)) {
            rigid_archive_joint_cache(rigid, file, joint);
        }
    }
    if (archive_reading(file)) {
        read_pairs(rigid, file);
    } else {
        write_pairs(rigid, file);
    }
}
