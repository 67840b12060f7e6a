# liborrery. It needs a C17 compiler and nothing else, and builds alone: cmake -S engine -B build
cmake_minimum_required(VERSION 3.21)
project(orrery_engine VERSION 0.1.0 LANGUAGES C)

include(cmake/OrreryTarget.cmake)
include(CMakePackageConfigHelpers)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(kernel_sets scalar sse2 avx2)
  set(kernel_family ORRERY_X86_KERNELS)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
  set(kernel_sets scalar neon)
  set(kernel_family ORRERY_NEON_KERNELS)
else()
  set(kernel_sets scalar)
endif()

function(engine_objects target)
  add_library(${target} OBJECT ${ARGN})
  orrery_target(${target})
  target_include_directories(${target} PRIVATE . include)
  target_compile_definitions(${target} PRIVATE ${kernel_family} ORRERY_VERSION="${PROJECT_VERSION}")
  # Square roots become one instruction. Kernels see one block of memory as floats and as indices.
  target_compile_options(${target} PRIVATE -fno-math-errno -fno-strict-aliasing)
  # gcc 12's vectoriser drops the rounding from doubles that are narrowed and widened again.
  target_compile_options(${target} PRIVATE $<$<C_COMPILER_ID:GNU>:-fno-tree-vectorize>)
  # Tracking the lifetime of each vector temporary would take much of the tests' time under ASan.
  if(CMAKE_C_FLAGS MATCHES "-fsanitize=address")
    target_compile_options(${target} PRIVATE -fno-sanitize-address-use-after-scope
      $<$<C_COMPILER_ID:GNU>:--param=asan-use-after-return=0>)
  endif()
  set(objects ${objects} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)
endfunction()

set(objects "")
file(GLOB sources CONFIGURE_DEPENDS
  base/*.c math/*.c numerics/*.c geometry/*.c collision/*.c core/*.c core/forces/*.c
  rigid/*.c planar/*.c particles/*.c)
list(FILTER sources EXCLUDE REGEX "/kernels\\.c$")
engine_objects(orrery_objects systems.c ${sources})

foreach(kernel_set IN LISTS kernel_sets)
  string(TOUPPER ${kernel_set} lanes)
  engine_objects(orrery_${kernel_set}_kernels particles/kernels.c rigid/kernels/kernels.c)
  target_compile_definitions(orrery_${kernel_set}_kernels PRIVATE
    LANES_${lanes} KERNEL_SET=${kernel_set}_kernels
    PARTICLE_KERNEL_SET=${kernel_set}_particle_kernels)
endforeach()
if(TARGET orrery_avx2_kernels)
  target_compile_options(orrery_avx2_kernels PRIVATE -mavx2)
endif()

# Our own programs link the engine statically. Only the shared library is installed, because an
# archive would show the engine's private names to the programs that link it.
add_library(orrery STATIC ${objects})
add_library(orrery_shared SHARED ${objects})
add_library(orrery::orrery ALIAS orrery_shared)
set_target_properties(orrery_shared PROPERTIES
  OUTPUT_NAME orrery EXPORT_NAME orrery VERSION ${PROJECT_VERSION} SOVERSION 0)
foreach(library orrery orrery_shared)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE m)
endforeach()

add_executable(orrery_example_bounce examples/bounce.c)
orrery_target(orrery_example_bounce)
target_link_libraries(orrery_example_bounce PRIVATE orrery::orrery)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/orrery)
install(TARGETS orrery_shared EXPORT orrery)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT orrery NAMESPACE orrery:: FILE orrery-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(orrery-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/orrery-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH ORRERY_PC_TO_PREFIX "/${CMAKE_INSTALL_LIBDIR}/pkgconfig" "/")
configure_file(cmake/orrery.pc.in orrery.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/orrery.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
