# The library orrery_page: the files that the server serves. This is all that the server has of the
# clients, and it is an empty table if the viewer was left out.
set(table "${PROJECT_BINARY_DIR}/generated/page_files.c")
set(script "${CMAKE_CURRENT_LIST_DIR}/embed_page.cmake")
set(folder "")
set(bundle "")
if(TARGET orrery_viewer)
  get_target_property(folder orrery_viewer FOLDER_TO_SERVE)
  set(bundle orrery_viewer "${folder}/orrery.js")
endif()
add_custom_command(OUTPUT "${table}"
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${folder}" "-DOUTPUT=${table}" -P "${script}"
  DEPENDS "${script}" ${bundle}
  COMMENT "Embedding the viewer" VERBATIM)

add_library(orrery_page STATIC EXCLUDE_FROM_ALL "${table}")
orrery_target(orrery_page)
target_include_directories(orrery_page PRIVATE "${PROJECT_SOURCE_DIR}/server")
