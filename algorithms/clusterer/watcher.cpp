#include "watcher.hpp"

#include <numeric>

#include "results.hpp"
#include "track/lasting_ids.hpp"

namespace shoal::detail {
namespace {

/// The first reference is made of this many rows.
constexpr std::int64_t first_reference_rows = 100;
constexpr std::int64_t least_rows_between = 32;
/// However old the stream is, the reference and its clusters are renewed after this many rows.
constexpr std::int64_t most_rows_between = 1 << 21;
/// Once the rows have changed, the clusters are found again after at most this many.
constexpr std::int64_t most_rows_after_change = 1 << 16;

}  // namespace

Watcher::Watcher(const ExecutionSpace& exec, HostCommunicator ranks,
                 const StreamClustererOptions& options)
    : exec_(exec),
      ranks_(std::move(ranks)),
      peaks_(options.live_peaks),
      alarm_rate_(options.alarm_rate),
      threshold_(options.alarm_rate) {}

void Watcher::expire() {
  has_expired_ = true;
  next_check_ = rows_;
}

std::int64_t Watcher::prepare(const ScaledStream& stream, ClusterMemory& memory) {
  if (rows_ < next_check_) return next_check_ - rows_;
  if (stream.rows() < first_reference_rows) return first_reference_rows - stream.rows();
  const bool is_surprised = check();
  if (const std::int64_t events = memory.history.event_count;
      std::exchange(events_, events) != events)
    has_expired_ = true;
  was_surprised_ = was_surprised_ || is_surprised;
  // Finding the clusters costs much more than the scores do, so in between each micro-cluster
  // joins the cluster of the nearest one of the last reference.
  const std::int64_t patience = was_surprised_ ? std::min(span_ / 2, most_rows_after_change)
                                               : std::min(span_, most_rows_between);
  const bool regroups =
      !search_ || std::exchange(has_expired_, false) || rows_ - regrouped_ >= patience;
  if (regroups || is_surprised) renew(stream, memory, regroups);
  constexpr std::int64_t checks_in_a_span = 64;
  const std::int64_t most = std::max(stream.buffer(), StreamOptions{}.buffer);
  next_check_ = rows_ + std::clamp(span_ / checks_in_a_span, least_rows_between, most);
  return next_check_ - rows_;
}

bool Watcher::check() {
  constexpr double least_rise = 1.15;
  constexpr double standard_errors = 4;
  constexpr double highest_ordinary_mean = 2;
  const auto [rows, sum, squares] = std::exchange(scores_, {});
  if (rows == 0) return false;
  const double many_alarms = std::max(std::max(4 * alarm_rate_, 0.02) * rows, 8.0);
  if (static_cast<double>(std::exchange(alarms_, 0)) > many_alarms) return true;
  const double mean = sum / rows;
  // A reference may be made before it has seen enough of what is new, so its first rows are no
  // measure if they score high.
  first_mean_ = first_mean_.value_or(std::min(mean, highest_ordinary_mean));
  const double error = std::sqrt(2 * std::max(squares / rows - mean * mean, 0.0) / rows);
  return mean > least_rise * *first_mean_ + standard_errors * error;
}

void Watcher::renew(const ScaledStream& stream, ClusterMemory& memory, bool regroups) {
  StreamResult now = stream.present_model();
  const StreamModel& micro = now.micro;
  if (micro.size() == 0) return;
  if (regroups) {
    now.macro = group_micro_clusters(exec_, micro, peaks_).clusters;
    name_clusters(exec_, memory, now);
    memory.remember(now);
    ids_ = now.macro.cluster;
    for (int& id : ids_) id = now.id_of(id);
    regrouped_ = rows_;
    was_surprised_ = false;
  } else {
    std::vector<double> centroids;
    for (std::size_t i = 0; i < micro.size(); ++i) {
      std::ranges::copy(
          now.scaling.to_input(std::span(micro.centroid).subspan(i * micro.dims, micro.dims)),
          std::back_inserter(centroids));
    }
    const std::vector<int> earlier = std::exchange(ids_, {});
    for (const int nearest : (*search_)({centroids, now.scaling.columns()}).nearest) {
      ids_.push_back(earlier[std::max(nearest, 0)]);
    }
  }
  const Surroundings around = surroundings_of(exec_, micro);
  // A stream that has run unwatched, or is resumed, has no scores yet to set the threshold by.
  if (!search_ && stream.rows() > 10 * first_reference_rows) threshold_.start_from(micro, around);
  search_ = std::make_unique<MicroClusterSearch>(exec_, micro, now.scaling, &around);
  first_mean_.reset();
  const double weight = std::accumulate(micro.weight.begin(), micro.weight.end(), 0.0);
  span_ = std::max<std::int64_t>(std::llround(weight / micro.mean_weight.value_or(1)),
                                 first_reference_rows);
}

Labels Watcher::label(const RawRows& rows) {
  Labels labels{.cluster = std::vector<int>(rows.size(), -1),
                .score = std::vector<double>(rows.size(), NAN)};
  if (search_) {
    const MicroClusterSearch::Found found = (*search_)(rows);
    std::ranges::copy(found.score, labels.score.begin());
    std::ranges::transform(found.nearest, labels.cluster.begin(),
                           [&](int i) { return i < 0 ? -1 : ids_[i]; });
  }
  if (!ranks_.alone())
    labels = {.cluster = ranks_.joined(labels.cluster), .score = ranks_.joined(labels.score)};
  labels.outlier.resize(labels.score.size());
  constexpr double greatest_counted = 4;
  auto& [count, sum, squares] = scores_;
  for (std::size_t i = 0; i < labels.score.size(); ++i) {
    if (labels.cluster[i] < 0) continue;
    alarms_ += labels.outlier[i] = threshold_.is_alarm(labels.score[i]) ? 1 : 0;
    threshold_.observe(labels.score[i]);
    const double score = std::min(labels.score[i], greatest_counted);
    sum += score;
    squares += score * score;
    ++count;
  }
  // A row that cannot be used does not count, since one in a file would never have come here.
  rows_ += std::ssize(labels.cluster) - (search_ ? std::ranges::count(labels.cluster, -1) : 0);
  return labels;
}

}  // namespace shoal::detail
