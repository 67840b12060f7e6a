# Node and the npm packages that the TypeScript clients are bundled from. All is done in a copy of
# their sources in the build tree, so that the checkout is only read.

set(ORRERY_NODE_CLIENTS AUTO CACHE STRING "Build the clients that need Node: ON, OFF, or AUTO")
set(ORRERY_NODE_ROOT "${PROJECT_BINARY_DIR}/node" CACHE PATH
  "Holds the npm packages; builds that do not run at the same time can share it")
set(ORRERY_NPM_DIR "${ORRERY_NODE_ROOT}/clients")
set(ORRERY_OLDEST_NODE 18.18)

# Sets `problem` to what stands in the way, or to nothing.
function(orrery_install_npm_packages problem)
  set(${problem} "" PARENT_SCOPE)
  find_program(ORRERY_NODE node)
  find_program(ORRERY_NPM npm)
  if(NOT ORRERY_NODE OR NOT ORRERY_NPM)
    set(${problem} "it needs Node.js and npm (on Debian: apt-get install nodejs npm)" PARENT_SCOPE)
    return()
  endif()
  execute_process(COMMAND "${ORRERY_NODE}" -p process.versions.node
    OUTPUT_VARIABLE version OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT version VERSION_GREATER_EQUAL ORRERY_OLDEST_NODE)
    set(${problem} "it needs Node.js ${ORRERY_OLDEST_NODE}, and this is ${version}" PARENT_SCOPE)
    return()
  endif()

  set(workspace "${PROJECT_SOURCE_DIR}/clients")
  file(GLOB manifests RELATIVE "${workspace}" "${workspace}/*/package.json"
    "${workspace}/web/*/package.json")
  foreach(file .npmrc package.json package-lock.json ${manifests})
    configure_file("${workspace}/${file}" "${ORRERY_NPM_DIR}/${file}" COPYONLY)
  endforeach()
  file(SHA256 "${workspace}/package-lock.json" lock)
  set(stamp "${ORRERY_NPM_DIR}/node_modules/.installed-${lock}")
  if(EXISTS "${stamp}-with-dev" OR (EXISTS "${stamp}" AND NOT BUILD_TESTING))
    return()
  endif()
  set(selection --omit=dev)
  if(BUILD_TESTING)
    set(selection --include=dev)
    string(APPEND stamp -with-dev)
  endif()
  message(NOTICE "Installing npm packages into ${ORRERY_NPM_DIR}")
  execute_process(
    COMMAND "${ORRERY_NPM}" ci ${selection} --prefer-offline --no-audit --no-fund --fetch-retries=1
    WORKING_DIRECTORY "${ORRERY_NPM_DIR}" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE errors)
  if(failed)
    set(${problem} "`npm ci` failed:\n${errors}" PARENT_SCOPE)
  else()
    file(TOUCH "${stamp}")
  endif()
endfunction()

# Sets `result` to whether the clients that need Node can be built, and says so if not.
function(orrery_find_node_packages result)
  set(problem "ORRERY_NODE_CLIENTS is off")
  if(ORRERY_NODE_CLIENTS)
    orrery_install_npm_packages(problem)
  endif()
  if(NOT problem)
    set(${result} TRUE PARENT_SCOPE)
    return()
  endif()
  set(${result} FALSE PARENT_SCOPE)
  if(ORRERY_NODE_CLIENTS AND NOT ORRERY_NODE_CLIENTS STREQUAL "AUTO")
    message(FATAL_ERROR "The viewer and orrery-gltf cannot be built: ${problem}")
  endif()
  message(NOTICE "Leaving out the viewer and orrery-gltf: ${problem}")
endfunction()

# orrery_node_sources(TARGET PATTERN...): keeps the copy of those files of the checkout up to date.
# The target's property STAMP is a file that changes when one of them does.
function(orrery_node_sources target)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${ARGN})
  list(FILTER files EXCLUDE REGEX "/(node_modules|generated|dist)/|/\\.|~$")
  set(list "${CMAKE_CURRENT_BINARY_DIR}/${target}.txt")
  file(GENERATE OUTPUT "${list}" CONTENT "${files}")
  list(TRANSFORM files PREPEND "${PROJECT_SOURCE_DIR}/")

  set(stamp "${ORRERY_NODE_ROOT}/${target}.txt")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/copy_sources.cmake")
  add_custom_command(OUTPUT "${stamp}"
    COMMAND "${CMAKE_COMMAND}" "-DFROM=${PROJECT_SOURCE_DIR}" "-DTO=${ORRERY_NODE_ROOT}"
      "-DLIST=${list}" "-DLAST_LIST=${stamp}" -P "${script}"
    DEPENDS ${files} "${list}" "${script}"
    COMMENT "Copying ${target}" VERBATIM)
  add_custom_target(${target} ALL DEPENDS "${stamp}")
  set_target_properties(${target} PROPERTIES STAMP "${stamp}")
endfunction()
