# Names everything that is missing at once, with its package, before any part fails on one thing.

function(orrery_check_dependencies)
  set(groups build)
  if(BUILD_TESTING)
    set(groups "build|tests")
  endif()
  find_package(PkgConfig QUIET)
  file(STRINGS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/dependencies.txt" rows REGEX "^(${groups}) ")

  set(names "")
  set(packages "")
  foreach(row IN LISTS rows)
    separate_arguments(row UNIX_COMMAND "${row}")
    list(POP_FRONT row group kind name package)
    unset(found)
    if(kind STREQUAL "program")
      find_program(found ${name} NO_CACHE)
    elseif(kind STREQUAL "header")
      find_file(found ${name} NO_CACHE)
    elseif(PKG_CONFIG_FOUND)
      pkg_check_modules(PROBE_${name} QUIET ${name})
      set(found ${PROBE_${name}_FOUND})
    endif()
    if(NOT found)
      string(APPEND names " ${name}")
      string(APPEND packages " ${package}")
    endif()
  endforeach()

  if(names)
    message(FATAL_ERROR "Not found:${names}. On Debian or Ubuntu:\n"
      " sudo apt-get install${packages}\n"
      "Only the tests need cmocka (-DBUILD_TESTING=OFF), and the engine alone needs none of these "
      "(cmake -S engine).")
  endif()
endfunction()
