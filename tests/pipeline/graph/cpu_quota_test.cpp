#include "pipeline/graph/cpu_quota.hpp"

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("the CPU quota of cgroup v2 is the least on the way up") {
  const Scratch root;
  CHECK_FALSE(cpu_quota(root.path()));
  write_file(root / "proc/self/cgroup", "0::/pod/job\n");
  write_file(root / "sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  CHECK_FALSE(cpu_quota(root.path()));
  write_file(root / "sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  write_file(root / "sys/fs/cgroup/cpu.max", "800000 100000\n");
  CHECK(cpu_quota(root.path()) == 3);
}

TEST_CASE("the CPU quota of cgroup v1 is found where a container mounts it") {
  const Scratch root;
  write_file(root / "proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f3c\n0::/\n");
  write_file(root / "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write_file(root / "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  CHECK_FALSE(cpu_quota(root.path()));
  write_file(root / "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  CHECK(cpu_quota(root.path()) == 1);
}

}  // namespace ada::test
