# Node and the npm packages that the TypeScript clients are bundled from. The packages go in the
# build tree, so that the checkout is only read.

set(ORRERY_NODE_CLIENTS AUTO CACHE STRING "Build the clients that need Node: ON, OFF, or AUTO")
set(ORRERY_NPM_DIR "${PROJECT_BINARY_DIR}/npm")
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
  if(EXISTS "${stamp}")
    return()
  endif()
  message(STATUS "Installing npm packages into ${ORRERY_NPM_DIR}")
  execute_process(
    COMMAND "${ORRERY_NPM}" ci --omit=dev --prefer-offline --no-audit --no-fund --fetch-retries=1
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
    message(FATAL_ERROR "orrery-gltf cannot be built: ${problem}")
  endif()
  message(NOTICE "Leaving out orrery-gltf: ${problem}")
endfunction()

# orrery_node_program(TARGET ENTRY OUTPUT): bundles ENTRY, with all that it imports from its own
# folder and from npm, into one script that needs only Node.
function(orrery_node_program target entry output)
  cmake_path(GET entry PARENT_PATH folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.ts")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E env "NODE_PATH=${ORRERY_NPM_DIR}/node_modules"
      "${ORRERY_NODE}" "${ORRERY_NPM_DIR}/node_modules/esbuild/bin/esbuild" "${entry}"
      --bundle --platform=node --target=node${ORRERY_OLDEST_NODE} --minify-whitespace
      --line-limit=200 --log-level=warning "--define:ORRERY_VERSION=\"${PROJECT_VERSION}\""
      "--outfile=${output}"
    DEPENDS ${sources} "${ORRERY_NPM_DIR}/package-lock.json"
    COMMENT "Bundling ${target}" VERBATIM)
  add_custom_target(${target} ALL DEPENDS "${output}")
  set_target_properties(${target} PROPERTIES SCRIPT "${output}")
endfunction()
