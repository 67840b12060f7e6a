# Fails unless the shared LIBRARY exports exactly the functions that the headers in INCLUDE_DIR declare.
execute_process(COMMAND "${NM}" -D --defined-only "${LIBRARY}" OUTPUT_VARIABLE table
  COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^ \n]+\n" exported "${table}")
list(TRANSFORM exported STRIP)

file(GLOB_RECURSE headers "${INCLUDE_DIR}/*.h")
foreach(header ${headers})
  file(READ "${header}" text)
  string(REGEX MATCHALL "\nORR_CLIENT_API [^(]+" declarations "${text}")
  list(TRANSFORM declarations REPLACE ".*[ *\n]" "")
  list(APPEND declared ${declarations})
endforeach()

list(SORT exported)
list(SORT declared)
if(NOT declared OR NOT exported STREQUAL declared)
  message(FATAL_ERROR "exported: ${exported}\ndeclared: ${declared}")
endif()
