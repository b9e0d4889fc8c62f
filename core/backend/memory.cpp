#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <shoal/detail/memory.hpp>
#include <shoal/errors.hpp>
#include <shoal/text.hpp>

namespace shoal::detail {
namespace {

std::string in_units(double bytes) {
  return bytes < 1e9 ? fixed(bytes / 1e6, 0) + " MB" : fixed(bytes / 1e9, 1) + " GB";
}

}  // namespace

void fail_to_allocate(double bytes) {
  throw Error(std::string("out of memory") + (device_is_host ? "" : " on the GPU") +
              ": there is no room for another " + in_units(std::max(bytes, 1e6)));
}

void require_memory(double bytes, const std::string& what, const std::string& advice) {
  if (!device_is_host) return;
  double most =
      static_cast<double>(::sysconf(_SC_PHYS_PAGES)) * static_cast<double>(::sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; ::getrlimit(resource, &limit) == 0) {
      most = std::min(most, static_cast<double>(limit.rlim_cur));
    }
  }
  if (bytes <= most) return;
  throw Error("out of memory: " + what + " need " + in_units(bytes) + ", and the limit is " +
              in_units(most) + "; " + advice);
}

}  // namespace shoal::detail
