# The store, on real SQLite, real files and a real Redis.
orrery_test(store SOURCES main.c damage_test.c failure_test.c fixture.c redis_test.c
  retention_test.c tape_test.c transfer_test.c
  LIBRARIES orrery_server orrery_test_redis PkgConfig::SQLITE PkgConfig::LIBCRYPTO LABELS unit threads)
target_compile_definitions(test_store PRIVATE _GNU_SOURCE)
