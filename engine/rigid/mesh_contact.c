// Making the contacts of a convex shape on a mesh or a height field, one for each patch.
#include "rigid/mesh_contact.h"

#include <string.h>

#include "rigid/contact.h"
#include "rigid/pairs.h"
#include "rigid/seams.h"

// A contact whose normal differs from the last by more than this cosine is another one.
static const float same_patch_cosine = 0.7F;

// Of the thickness: how far following a curve may move a point, beyond the step's travel.
static const float most_shift_share = 0.5F;

// In radians. On uneven ground a rim is seldom flat, yet one that rests must be reused.
static const float max_rim_turn = 5e-4F;

// Of a contact's normal along gravity: the underside of anything that could be a floor.
static const float ceiling_cosine = 0.5F;

// In the frame of the mesh's body. A shape that is deep in a floor is lifted out, but not one that
// is rising fast or was held down in the last step: for that one there is no up.
static vec3 gravity_for(const encounter *met, const contact *before, uint32_t before_count)
{
    const vec3 gravity = quat_unrotate(met->rigid->bodies.items[met->a->body].rotation,
                                       v3_narrow(met->rigid->base.settings.gravity));
    const float strength = v3_length(gravity);
    bool is_from_below = -v3_dot(met->travel, gravity) > solid_thickness(&met->b->solid) * strength;
    for (uint32_t i = 0; i < before_count; i++) {
        is_from_below |= v3_dot(before[i].normal, gravity) > ceiling_cosine * strength;
    }
    return is_from_below ? V3_ZERO : gravity;
}

// The far parts of a turning mesh move fast, so only the part at the shape counts.
static mesh_probe probe_of(encounter *met, vec3 gravity)
{
    const rigid_system *rigid = met->rigid;
    const rigid_body *carrier = &rigid->bodies.items[met->a->body];
    const solid *shape = &met->b->solid;
    const vec3 turn =
        quat_unrotate(carrier->rotation, v3_scale(carrier->angular_velocity, met->dt_s));
    met->travel = v3_sub(met->travel, v3_cross(turn, met->b_in_a.position));
    const rigid_body *rider = &rigid->bodies.items[met->b->body];
    float turning = turning_reach(rider, met->dt_s);
    if (solid_has_rim(shape) || shape->kind == SOLID_CAPSULE) {
        // One that rolls keeps its outline.
        const vec3 own_turn =
            quat_unrotate(rider->rotation, v3_scale(rider->angular_velocity, met->dt_s));
        turning = min_float(turning, solid_turning_speed(shape, met->b->local, own_turn));
    }
    turning +=
        v3_length(turn) * (rider->turning_radius + v3_length(v3_cross(turn, met->b_in_a.position)));
    // One that moves this fast is looked at in every step, and needs no margin for reuse.
    const float margin = rider->reach > rigid->margin / 2 ? rigid->margin / 2 : rigid->margin;
    mesh_probe probe = {met->a->solid.geometry,
                        shape,
                        shape_pose(met->b, met->b_in_a),
                        met->travel,
                        gravity,
                        margin + turning,
                        seam_depth(rigid, solid_thickness(shape))};
    if (!met->a->is_centred) {
        probe.at = pose_within(met->a->local, probe.at);
        probe.travel = quat_unrotate(met->a->local.rotation, probe.travel);
        probe.gravity = quat_unrotate(met->a->local.rotation, probe.gravity);
    }
    return probe;
}

static bool stays_near(const manifold *moved, const manifold *from, float distance)
{
    for (int i = 0; i < moved->count; i++) {
        float least = FLT_MAX;
        for (int j = 0; j < from->count; j++) {
            least = min_float(least, v3_length_squared(v3_sub(moved->points[i].position,
                                                              from->points[j].position)));
        }
        if (least > distance * distance) {
            return false;
        }
    }
    return true;
}

