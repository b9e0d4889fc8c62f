#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <mutex>
#include <shoal/errors.hpp>
#include <shoal/runtime.hpp>
#include <shoal/text.hpp>
#include <shoal/views.hpp>

namespace shoal {
namespace {

#ifdef KOKKOS_ENABLE_OPENMP

/// Returns how many of `wanted` further threads can run at once. OpenMP ends the process if it
/// cannot start one. These are POSIX threads, as a std::thread would reserve a heap of its own.
int startable_threads(int wanted) {
  std::mutex gate;
  const auto wait = [](void* mutex) -> void* {
    const std::scoped_lock lock(*static_cast<std::mutex*>(mutex));
    return nullptr;
  };
  std::vector<pthread_t> threads(wanted);
  int started = 0;
  {
    const std::scoped_lock lock(gate);
    while (started < wanted && ::pthread_create(&threads[started], nullptr, wait, &gate) == 0) {
      ++started;
    }
  }
  for (int i = 0; i < started; ++i) ::pthread_join(threads[i], nullptr);
  return started;
}

/// Kokkos keeps the data of its threads in an array of this size, and does not check it.
constexpr int most_threads = 512;

/// Returns the number of threads that the caller or the environment asks for, if any. Kokkos itself
/// reports a number that it cannot parse.
std::optional<int> asked_threads(const RuntimeOptions& options) {
  std::string source;
  std::optional<std::uint64_t> asked;
  const auto take = [&](const char* name, std::optional<std::uint64_t> count) {
    source = name;
    asked = count;
  };
  if (std::getenv("OMP_NUM_THREADS") != nullptr) take("OMP_NUM_THREADS", omp_get_max_threads());
  if (const char* const text = std::getenv("KOKKOS_NUM_THREADS")) {
    take("KOKKOS_NUM_THREADS", parse_count(text));
  }
  if (options.threads) take("--threads", *options.threads);
  for (const std::string& word : options.kokkos_flags) {
    if (word.starts_with("--kokkos-num-threads=")) {
      take("--kokkos-num-threads", parse_count(word.substr(word.find('=') + 1)));
    }
  }
  if (!asked) return {};
  if (*asked < 1 || *asked > most_threads) {
    throw InvalidArgument(source + " must be from 1 to " + grouped(most_threads));
  }
  return static_cast<int>(*asked);
}

/// Returns the number of threads to start. No result depends on it, so where the system is short of
/// threads, only a number that was asked for is an error.
int thread_count(const RuntimeOptions& options) {
  const std::optional<int> asked = asked_threads(options);
  const int share = options.cores.value_or(omp_get_max_threads());
  const int cores = std::min({share, options.core_quota.value_or(share), most_threads});
  const int fitted = options.step ? options.step->useful_threads(cores) : cores;
  const int wanted = std::min(asked.value_or(fitted), omp_get_thread_limit());
  if (wanted == 1) return 1;
  const int started = startable_threads(wanted);
  if (started == wanted) return wanted;
  // The other half is left to the threads that parse and write.
  if (!asked) return std::max(started / 2, 1);
  throw Error("the system does not allow " + counted(wanted, "thread") +
              "; lower --threads, or raise ulimit -u or -v");
}

/// A forked process lacks the threads that GCC's OpenMP keeps, and would wait for them for ever. So
/// they end before a fork, and start again when they are needed. An OpenMP that another library has
/// loaded may be too old for that.
void end_threads_before_fork() {
  static const auto pause = reinterpret_cast<decltype(&omp_pause_resource_all)>(
      ::dlsym(RTLD_DEFAULT, "omp_pause_resource_all"));
  if (pause != nullptr) ::pthread_atfork([] { pause(omp_pause_soft); }, nullptr, nullptr);
}

#endif

/// Kokkos would abort the process.
void require_device() {
#ifdef KOKKOS_ENABLE_CUDA
  int devices = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&devices); status != cudaSuccess) {
    throw Error(std::string("this Shoal was built for a GPU, but ") + cudaGetErrorString(status));
  }
#endif
}

}  // namespace

double StepSize::seconds() const {
  constexpr double seconds_per_row = 8e-8;
  constexpr double seconds_per_term = 1e-11;
  return static_cast<double>(rows) * (seconds_per_row + seconds_per_term * centres * dims);
}

int StepSize::useful_threads(int cores) const {
  // Threads add little to a shorter kernel, and on a busy machine it waits long for them.
  constexpr double short_kernel = 1.5e-4;
  if (seconds() < kernels * short_kernel) return 1;
  // Each further thread costs this much, so n of them take seconds / n + n * waking.
  const double waking = kernels * 5e-6;
  // A step of a few milliseconds loses more by waiting for a thread that shares its core with a
  // parser than that thread adds.
  constexpr double short_step = 3e-3;
  const int most = seconds() < short_step ? (cores + 1) / 2 : cores;
  return static_cast<int>(std::clamp<double>(std::sqrt(seconds() / waking), 1, most));
}

Runtime::Runtime(const RuntimeOptions& options) {
  require_device();
  std::vector<std::string> words = {"shoal"};
  if (options.is_guest) words.emplace_back("--kokkos-disable-warnings");
  words.insert(words.end(), options.kokkos_flags.begin(), options.kokkos_flags.end());
#ifdef KOKKOS_ENABLE_OPENMP
  const int host_setting = omp_get_max_threads();
  const int threads = thread_count(options);
  // Kokkos counts the cores by starting OpenMP's default number of threads.
  omp_set_num_threads(threads);
  words.push_back("--kokkos-num-threads=" + std::to_string(threads));
#endif
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  auto argc = static_cast<int>(words.size());
  Kokkos::initialize(argc, argv.data());
#ifdef KOKKOS_ENABLE_OPENMP
  if (!options.is_guest) return;
  omp_set_num_threads(host_setting);
  end_threads_before_fork();
#endif
}

Runtime::~Runtime() { Kokkos::finalize(); }

std::string backend_name() { return ExecutionSpace::name(); }

int host_threads() { return Kokkos::DefaultHostExecutionSpace().concurrency(); }

std::string kokkos_description() {
#ifdef SHOAL_ENABLE_KOKKOS_KERNELS
  constexpr const char* kernels = ", with Kokkos Kernels";
#else
  constexpr const char* kernels = ", without Kokkos Kernels";
#endif
  return "Kokkos " + std::to_string(KOKKOS_VERSION_MAJOR) + '.' +
         std::to_string(KOKKOS_VERSION_MINOR) + '.' + std::to_string(KOKKOS_VERSION_PATCH) +
         kernels;
}

}  // namespace shoal
