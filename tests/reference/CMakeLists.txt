# Tests against tables of right answers. ORRERY_REFERENCE_DIR, if it is set when they run, names a
# folder of other tables of the same form.
add_library(reference_table STATIC table.c)
orrery_target(reference_table)
target_compile_definitions(reference_table PRIVATE OWN_TABLES="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(reference_table PUBLIC physics_lab)

foreach(table ellipse_distance ellipsoid linear polynomial)
  orrery_test(reference_${table} SOURCES ${table}_test.c LIBRARIES reference_table LABELS reference)
endforeach()
