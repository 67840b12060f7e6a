# The store, on real SQLite and real files.
orrery_test(store SOURCES main.c damage_test.c failure_test.c fixture.c retention_test.c tape_test.c
  transfer_test.c LIBRARIES orrery_server PkgConfig::SQLITE PkgConfig::LIBCRYPTO LABELS unit threads)
target_compile_definitions(test_store PRIVATE _GNU_SOURCE)
