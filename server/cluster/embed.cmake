# Writes each of SCRIPTS to OUTPUT as a C string: cluster/scripts/NAME.lua is `lua_NAME`.
file(WRITE "${OUTPUT}" "// Made by embed.cmake.\n")
foreach(script IN LISTS SCRIPTS)
  cmake_path(GET script STEM name)
  file(READ "${script}" bytes HEX)
  string(REGEX REPLACE ".." "'\\\\x\\0'," bytes "${bytes}")
  file(APPEND "${OUTPUT}" "extern const char lua_${name}[];\nconst char lua_${name}[] = {${bytes} 0};\n")
endforeach()
