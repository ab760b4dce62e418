#include <longstride/core/host_memory.hpp>

#include "support/testing.hpp"

namespace longstride::tests {
namespace {

TEST(CoreMemory, TheTightestControlGroupCounts) {
  const TemporaryFolder root;
  root.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
  EXPECT_EQ(detail::available_host_memory(root.path), 8000 * 1024);

  root.write("proc/self/cgroup", "0::/slurm/job\n");
  root.write("sys/fs/cgroup/slurm/job/memory.max", "max\n");
  root.write("sys/fs/cgroup/slurm/job/memory.current", "100\n");
  root.write("sys/fs/cgroup/slurm/memory.max", "5000\n");
  root.write("sys/fs/cgroup/slurm/memory.current", "1000\n");
  EXPECT_EQ(detail::available_host_memory(root.path), 4000);
}

TEST(CoreMemory, OlderControlGroupsCountToo) {
  const TemporaryFolder root;
  root.write("proc/meminfo", "MemAvailable: 8000 kB\n");
  root.write("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n");
  root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "3000\n");
  root.write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "500\n");
  EXPECT_EQ(detail::available_host_memory(root.path), 2500);

  root.write("proc/self/cgroup", "4:cpu,memory:/job\n");
  EXPECT_EQ(detail::available_host_memory(root.path), 2500);
  root.write("sys/fs/cgroup/cpu,memory/job/memory.limit_in_bytes", "2000\n");
  EXPECT_EQ(detail::available_host_memory(root.path), 2000);
}

TEST(CoreMemory, TheVariableOverridesTheMeasurement) {
  const auto with = [](const char* value) {
    const ScopedVariable limit("LONGSTRIDE_MAX_MEMORY", value);
    return detail::memory_override_or(7);
  };
  EXPECT_EQ(with("123"), 123);
  EXPECT_EQ(with("2G"), Index{2} << 30);
  EXPECT_THAT(message_of<Error>([&] { with("plenty"); }), HasSubstr("LONGSTRIDE_MAX_MEMORY"));
}

}  // namespace
}  // namespace longstride::tests
