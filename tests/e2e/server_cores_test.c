// The default number of workers, on a made-up tree of control groups.
#include <sys/stat.h>

#include "cores.h"
#include "data_folder.h"
#include "support/test.h"

static void the_tightest_quota_of_a_group_and_its_parents_counts(void **state)
{
    (void)state;
    assert_int_equal(cores_within_quota(8, "."), 8);
    static const char *const folders[] = {"proc",
                                          "proc/self",
                                          "sys",
                                          "sys/fs",
                                          "sys/fs/cgroup",
                                          "sys/fs/cgroup/pod",
                                          "sys/fs/cgroup/pod/app"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        assert_int_equal(mkdir(folders[i], S_IRWXU), 0);
    folder_write("proc/self/cgroup", "1:name=systemd:/other\n0::/pod/app\n");
    folder_write("sys/fs/cgroup/pod/app/cpu.max", "max 100000\n");
    assert_int_equal(cores_within_quota(8, "."), 8);
    folder_write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
    assert_int_equal(cores_within_quota(8, "."), 3);
    assert_int_equal(cores_within_quota(2, "."), 2);

    // A container sees its own group as the root.
    folder_write("proc/self/cgroup", "0::/\n");
    folder_write("sys/fs/cgroup/cpu.max", "10000 100000\n");
    assert_int_equal(cores_within_quota(8, "."), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        folder_test(the_tightest_quota_of_a_group_and_its_parents_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
