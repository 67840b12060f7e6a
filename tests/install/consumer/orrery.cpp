// liborrery from C++: a body falls for a second, and then has the speed g.
#include <cmath>
#include <cstdio>

#include <orrery/orrery.h>

int main()
{
    const orr_system_def system_def = orr_default_system(ORR_SYSTEM_RIGID, 1);
    const orr_workspace_def workspace_def = orr_default_workspace();
    orr_system *system = nullptr;
    orr_workspace *workspace = nullptr;
    orr_body_def def = orr_default_body();
    def.mass = 1;
    orr_body_id body{};
    bool is_well = orr_system_create(&system_def, &system, nullptr) == ORR_OK &&
                   orr_workspace_create(&workspace_def, &workspace, nullptr) == ORR_OK &&
                   orr_body_enter(system, &def, &body) == ORR_OK;
    for (int tick = 0; is_well && tick < 60; tick++)
        is_well = orr_system_update(system, workspace, 1.0 / 60) == ORR_OK;

    orr_body_state state{};
    is_well = is_well && orr_body_get_state(system, body, &state) == ORR_OK;
    std::printf("falls at %.2f m/s\n", -state.velocity.y);
    orr_workspace_destroy(workspace);
    orr_system_destroy(system);
    return is_well && std::fabs(state.velocity.y + 9.81) < 0.01 ? 0 : 1;
}
