// Measures how fast a table is read, and compares that with a plain read of the file's bytes.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <limits>
#include <shoal/io/table_reader.hpp>

namespace {

struct Seconds {
  double wall = std::numeric_limits<double>::infinity();
  double cpu = std::numeric_limits<double>::infinity();  ///< summed over all threads
};

template <class Work>
Seconds best_of_seven(Work work) {
  Seconds best;
  for (int run = 0; run < 7; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t cpu_start = std::clock();
    work();
    const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
    best.wall = std::min(best.wall, wall.count());
    best.cpu = std::min(best.cpu, static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC);
  }
  return best;
}

void measure(const std::string& path, shoal::io::ReadOptions options) {
  const double megabytes = 1e-6 * static_cast<double>(std::filesystem::file_size(path));
  const auto report = [&](const std::string& what, Seconds seconds) {
    std::printf("%-12s %9.2f ms %8.0f MB/s %8.0f MB a CPU second\n", what.c_str(),
                1e3 * seconds.wall, megabytes / seconds.wall, megabytes / seconds.cpu);
  };
  report("bytes alone", best_of_seven([&] {
           std::ifstream file(path, std::ios::binary);
           std::string block(options.block_bytes, '\0');
           while (file) file.read(block.data(), std::ssize(block));
         }));
  for (const int threads : {1, 0}) {
    options.threads = threads;
    report(threads == 1 ? "one thread" : "all cores", best_of_seven([&] {
             shoal::io::TableReader reader({path}, options);
             shoal::io::Chunk chunk;
             while (reader.next(chunk)) continue;
           }));
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2 || argc > 4) {
    std::fputs("usage: read_speed FILE [COLUMNS [LABEL]]\n", stderr);
    return 2;
  }
  shoal::io::ReadOptions options;
  if (argc > 2) options.columns = argv[2];
  if (argc > 3) options.label = argv[3];
  try {
    measure(argv[1], options);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "read_speed: %s\n", error.what());
    return 1;
  }
}
