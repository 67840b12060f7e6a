# Tokens, for the server and the command line. The client library only carries them, and so needs
# no libjwt.
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBJWT REQUIRED IMPORTED_TARGET GLOBAL libjwt)

add_library(orrery_token STATIC secret.c token.c)
orrery_target(orrery_token)
target_link_libraries(orrery_token PUBLIC orrery_proto PRIVATE PkgConfig::LIBJWT PkgConfig::JANSSON)
