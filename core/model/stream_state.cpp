#include <algorithm>
#include <shoal/packed_counts.hpp>
#include <shoal/stream_state.hpp>

namespace shoal {
namespace {

bool all_within(const std::vector<int>& values, int end) {
  return std::ranges::all_of(values, [&](int value) { return value >= -1 && value < end; });
}

bool fits(const Snapshot& snapshot, const StreamModel& model) {
  const StreamModel& clusters = snapshot.clusters;
  if (has_packed_class_counts(clusters)) {
    StreamModel unpacked = clusters;
    unpack_class_counts(unpacked);
    unpacked.validate();
  } else if (clusters.size() > 0) {
    clusters.validate();
  }
  return snapshot.expired.size() == clusters.size() && clusters.classes <= model.classes &&
         (clusters.dims == model.dims || (clusters.dims == 0 && clusters.size() == 0));
}

bool fits(const HistoryState& history, const StreamModel& model, int capacity) {
  const StreamModel& recent = history.recent;
  const auto has_slot = [](const Mark& mark) { return mark.slot >= 0 && mark.slot < Mark::slots; };
  const bool marks_fit = history.marked_counts.empty()
                             ? history.marks.empty() || model.size() == 0
                             : history.marked_counts.size() == model.size() * Mark::slots;
  return marks_fit && std::ranges::all_of(history.marks, has_slot) &&
         std::ssize(history.marks) <= Mark::slots && recent.id == model.id &&
         recent.dims == model.dims && recent.classes == model.classes && recent.shapes_agree() &&
         history.heirs.size() == history.ancestors.size() &&
         std::ssize(history.heirs) <= capacity &&
         all_within(history.heirs, static_cast<int>(model.size())) && fits(history.open, model) &&
         !has_packed_class_counts(history.open.clusters) &&
         std::ranges::all_of(history.snapshots, [&](const auto& snapshot) {
           return snapshot != nullptr && fits(*snapshot, model);
         });
}

bool fits(const WaitingRows& waiting, const StreamModel& model) {
  const std::size_t rows = waiting.labels.size();
  const bool timed = model.counts.rows > 0 ? model.clock.timed : !waiting.times.empty();
  return waiting.values.size() == rows * model.dims && waiting.times.size() == (timed ? rows : 0) &&
         waiting.weights.size() == (model.mean_weight ? rows : 0) &&
         std::ranges::all_of(waiting.labels, [&](int label) { return label < model.classes; });
}

}  // namespace

void StreamState::validate(const StreamOptions& options) const {
  model.validate();
  const auto count = static_cast<int>(model.size());
  const bool merging_fits = std::ssize(merging.partners) == count &&
                            all_within(merging.partners, count) && merging.seen >= 0 &&
                            merging.seen <= count && merging.pooled_variance >= 0;
  if (!merging_fits || !fits(waiting, model) ||
      (options.snapshots && !fits(history, model, options.capacity()))) {
    throw DataError("the parts of the stream's state do not fit each other and the options");
  }
}

}  // namespace shoal
