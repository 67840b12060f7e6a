// Writes the random commands of a timeline.
#include "fuzz/scenes/draft.h"

// A sustained force may take a body to the speed limit in this time.
static const double least_run_up_s = 1e-4;

static void put_impulse(draft *self, int index)
{
    const drafted_body *body = &self->bodies[index];
    const double u = self->units;
    put_vector(self, "linear", some_vector(self, body->least_mass * some_speed(self)));
    if (self->system == ORR_SYSTEM_PARTICLES)
        return;
    if (one_in(self, 2))
        put_vector(self, "point", some_place(self));
    if (one_in(self, 2))
        put_axial(self, "angular", body->least_moment * some_spin(self) * u * u);
}

static void put_sustained_force(draft *self, int index)
{
    const drafted_body *body = &self->bodies[index];
    const double u = self->units;
    const double rate = amount(self, 1, 100, 0, self->max_speed * INSIDE / least_run_up_s);
    put_vector(self, "force", some_vector(self, body->least_mass * rate));
    if (self->system != ORR_SYSTEM_PARTICLES && one_in(self, 2))
        put_axial(self, "torque",
                  body->least_moment * u * u *
                      amount(self, 1, 100, 0, GREATEST_SPIN / least_run_up_s));
}

static void put_pose(draft *self)
{
    const uint32_t parts = 1 + below(self, 3);
    if (parts & 1)
        put_vector(self, "position", some_place(self));
    if (parts & 2)
        put_rotation(self, "rotation");
}

static void put_state(draft *self, int index)
{
    const orr_motion motion = self->bodies[index].motion;
    if (motion == ORR_MOTION_STATIC || one_in(self, 2)) {
        put_pose(self);
        return;
    }
    put_vector(self, "velocity", some_vector(self, some_speed(self)));
    if (self->system != ORR_SYSTEM_PARTICLES || motion == ORR_MOTION_KINEMATIC)
        put_axial(self, "angular_velocity", some_spin(self));
}

static void put_move(draft *self, int index)
{
    (void)index;
    put_pose(self);
    if (one_in(self, 2))
        put_number(self, "duration", amount(self, 0.02, 1, 0, 1e6));
}

static void put_steering(draft *self, int index)
{
    (void)index;
    put_vector(self, "velocity", some_vector(self, some_speed(self)));
    put_flag_at_times(self, "jump", 2);
}

static void put_body_change(draft *self, int index)
{
    put(self, "\"contact_events\": %s, ", one_in(self, 2) ? "true" : "false");
    if (one_in(self, 2))
        put_filter(self);
    if (self->bodies[index].motion != ORR_MOTION_DYNAMIC)
        return;
    if (one_in(self, 2))
        put_locks(self);
    if (one_in(self, 2))
        put_number(self, "gravity_scale", either_sign(self, amount(self, 0.1, 3, 0, 1000)));
}

static void put_shape_change(draft *self, int index)
{
    drafted_body *body = &self->bodies[index];
    put(self, "\"shape\": \"s%u\", \"to\": {", below(self, body->shape_count));
    put_material_name(self, "material");
    put_surface(self);
    if (!body->is_character && (body->has_given_mass || body->motion != ORR_MOTION_DYNAMIC)) {
        const double size = put_geometry(self, body->motion);
        const double moment = 0.2 * body->least_mass * size * size;
        body->least_moment = moment < body->least_moment ? moment : body->least_moment;
    }
    close_object(self);
}

// The last dynamic body stays, for the joints and springs that are yet to come.
static bool may_go(draft *self, int index)
{
    return some_body(self, ORR_MOTION_DYNAMIC, index) >= 0;
}

static void put_removal(draft *self, int index)
{
    self->bodies[index].is_gone = true;
}

static bool has_a_shape(draft *self, int index)
{
    return self->bodies[index].shape_count > 0;
}

static bool is_a_character(draft *self, int index)
{
    return self->bodies[index].is_character;
}

static void open_entry(draft *self, uint32_t tick, const char *command)
{
    put(self, "  {\"tick\": %u, \"%s\": {", tick, command);
}

static bool put_body_command(draft *self, uint32_t tick)
{
    static const struct {
        const char *name;
        int motion;
        bool (*suits)(draft *self, int index);
        void (*write)(draft *self, int index);
    } commands[] = {
        {"impulse", ORR_MOTION_DYNAMIC, NULL, put_impulse},
        {"set_force", ORR_MOTION_DYNAMIC, NULL, put_sustained_force},
        {"set_state", -1, NULL, put_state},
        {"move_to", ORR_MOTION_KINEMATIC, NULL, put_move},
        {"set_body", -1, NULL, put_body_change},
        {"set_shape", -1, has_a_shape, put_shape_change},
        {"remove", -1, may_go, put_removal},
        {"steer", -1, is_a_character, put_steering},
    };
    uint32_t kind = below(self, COUNT_OF(commands));
    const int body = some_body(self, commands[kind].motion, -1);
    if (body < 0)
        return false;
    if (is_a_character(self, body) && one_in(self, 2))
        kind = COUNT_OF(commands) - 1;
    if (commands[kind].suits && !commands[kind].suits(self, body))
        return false;
    open_entry(self, tick, commands[kind].name);
    put_body_name(self, "body", body);
    commands[kind].write(self, body);
    return true;
}

static bool put_tie_command(draft *self, uint32_t tick)
{
    const bool is_joint = !one_in(self, 4);
    drafted_tie *ties = is_joint ? self->joints : self->forces;
    const int tie = some_tie(self, ties, is_joint ? self->joint_count : self->force_count);
    if (tie < 0)
        return false;
    ties[tie].is_gone = !is_joint || one_in(self, 3);
    open_entry(self, tick, ties[tie].is_gone ? "remove" : "set_joint");
    put(self, is_joint ? "\"joint\": \"j%d\", " : "\"force\": \"f%d\", ", tie);
    if (!ties[tie].is_gone) {
        open_object(self, "to");
        put_joint_change(self, ties[tie].kind);
        close_object(self);
    }
    return true;
}

static bool put_room_command(draft *self, uint32_t tick)
{
    static const struct {
        const char *name;
        part_writer *write;
    } commands[] = {
        {"spawn", put_body},          {"add_joint", put_joint},
        {"add_force", put_force},     {"set_material", put_material},
        {"set_impacts", put_impacts}, {"add_rope", put_rope},
        {"add_net", put_net},
    };
    const uint32_t kind =
        below(self, COUNT_OF(commands) - (self->system == ORR_SYSTEM_PARTICLES ? 0 : 2));
    open_entry(self, tick, commands[kind].name);
    commands[kind].write(self);
    return true;
}

void put_command(draft *self, uint32_t tick)
{
    static bool (*const writers[])(draft *, uint32_t) = {put_body_command, put_body_command,
                                                         put_body_command, put_room_command,
                                                         put_room_command, put_tie_command};
    if (writers[below(self, COUNT_OF(writers))](self, tick))
        put(self, "}},\n");
}
