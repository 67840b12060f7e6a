# Writes the built-in scenes as C: cmake -DOUTPUT=FILE.c -DSCENES=A.json;B.json -P embed.cmake
set(arrays "")
set(rows "")
foreach(path IN LISTS SCENES)
  get_filename_component(name "${path}" NAME_WE)
  string(MAKE_C_IDENTIFIER "${name}_json" array)
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${array}[] = {\n${bytes}};\n\n")
  string(APPEND rows "    {\"${name}\", ${array}, sizeof ${array}},\n")
endforeach()

file(WRITE "${OUTPUT}" "// Made by embed.cmake.
#include \"scenes/scene_load.h\"

${arrays}const builtin_scene builtin_scenes[] = {
${rows}};
const size_t builtin_scene_count = sizeof builtin_scenes / sizeof *builtin_scenes;
")
