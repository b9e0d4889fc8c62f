#include <algorithm>
#include <future>
#include <limits>
#include <map>
#include <mutex>
#include <shoal/detail/threads.hpp>
#include <shoal/errors.hpp>

namespace shoal::detail {

#if defined(KOKKOS_ENABLE_OPENMP) && !defined(KOKKOS_ENABLE_CUDA)
namespace {

/// Holds the instances that no ThreadGrant is using. Kokkos runs one kernel at a time on each, so
/// every caller borrows its own. They last until Kokkos ends, because none may be destroyed within
/// a parallel region.
class SpareInstances {
 public:
  static SpareInstances& all() {
    static auto* const spares = new SpareInstances;  // Kokkos may end after static objects do.
    return *spares;
  }

  ExecutionSpace borrow(int threads) {
    const std::scoped_lock lock(mutex_);
    if (const auto spare = by_threads_.extract(threads)) return spare.mapped();
    // Kokkos makes no instance within a parallel region, and a new thread is outside all of them.
    const auto launch = omp_get_level() == 0 ? std::launch::deferred : std::launch::async;
    return std::async(launch, [threads] { return ExecutionSpace(threads); }).get();
  }

  void give_back(const ExecutionSpace& instance) {
    const std::scoped_lock lock(mutex_);
    by_threads_.emplace(instance.concurrency(), instance);
  }

 private:
  SpareInstances() {
    Kokkos::push_finalize_hook([this] { by_threads_.clear(); });
  }

  std::mutex mutex_;
  std::multimap<int, ExecutionSpace> by_threads_;
};

/// Returns the most threads that a parallel region is sure to get here, once their number is not
/// dynamic.
int certain_threads() {
  if (omp_get_active_level() >= omp_get_max_active_levels()) return 1;
  const int limit = omp_get_thread_limit();
  // The other threads of the caller's region draw on the same limit.
  return omp_in_parallel() != 0 && limit < std::numeric_limits<int>::max() ? 1 : limit;
}

}  // namespace

ThreadGrant::ThreadGrant(const ExecutionSpace& exec) : exec_(exec) {
  const int level = omp_get_level();
  if (level > 1) {
    throw InvalidArgument("Kokkos cannot run kernels within nested OpenMP parallel regions");
  }
  if (const int threads = certain_threads(); threads < exec.concurrency()) {
    smaller_ = SpareInstances::all().borrow(threads);
  }
  was_dynamic_ = omp_get_dynamic() != 0;
  if (was_dynamic_) omp_set_dynamic(0);
  // Within a region, Kokkos 5 aborts unless nesting is allowed, even for a kernel of one thread.
  if (level == 1 && omp_get_max_active_levels() < 2) {
    active_levels_ = omp_get_max_active_levels();
    omp_set_max_active_levels(2);
  }
}

ThreadGrant::~ThreadGrant() {
  if (active_levels_) omp_set_max_active_levels(*active_levels_);
  if (was_dynamic_) omp_set_dynamic(1);
  if (smaller_) SpareInstances::all().give_back(*smaller_);
}

ExecutionSpace for_light_work(const ExecutionSpace& /*exec*/) {
  ExecutionSpace alone = SpareInstances::all().borrow(1);
  SpareInstances::all().give_back(alone);
  return alone;
}

#else

ThreadGrant::ThreadGrant(const ExecutionSpace& exec) : exec_(exec) {}

ThreadGrant::~ThreadGrant() = default;

ExecutionSpace for_light_work(const ExecutionSpace& exec) { return exec; }

#endif

}  // namespace shoal::detail
