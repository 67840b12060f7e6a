# What has been released keeps working. The schema's part of this is `./dev lint schema`.
find_program(ORRERY_CLANG clang)
find_program(ORRERY_SURFACE_PYTHON python3 HINTS /usr/bin)
set(arguments "${PROJECT_SOURCE_DIR}" "${ORRERY_CLANG}" $<TARGET_FILE:orrery_shared>
  $<TARGET_FILE:orrery_client> $<TARGET_FILE:orrery-server> $<TARGET_FILE:orrery_cli>)
set(targets orrery_shared orrery_client orrery-server orrery_cli)
if(TARGET orrery_viewer)
  list(APPEND arguments "${ORRERY_NODE}" "${ORRERY_NPM_DIR}/web/sdk/tools/exports.js")
  list(APPEND targets orrery_viewer)
endif()
set(script "${ORRERY_SURFACE_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/surface.py")
add_test(NAME surface_is_as_released COMMAND ${script} check ${arguments})
add_custom_target(update_surface COMMAND ${script} update ${arguments}
  DEPENDS ${targets} VERBATIM)
