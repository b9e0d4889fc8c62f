#pragma once

// With many classes, nearly all of a snapshot's class counts are zero. The snapshots of a pyramid
// may therefore hold them *packed*: an entry of -n stands for a run of n zeros. Counts that have no
// negative entry are their own packed form.

#include <algorithm>
#include <shoal/errors.hpp>
#include <shoal/limits.hpp>
#include <shoal/stream_model.hpp>

namespace shoal {

/// Packs the class counts, unless there are too few classes for that to pay.
inline void pack_class_counts(StreamModel& model) {
  constexpr int few_classes = 32;
  if (model.classes <= few_classes) return;
  std::vector<std::int64_t> packed;
  for (const std::int64_t count : model.class_counts) {
    if (count == 0 && !packed.empty() && packed.back() < 0) {
      --packed.back();
    } else {
      packed.push_back(count == 0 ? -1 : count);
    }
  }
  packed.shrink_to_fit();
  model.class_counts = std::move(packed);
}

[[nodiscard]] inline bool has_packed_class_counts(const StreamModel& model) {
  return std::ranges::any_of(model.class_counts, [](std::int64_t entry) { return entry < 0; });
}

/// Throws DataError if there would be more counts than the model has room for.
inline void unpack_class_counts(StreamModel& model) {
  const std::int64_t size = std::ssize(model) * std::clamp(model.classes, 0, max_classes);
  std::vector<std::int64_t> counts;
  counts.reserve(size);
  for (const std::int64_t entry : model.class_counts) {
    if (entry >= 0) {
      counts.push_back(entry);
    } else if (entry >= std::ssize(counts) - size) {
      counts.insert(counts.end(), -entry, 0);
    } else {
      throw DataError("a snapshot has more class counts than classes");
    }
  }
  model.class_counts = std::move(counts);
}

}  // namespace shoal
