// Embedding the engine: drops a ball on the ground and prints how high it bounces.
#include <stdio.h>

#include <orrery/orrery.h>

static orr_status add_ground_and_ball(orr_system *system, orr_body_id *ball)
{
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_PLANE);
    shape.restitution = 0.8;
    orr_body_def body = orr_default_body();
    body.motion = ORR_MOTION_STATIC;
    body.shapes = &shape;
    body.shape_count = 1;
    const orr_status status = orr_body_enter(system, &body, NULL);

    shape.kind = ORR_SHAPE_SPHERE;
    shape.radius = 0.5;
    body.motion = ORR_MOTION_DYNAMIC;
    body.position.y = 5.5;
    return status == ORR_OK ? orr_body_enter(system, &body, ball) : status;
}

static orr_status run(orr_system *system, orr_workspace *workspace)
{
    orr_body_id ball;
    orr_status status = add_ground_and_ball(system, &ball);
    for (double rise = 0; status == ORR_OK && !orr_system_is_idle(system);) {
        orr_body_state state;
        status = orr_system_update(system, workspace, 1.0 / 60);
        if (status == ORR_OK && orr_body_get_state(system, ball, &state) == ORR_OK) {
            if (rise > 0 && state.velocity.y <= 0 && state.position.y > 0.6) {
                printf("bounced to %.2f m\n", state.position.y - 0.5);
            }
            rise = state.velocity.y;
        }
    }
    return status;
}

int main(void)
{
    const orr_system_def system_def = orr_default_system(ORR_SYSTEM_RIGID, 1);
    const orr_workspace_def workspace_def = orr_default_workspace();
    orr_system *system = NULL;
    orr_workspace *workspace = NULL;
    orr_error error;
    const char *failure = NULL;
    if (orr_system_create(&system_def, &system, &error) != ORR_OK ||
        orr_workspace_create(&workspace_def, &workspace, &error) != ORR_OK) {
        failure = error.message;
    } else if (run(system, workspace) != ORR_OK) {
        failure = orr_system_error(system);
    }
    if (failure) {
        (void)fprintf(stderr, "%s\n", failure);
    }
    orr_workspace_destroy(workspace);
    orr_system_destroy(system);
    return failure ? 1 : 0;
}
