// Tests the CPU quota on copies of the files that Linux shows in /proc and /sys.

#include <shoal/io/cores.hpp>

#include "support.hpp"

namespace shoal::io::test {
namespace {

class Quota : public Files {
 public:
  void show(const std::string& name, std::string_view text) const {
    std::filesystem::create_directories((folder / name).parent_path());
    write(name, text);
  }
};

TEST_F(Quota, IsTheLeastOfAGroupAndThoseAbove) {
  EXPECT_EQ(core_quota(folder), std::nullopt);
  show("proc/self/cgroup", "0::/pods/a:b\n");
  show("sys/fs/cgroup/pods/a:b/cpu.max", "max 100000\n");
  EXPECT_EQ(core_quota(folder), std::nullopt);
  show("sys/fs/cgroup/pods/cpu.max", "250000 100000\n");
  EXPECT_EQ(core_quota(folder), 3);
  show("sys/fs/cgroup/pods/a:b/cpu.max", "800000 100000\n");
  EXPECT_EQ(core_quota(folder), 3);
  show("sys/fs/cgroup/pods/a:b/cpu.max", "5000 100000\n");
  EXPECT_EQ(core_quota(folder), 1);
}

TEST_F(Quota, OfVersion1IsFoundFromInsideAContainer) {
  show("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n0::/\n");
  show("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "50000\n");
  show("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "50000\n");
  show("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  show("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
  EXPECT_EQ(core_quota(folder), std::nullopt);
  show("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
  EXPECT_EQ(core_quota(folder), 4);
}

}  // namespace
}  // namespace shoal::io::test