// The curve is followed on the patch's whole plane, which holds only where the patch is.
static void follow_on_plane(const encounter *met, const mesh_probe *probe, const patch *each,
                            const contact *before, placed_manifold *placed)
{
    const vec3 normal = each->touch.normal;
    const vec3 centre = v3_add_scaled(probe->at.position, probe->travel, each->share);
    vec3 corners[3];
    span_plane(probe->shape, normal, rise_over(each->feature, normal, centre), corners);
    for (int i = 0; i < 3; i++) {
        corners[i] = v3_add(corners[i], centre);
    }
    const solid plane = solid_of_triangle(corners);
    placed_manifold moved = *placed;
    follow_curve_on(met->rigid, met->pair, &plane, before, met->dt_s, each->share, &moved);
    const float shift = most_shift_share * solid_thickness(probe->shape) + v3_length(probe->travel);
    if (v3_dot(moved.touch.normal, placed->touch.normal) > SAME_NORMAL_COSINE &&
        (probe->shape->kind == SOLID_ELLIPSOID ||
         stays_near(&moved.touch, &placed->touch, shift))) {
        *placed = moved;
    }
}

static void make_patch_contact(const encounter *met, const mesh_probe *probe, patch *each,
                               const contact *before, patch_contact *made)
{
    place_patch(probe, each);
    placed_manifold placed = {.touch = each->touch};
    place_manifold(met, each->share, &placed);
    const bool is_curved =
        contact_is_curved(&met->a->solid, probe->shape, probe->at.rotation, each->touch.normal);
    if (is_curved && each->is_face) {
        follow_on_plane(met, probe, each, before, &placed);
    }
    make_contact(met, &placed, each->share == 0 && probe->shape->kind != SOLID_ELLIPSOID, before,
                 &made->contact);
    if (is_curved) {
        made->contact.max_turn_squared = max_rim_turn * max_rim_turn;
    }
    made->may_be_seam = may_be_seam(met->rigid, &made->contact, before);
    memcpy(made->feature, each->feature, sizeof made->feature);
}

// Pairs the closest normals first. Sets each old contact's heir, or MOST_PATCHES for none.
static void match_patches(const encounter *met, const patch_set *patches, const contact *before,
                          uint32_t before_count, uint32_t *heirs)
{
    float cosines[MOST_PATCHES][MOST_PATCHES];
    for (uint32_t i = 0; i < before_count; i++) {
        const vec3 normal = met->a->is_centred
                                ? before[i].normal
                                : quat_unrotate(met->a->local.rotation, before[i].normal);
        heirs[i] = MOST_PATCHES;
        for (uint32_t j = 0; j < patches->count; j++) {
            cosines[i][j] = v3_dot(normal, patches->patches[j].touch.normal);
        }
    }
    for (uint32_t taken = 0, left = before_count; left > 0; left--) {
        uint32_t best[2] = {0, MOST_PATCHES};
        float closest = same_patch_cosine;
        for (uint32_t i = 0; i < before_count; i++) {
            for (uint32_t j = 0; j < patches->count && heirs[i] == MOST_PATCHES; j++) {
                if (cosines[i][j] > closest && !(taken >> j & 1)) {
                    closest = cosines[i][j];
                    best[0] = i;
                    best[1] = j;
                }
            }
        }
        if (best[1] == MOST_PATCHES) {
            return;
        }
        heirs[best[0]] = best[1];
        taken |= 1U << best[1];
    }
}

uint32_t find_mesh_contacts(const rigid_system *rigid, uint32_t pair, const contact *before,
                            uint32_t before_count, float dt_s, patch_contact found[MOST_PATCHES])
{
    encounter met = encounter_of(rigid, pair, dt_s);
    const mesh_probe probe = probe_of(&met, gravity_for(&met, before, before_count));
    patch_set patches;
    collide_mesh(&probe, &patches);
    uint32_t heirs[MOST_PATCHES];
    match_patches(&met, &patches, before, before_count, heirs);
    uint32_t count = 0;
    uint32_t taken = 0;
    for (uint32_t i = 0; i < before_count; i++) {
        if (heirs[i] < MOST_PATCHES) {
            make_patch_contact(&met, &probe, &patches.patches[heirs[i]], &before[i],
                               &found[count++]);
            taken |= 1U << heirs[i];
        }
    }
    for (uint32_t i = 0; i < patches.count; i++) {
        if (!(taken >> i & 1)) {
            make_patch_contact(&met, &probe, &patches.patches[i], NULL, &found[count++]);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        found[i].contact.head.key[0] |= patch_key_bits(i);
    }
    return count;
}
