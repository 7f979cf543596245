#include "pipeline/graph/quotas.hpp"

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

TEST_CASE("the memory quota is the least on the way up, in cgroup v2 and v1") {
  const Scratch root;
  write_file(root / "proc/self/cgroup", "0::/pod/job\n");
  write_file(root / "sys/fs/cgroup/pod/job/memory.max", "max\n");
  CHECK_FALSE(memory_quota(root.path()));
  write_file(root / "sys/fs/cgroup/pod/memory.max", "8589934592\n");
  CHECK(memory_quota(root.path()) == 8192 * mebibyte);
  write_file(root / "sys/fs/cgroup/pod/job/memory.high", "1048576\n");
  CHECK(memory_quota(root.path()) == mebibyte);

  write_file(root / "proc/self/cgroup", "4:cpu:/a\n3:memory:/docker/1f3c\n");
  write_file(root / "sys/fs/cgroup/memory/docker/memory.limit_in_bytes", "9223372036854771712\n");
  write_file(root / "sys/fs/cgroup/memory/memory.limit_in_bytes", "2097152\n");
  CHECK(memory_quota(root.path()) == 2 * mebibyte);
}

}  // namespace ada::test
