#include "online_phase.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <algorithm>
#include <numeric>
#include <shoal/errors.hpp>
#include <shoal/limits.hpp>

namespace shoal::detail {
namespace {

constexpr int seeding_rounds = 4;
constexpr int start_seeding_rounds = 8;
constexpr int lloyd_iterations = 2;

int start_rows(const StreamOptions& options) {
  return std::clamp(4 * options.micro_clusters, 10'000, max_buffer);
}

/// How many clusters one buffer may add before the merges.
int room(const StreamOptions& options) { return std::max(options.micro_clusters, 512); }
int capacity(const StreamOptions& options) { return options.micro_clusters + room(options); }

void clear_all(const ExecutionSpace& exec, const ClusterStorage& storage) {
  const Clusters clusters = storage.view();
  for_each_worker(
      "shoal::stream::clear", exec, storage.count(), KOKKOS_LAMBDA(const Worker& worker, int i) {
        clusters.clear(worker, i, clusters.header[i].id, clusters.header[i].created);
      });
}

/// Empties the clusters whose newest row is older than `deadline`, and counts their rows.
void empty_idle(const ExecutionSpace& exec, const ClusterStorage& storage, double deadline,
                std::int64_t* rows) {
  ClusterHeader* const header = storage.view().header;
  const int count = storage.count();
  run_solo(
      "shoal::stream::expire", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        const auto expired = team.sum<std::int64_t>(count, [&](int i) {
          Arrivals& arrivals = header[i].arrivals;
          const std::int64_t lost = arrivals.last < deadline ? arrivals.count : 0;
          arrivals.count -= lost;
          return lost;
        });
        if (team.leads()) *rows = expired;
      });
}

}  // namespace

template <class T>
void OnlinePhase::step(Points<T> points, const int* labels) {
  const Kokkos::Profiling::ScopedRegion region("shoal::stream::step");
  const Batch<T> batch{{points}, labels, counts_.rows};
  counts_.rows += points.size;

  find_nearest(batch);
  const Batch<T> leftovers = absorb(batch);
  if (batch.clock == 0) {
    start_by_k_means(leftovers);
  } else {
    create(leftovers, seeding_rounds);
  }
  expire();
  merge_if_due();
}

template void OnlinePhase::step(Points<float>, const int*);
template void OnlinePhase::step(Points<double>, const int*);

template <class T>
void OnlinePhase::find_nearest(const Batch<T>& batch) {
  if (!screen_is_current_) {
    search_.set_centres(clusters_.view().centroid, clusters_.count(), batch.rows);
    screen_is_current_ = true;
  }
  search_.find(batch.rows, clusters_.count(), absorber_.nearest());
}

/// Returns the leftovers.
template <class T>
Batch<T> OnlinePhase::absorb(const Batch<T>& batch) {
  absorber_.absorb(batch, clusters_, 0, boundary_, search_.screen());
  const auto [leftovers, rejected] = absorber_.collect(batch.rows.size);
  counts_.absorbed += batch.rows.size - leftovers - rejected;
  counts_.rejected += rejected;
  return {{batch.rows.points, absorber_.leftovers(), leftovers}, batch.labels, batch.clock};
}

template <class T>
void OnlinePhase::create(const Batch<T>& leftovers, int rounds) {
  if (leftovers.rows.size == 0) return;
  settled_ = false;
  const int first = clusters_.count();
  seeder_.seed(leftovers, absorber_.nearest(), rounds, clusters_, counts_.next_id);
  if (seeder_.seeds_all(leftovers.rows.size)) {
    absorber_.absorb(leftovers, clusters_, first, boundary_, search_.screen());
  } else {
    place(leftovers);
  }
}

/// Adds each leftover to its nearest cluster, however far that is.
template <class T>
void OnlinePhase::place(const Batch<T>& leftovers) {
  absorber_.reach_leftovers(leftovers.rows.size, clusters_);
  absorber_.absorb(leftovers, clusters_, 0, boundary_, search_.screen());
  has_empty_clusters_ = true;
}

template <class T>
void OnlinePhase::start_by_k_means(const Batch<T>& rows) {
  counts_.initial = rows.rows.size;
  if (rows.rows.size == 0) return;
  create(rows, start_seeding_rounds);
  merge({options_.micro_clusters, options_.micro_clusters, 0});
  for (int iteration = 0; iteration < lloyd_iterations; ++iteration) {
    find_nearest(rows);
    clear_all(exec_, clusters_);
    place(rows);
  }
  merger_.partners().forget();
}

/// The paper expires a cluster by its relevance stamp. That is never later than the cluster's
/// newest row, and a cluster with a recent row must stay, so the newest row alone decides.
void OnlinePhase::expire() {
  if (!options_.expire_after) return;
  empty_idle(exec_, clusters_, static_cast<double>(counts_.rows) - *options_.expire_after,
             expired_.slot());
  const std::int64_t rows = expired_.await(exec_);
  counts_.expired += rows;
  has_empty_clusters_ = has_empty_clusters_ || rows > 0;
}

/// Centroids drift, so from time to time every partner is searched for again. That costs as much
/// as searching 4 q rows, and comes seldom enough to be a small share of the work.
void OnlinePhase::merge_if_due() {
  const std::int64_t period = std::min<std::int64_t>(
      std::max(64 * options_.micro_clusters, 8 * options_.buffer), counts_.rows / 4);
  const bool review = counts_.rows - last_review_ > period;
  if (review) {
    merger_.partners().forget();
    last_review_ = counts_.rows;
  }
  if (review || has_empty_clusters_ || clusters_.count() > options_.micro_clusters) {
    merge(running_quota());
  }
}

void OnlinePhase::settle() {
  if (!settled()) merge(running_quota());
}

/// Merging to a little under the cap leaves room for the leftovers of the next few buffers.
Quota OnlinePhase::running_quota() const {
  const int cap = options_.micro_clusters;
  return {cap, cap - cap / 12, static_cast<int>(divide_up(cap - 1, 32))};
}

void OnlinePhase::merge(Quota quota) {
  merger_.merge(clusters_, quota, counts_.rows, boundary_);
  screen_is_current_ = false;
  has_empty_clusters_ = false;
  settled_ = true;
}

OnlinePhase::OnlinePhase(const ExecutionSpace& exec, int dims, const StreamOptions& options)
    : exec_(exec),
      options_(options),
      boundary_{options.expanding_factor},
      clusters_(exec, capacity(options), dims),
      search_(exec, capacity(options), dims),
      absorber_(exec, communicator_, max_step_rows(), capacity(options), dims),
      seeder_(exec, communicator_, max_step_rows(), room(options), dims, options.seed),
      merger_(exec, capacity(options), dims, options.merging_factor),
      expired_("shoal::stream::expired") {}

void OnlinePhase::load(const StreamModel& model) {
  if (model.size() > static_cast<std::size_t>(options_.micro_clusters)) {
    throw InvalidArgument("the model has " + std::to_string(model.size()) +
                          " micro-clusters, which is over the cap");
  }
  counts_ = model.counts;
  last_review_ = counts_.rows;
  boundary_.pooled_variance =
      std::accumulate(model.m2.begin(), model.m2.end(), 0.0) /
      std::max(std::accumulate(model.weight.begin(), model.weight.end(), 0.0), 1.0);
  clusters_.load(model, boundary_);
}

void OnlinePhase::copy_from(const OnlinePhase& other) {
  counts_ = other.counts_;
  boundary_ = other.boundary_;
  last_review_ = other.last_review_;
  settled_ = other.settled_;
  clusters_.copy_from(other.clusters_);
  merger_.partners().copy_from(other.merger_.partners());
}

int OnlinePhase::step_rows() const {
  return counts_.rows == 0 ? start_rows(options_) : options_.buffer;
}

int OnlinePhase::max_step_rows() const { return std::max(start_rows(options_), options_.buffer); }

}  // namespace shoal::detail
