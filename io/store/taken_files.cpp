#include "taken_files.hpp"

#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

namespace shoal::io {
namespace {

constexpr std::int64_t end_bytes = 1 << 16;

/// Returns the checksum of up to end_bytes bytes just before offset `end`.
std::int64_t crc_before(const std::string& path, std::int64_t end) {
  std::string bytes(std::min(end, end_bytes), '\0');
  std::ifstream(path, std::ios::binary)
      .seekg(end - std::ssize(bytes))
      .read(bytes.data(), std::ssize(bytes));
  return static_cast<std::int64_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

/// Describes an input file as it is now, to compare it with the files that earlier runs read.
class Present {
 public:
  Present(const InputFile& input, const std::string& folder)
      : path_(input.path),
        entry{std::filesystem::proximate(input.path, folder), input.object, input.bytes,
              head_crc(input.bytes), crc_before(input.path, input.bytes)} {}

  [[nodiscard]] bool has_path_of(const TakenFile& file) const { return file.path == entry.path; }

  [[nodiscard]] bool starts_with(const TakenFile& file) {
    return file.bytes <= entry.bytes && head_crc(file.bytes) == file.head_crc &&
           crc_before(path_, file.bytes) == file.tail_crc;
  }

 private:
  /// Returns the checksum of the file's start. It is cached, because each of thousands of new files
  /// may be compared with thousands of old ones.
  std::int64_t head_crc(std::int64_t bytes) {
    const auto [known, is_new] = heads_.try_emplace(std::min(bytes, end_bytes));
    if (is_new) known->second = crc_before(path_, known->first);
    return known->second;
  }

  std::string path_;
  std::map<std::int64_t, std::int64_t> heads_;

 public:
  TakenFile entry;
};

}  // namespace

std::vector<int> enter_files(const std::vector<InputFile>& inputs, const std::string& folder,
                             std::vector<TakenFile>& taken, const HostCommunicator& ranks) {
  std::erase_if(taken, [](const TakenFile& file) { return file.rows == 0; });
  std::map<std::size_t, Present> unplaced;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].repeatable) unplaced.try_emplace(i, inputs[i], folder);
  }

  std::vector<int> positions(inputs.size(), -1);
  std::vector<char> claimed(taken.size());
  const auto place_own = [&](auto matches) {
    for (auto& [input, present] : unplaced) {
      for (int k = 0; k < std::ssize(taken) && positions[input] < 0; ++k) {
        if (claimed[k] != 0 || taken[k].object != present.entry.object) continue;
        if (!matches(present, taken[k])) continue;
        present.entry.rows = taken[k].rows;
        present.entry.digest = taken[k].digest;
        taken[k] = present.entry;
        claimed[k] = 1;
        positions[input] = k;
      }
    }
  };
  const auto place = [&](auto matches) {
    for (int rank = 0; rank < ranks.size(); ++rank) {
      if (rank == ranks.rank()) place_own(matches);
      ranks.broadcast(std::span(claimed), rank);
    }
  };
  // Matches by content come before matches by path alone. A rotated log is therefore recognised
  // under its new name, and the file that took its old name counts as new.
  place([](Present& now, const TakenFile& file) {
    return now.has_path_of(file) && now.starts_with(file);
  });
  place([](Present& now, const TakenFile& file) { return now.starts_with(file); });
  place([](Present& now, const TakenFile& file) { return now.has_path_of(file); });
  for (const auto& [input, present] : unplaced) {
    if (positions[input] >= 0) continue;
    positions[input] = static_cast<int>(taken.size());
    taken.push_back(present.entry);
  }
  return positions;
}

}  // namespace shoal::io
