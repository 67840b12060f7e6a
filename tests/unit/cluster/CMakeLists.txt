# A node's addresses, and the registry on a real Redis.
orrery_test(cluster_address SOURCES address_test.c LIBRARIES orrery_server LABELS unit)
orrery_test(cluster_registry SOURCES registry_test.c LIBRARIES orrery_server orrery_test_redis
  LABELS unit)
