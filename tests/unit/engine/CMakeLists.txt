test_topics(areas)
foreach(area IN LISTS areas)
  orrery_test(engine_${area} SOURCES ${area}_test.c LIBRARIES physics_lab)
endforeach()
target_compile_definitions(test_engine_sample PRIVATE
  ORRERY_SAMPLES_DIR="${CMAKE_CURRENT_SOURCE_DIR}/samples")
