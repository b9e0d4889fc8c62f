#include "history.hpp"

#include <algorithm>

#include "snapshot_sum.hpp"

namespace shoal::detail {
namespace {

void clear_recent(const ExecutionSpace& exec, const ClusterStorage& storage, int* heirs) {
  const Clusters clusters = storage.view();
  for_each_worker(
      "shoal::stream::clear_recent", exec, storage.count(),
      KOKKOS_LAMBDA(const Worker& worker, int i) {
        const bool has_rows = clusters.header[i + clusters.recent].arrivals.count > 0;
        if (has_rows) clusters.clear_recent(worker, i);
        if (worker.leads()) heirs[i] = clusters.header[i].arrivals.count > 0 ? i : -1;
      });
}

/// Makes a snapshot of the start's rows [first, last), each of which enters as a cluster of one.
Snapshot snapshot_of(const StartRows& rows, std::int64_t first, std::int64_t last,
                     const std::vector<ClusterHeader>& headers, int classes) {
  const std::vector<double> no_spread(rows.dims);
  // The slice of this array that starts at classes - label is the class counts of one row.
  std::vector<std::int64_t> one_hot(2 * std::size_t(classes) + 1);
  one_hot[classes] = 1;
  std::vector<SnapshotPart> parts;
  for (std::int64_t i = first; i < last; ++i) {
    if (rows.cluster[i] < 0) continue;
    const int label = rows.labels.empty() || rows.labels[i] < 0 ? classes : rows.labels[i];
    const ClusterHeader& header = headers[rows.cluster[i]];
    parts.push_back(
        {{header.id,
          header.created,
          {1, rows.times[i], 0, rows.times[i], rows.weights.empty() ? 1 : rows.weights[i]},
          &rows.values[i * rows.dims],
          no_spread.data(),
          &one_hot[classes - label],
          classes},
         false});
  }
  Snapshot snapshot{.first_row = first};
  sum_parts(parts, rows.dims, classes, 0, snapshot);
  return snapshot;
}

}  // namespace

History::History(const ExecutionSpace& exec, const StreamOptions& options, int capacity)
    : exec_(exec),
      options_(options),
      ticks_(options.snapshots.value(), 0, {}),
      pyramid_(options, {}),
      marks_(options.buffer, {}),
      heirs_(allocate<Vector<int>>(exec, "shoal::stream::heirs", capacity)) {}

void History::begin(const ClusterStorage& storage, const StreamModel& model) {
  const StreamCounts& counts = model.counts;
  const double now = model.clock.now(counts.rows);
  ticks_ = Ticks::start(*options_.snapshots, model.clock.origin(), now, now, counts.rows);
  // This snapshot ends at the first tick of an infinite interval, so the pyramid never drops it.
  pyramid_.add({.end = {counts.rows, now, now, now, infinity<double>, 1, 1},
                .clusters = {.dims = model.dims},
                .missing_points = counts.rows - counts.rejected});
  open_ = {.first_row = counts.rows, .first_new_id = counts.next_id};
  restart(storage, storage.headers());
}

void History::begin(const ClusterStorage& storage, const StartRows& rows, double origin,
                    std::int64_t next_id) {
  double now = rows.times.front();
  ticks_ = Ticks::start(*options_.snapshots, origin, now, std::ranges::max(rows.times),
                        std::ssize(rows.times));
  std::vector<Cut> cuts;
  for (std::int64_t i = 1; i < std::ssize(rows.times); ++i) {
    if (ticks_.is_due(rows.times[i])) cuts.push_back(ticks_.cut(i, now, rows.times[i]));
    now = std::max(now, rows.times[i]);
  }

  const std::vector<ClusterHeader> headers = storage.headers();
  std::int64_t first = 0;
  const auto up_to = [&](std::int64_t last) {
    Snapshot snapshot = snapshot_of(rows, first, last, headers, storage.classes());
    snapshot.first_new_id = first == 0 ? 0 : next_id;
    first = last;
    return snapshot;
  };
  for (const Cut& cut : cuts) {
    if (!pyramid_.keeps(cut, cuts.back())) continue;
    Snapshot snapshot = up_to(cut.rows);
    snapshot.end = cut;
    pyramid_.add(std::move(snapshot));
  }
  open_ = up_to(std::ssize(rows.cluster));
  restart(storage, headers);
}

void History::save_expired(const ClusterStorage& storage) {
  const std::vector<ClusterHeader> headers = storage.headers();
  open_ = since_last_cut(storage, headers);
  restart(storage, headers);
}

void History::cut(const ClusterStorage& storage, const Cut& cut, std::int64_t next_id) {
  const std::vector<ClusterHeader> headers = storage.headers();
  Snapshot snapshot = since_last_cut(storage, headers);
  snapshot.end = cut;
  open_ = {.first_row = cut.rows, .first_new_id = next_id};
  restart(storage, headers);
  pyramid_.add(std::move(snapshot));
}

Window History::window(const ClusterStorage& storage, const WindowOptions& options, double origin,
                       double now) const {
  Window window = pyramid_.window(options, since_last_cut(storage, storage.headers()), origin, now);
  const double horizon = options.horizon.value_or(INFINITY);
  if (const double at = options.at.value_or(now); at >= now && at - window.from > 2 * horizon) {
    marks_.narrow(window, at - horizon, storage);
  }
  return window;
}

Snapshot History::since_last_cut(const ClusterStorage& storage,
                                 const std::vector<ClusterHeader>& headers) const {
  Snapshot recent{.first_row = open_.first_row,
                  .first_new_id = open_.first_new_id,
                  .clusters = storage.to_model(ClusterStorage::ExportedRows::recent_unless_empty)};
  auto header = headers.begin();
  for (const std::int64_t id : recent.clusters.id) {
    while (header->id != id) ++header;
    recent.expired.push_back(header->arrivals.count == 0 ? 1 : 0);
  }
  const std::vector<int> heirs = to_vector(exec_, heirs_, ancestors_.size());
  for (std::size_t a = 0; a < heirs.size(); ++a) {
    if (heirs[a] < 0) continue;
    const ClusterHeader& heir = headers[heirs[a]];
    const bool expired = heir.arrivals.count == 0;
    if (expired || heir.id != ancestors_[a]) {
      recent.lineage.push_back({ancestors_[a], heir.id, expired});
    }
  }
  const bool is_all = open_.clusters.size() == 0 && open_.lineage.empty();
  if (is_all) return recent;
  return join(open_, recent, pyramid_.max_expired());
}

void History::restart(const ClusterStorage& storage, const std::vector<ClusterHeader>& headers) {
  ancestors_.resize(headers.size());
  std::ranges::transform(headers, ancestors_.begin(), &ClusterHeader::id);
  clear_recent(exec_, storage, heirs_.data());
}

HistoryState History::state(const ClusterStorage& storage) const {
  return {pyramid_.snapshots(),
          open_,
          storage.to_model(ClusterStorage::ExportedRows::recent),
          ancestors_,
          to_vector(exec_, heirs_, ancestors_.size()),
          marks_.all(),
          storage.marked_counts()};
}

void History::load(const StreamState& state, ClusterStorage& storage) {
  ticks_ = Ticks(*options_.snapshots, state.model.clock.origin(), state.schedule);
  pyramid_ = Pyramid(options_, state.history.snapshots);
  open_ = state.history.open;
  ancestors_ = state.history.ancestors;
  from_vector(exec_, heirs_, state.history.heirs);
  marks_ = Marks(options_.buffer, state.history.marks);
  storage.load_recent(state.history);
}

}  // namespace shoal::detail
