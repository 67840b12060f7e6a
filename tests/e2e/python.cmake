# Each test_TOPIC.py in clients/python/tests and limits/ is the test python_TOPIC, run by unittest.

# The first python3 on the PATH may be one that does not see the system's packages. If none has
# protobuf, the tests are added all the same, and fail for want of it.
set(python python3)
foreach(candidate python3 /usr/bin/python3)
  execute_process(COMMAND ${candidate} -c "import google.protobuf"
    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(NOT failed)
    set(python ${candidate})
    break()
  endif()
endforeach()

# They import a copy of the package, beside which the schema's modules are generated.
set(sources "${PROJECT_SOURCE_DIR}/clients/python/src")
set(package "${CMAKE_CURRENT_BINARY_DIR}/python")
file(GLOB modules CONFIGURE_DEPENDS "${sources}/orrery/*.py")
file(GLOB schemas CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/proto/orrery/v1/*.proto")
add_custom_command(OUTPUT "${package}/stamp"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${package}"
  COMMAND "${CMAKE_COMMAND}" -E copy_directory "${sources}" "${package}"
  COMMAND "${PROTOC}" "--proto_path=${PROJECT_SOURCE_DIR}/proto" "--python_out=${package}" ${schemas}
  COMMAND "${CMAKE_COMMAND}" -E touch "${package}/stamp"
  DEPENDS ${modules} ${schemas}
  COMMENT "Generating Python from the schema"
  VERBATIM)
add_custom_target(orrery_python ALL DEPENDS "${package}/stamp")

set(harness "${PROJECT_SOURCE_DIR}/clients/python/tests")
foreach(folder "${harness}" "${CMAKE_CURRENT_SOURCE_DIR}/limits")
  file(GLOB scripts CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/test_*.py")
  foreach(script IN LISTS scripts)
    string(REGEX REPLACE "^test_(.*)\\.py$" "python_\\1" name "${script}")
    add_test(NAME ${name} COMMAND ${python} -B -m unittest -v ${script}
      WORKING_DIRECTORY "${folder}")
    set_tests_properties(${name} PROPERTIES LABELS python TIMEOUT 300
      ENVIRONMENT "${environment};PYTHONPATH=${package}:${harness}")
  endforeach()
endforeach()
