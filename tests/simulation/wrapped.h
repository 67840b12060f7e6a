// Declares the two functions for a name that CMakeLists.txt gives to the linker's --wrap.
#ifndef ORRERY_TESTS_SIMULATION_WRAPPED_H
#define ORRERY_TESTS_SIMULATION_WRAPPED_H

#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name

#endif
