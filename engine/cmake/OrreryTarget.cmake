# The compiler settings that every Orrery target shares. It lives here so that the engine builds alone.
include_guard(GLOBAL)
include(GNUInstallDirs)

option(ORRERY_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

function(orrery_target target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 17 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  # A fused multiply-add rounds differently, and only some processors have one.
  target_compile_options(${target} PRIVATE -ffp-contract=off
    -Wall -Wextra -Wshadow -Wconversion -Wvla -Wformat=2
    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
    $<$<BOOL:${ORRERY_WERROR}>:-Werror>)
endfunction()
