# Writes the built-in scenes as C: cmake -DOUTPUT=FILE.c -DSCENES=A.json;A.lua;B.json -P embed.cmake
set(arrays "")
set(rows "")
foreach(path IN LISTS SCENES)
  get_filename_component(file "${path}" NAME)
  string(MAKE_C_IDENTIFIER "${file}" array)
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${array}[] = {\n${bytes}};\n\n")
  if(NOT file MATCHES "^(.+)\\.json$")
    continue()
  endif()
  set(name "${CMAKE_MATCH_1}")
  file(READ "${path}" text)
  if(NOT text MATCHES "\"rules\": *\"([^\"]+)\"")
    string(APPEND rows "    {\"${name}\", ${array}, sizeof ${array}, NULL, 0},\n")
  else()
    string(MAKE_C_IDENTIFIER "${CMAKE_MATCH_1}" script)
    string(APPEND rows "    {\"${name}\", ${array}, sizeof ${array}, ${script}, sizeof ${script}},\n")
  endif()
endforeach()

file(WRITE "${OUTPUT}" "// Made by embed.cmake.
#include \"scenes/scene_load.h\"

${arrays}const builtin_scene builtin_scenes[] = {
${rows}};
const size_t builtin_scene_count = sizeof builtin_scenes / sizeof *builtin_scenes;
")
