# Writes the files of FOLDER, if one is given, to OUTPUT as the table of server/net/http/page_files.h.
# NAME.gz is the compressed form of NAME.
set(type.css "text/css; charset=utf-8")
set(type.html "text/html; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.png "image/png")
set(type.svg "image/svg+xml")
set(type.txt "text/plain; charset=utf-8")

# Compilers read a string many times faster than a list of numbers.
function(append_array name path)
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
  file(APPEND "${OUTPUT}" "static const unsigned char ${name}[] = \"${bytes}\";\n")
endfunction()

file(WRITE "${OUTPUT}" "// Made by embed_page.cmake.\n#include \"net/http/page_files.h\"\n\n")
if(FOLDER)
  file(GLOB files RELATIVE "${FOLDER}" "${FOLDER}/*")
  list(FILTER files EXCLUDE REGEX "\\.gz$")
endif()
foreach(file IN LISTS files)
  cmake_path(GET file EXTENSION LAST_ONLY extension)
  if(NOT DEFINED type${extension})
    message(FATAL_ERROR "${file}: add its media type to ${CMAKE_CURRENT_LIST_FILE}")
  endif()
  string(MAKE_C_IDENTIFIER "${file}" name)
  append_array(${name} "${FOLDER}/${file}")
  append_array(${name}_gz "${FOLDER}/${file}.gz")
  string(APPEND rows "    {.path = \"/${file}\", .type = \"${type${extension}}\",
     .bytes = ${name}, .size = sizeof ${name} - 1,
     .gzip_bytes = ${name}_gz, .gzip_size = sizeof ${name}_gz - 1},\n")
endforeach()
file(APPEND "${OUTPUT}" "\nconst page_file page_files[] = {\n${rows}    {.path = NULL},\n};\n")
