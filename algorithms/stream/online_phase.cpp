#include "online_phase.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <algorithm>
#include <numeric>
#include <shoal/detail/fixed_point.hpp>
#include <shoal/limits.hpp>
#include <shoal/text.hpp>

#include "row_sums.hpp"

namespace shoal::detail {
namespace {

constexpr int start_seeding_rounds = 8;
constexpr int lloyd_iterations = 2;

/// Returns the size of the first step, which runs k-means.
int start_rows(const StreamOptions& options) {
  constexpr int rows_per_cluster = 4;
  return std::clamp(rows_per_cluster * options.micro_clusters, least_start_rows, max_buffer);
}

/// Returns `capacity`, or throws if that many micro-clusters cannot fit in memory.
int affordable(int capacity, int dims, const StreamOptions& options) {
  // A centroid and an m2 are kept twice for merging, and twice again for snapshots. The sums of a
  // step and the searches take four more numbers.
  const double numbers = options.snapshots ? 12 : 8;
  require_memory(numbers * sizeof(double) * capacity * dims,
                 "the micro-clusters of " + counted(dims, "column"),
                 "lower --micro-clusters, or take fewer --columns");
  return capacity;
}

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
          if (lost > 0) arrivals.count = 0, arrivals.weight = 0;
          return lost;
        });
        if (team.leads()) *rows = expired;
      });
}

/// Returns the least and the greatest time of a step, over all ranks.
std::pair<double, double> time_span(std::span<const double> times, const RankShare& rank_share) {
  std::pair span(infinity<double>, -infinity<double>);
  for (const double time : times) span = {std::min(span.first, time), std::max(span.second, time)};
  if (!rank_share.shared()) return span;
  return {rank_share.ranks->min_of(span.first), rank_share.ranks->max_of(span.second)};
}

/// Throws if the ranks disagree on the number of clusters. Each rank merges for itself, so they
/// keep one model only if they all round alike.
void require_same_count(const Communicator& ranks, int clusters) {
  const std::vector<int> counts = ranks.each(clusters);
  if (std::ranges::count(counts, clusters) == ranks.size()) return;
  throw Error(
      "the ranks have come to different models; give all the same options, build and kind of "
      "processor");
}

}  // namespace

template <class T>
void OnlinePhase::step(const Input<T>& input, const RankShare& rank_share) {
  const Kokkos::Profiling::ScopedRegion region("shoal::stream::step");
  if (rank_share.shared()) require_same_count(*rank_share.ranks, clusters_.count());
  const double before = now();
  const StepRows<T> step = advance_clock(input, rank_share);
  fade(before);
  find_nearest(step);
  const bool marks = history_ && step.first_row > 0;
  StepRows<T> leftovers =
      absorb(step, marks ? history_->marks().add(step.first_row, before, step.times.least) : -1);
  if (step.first_row == 0) {
    start_by_k_means(leftovers);
    begin_history(input);
    leftovers.rows.size = 0;
  } else {
    const int cap = options_.micro_clusters;
    // Every leftover becomes a seed if they all fit under the cap, or if they are few.
    constexpr int clusters_per_extra_seed = 32;
    create(leftovers, std::max(cap - clusters_.count(), cap / clusters_per_extra_seed + 1),
           running_plan(step.total));
  }
  placements_.report(clusters_, absorber_.nearest().index, step.first_row, step.rows.size,
                     std::span<const int>(leftovers.rows.list, leftovers.rows.size), rank_share);
  expire(before);
  merge_if_due();
  // The report draws the absorption rate over time from these counts.
  absorption_.mark(counts_.rows, counts_.points() - counts_.initial, counts_.absorbed, now());
}

template void OnlinePhase::step(const Input<float>&, const RankShare&);
template void OnlinePhase::step(const Input<double>&, const RankShare&);

template <class T>
StepRows<T> OnlinePhase::advance_clock(const Input<T>& input, const RankShare& rank_share) {
  const std::int64_t first_row = counts_.rows;
  counts_.rows += rank_share.rows;
  std::pair span(static_cast<double>(first_row + 1), static_cast<double>(counts_.rows));
  if (first_row == 0 && input.times != nullptr) {
    clock_ = {true, input.host_times[0], input.host_times[0]};
  }
  if (clock_.timed) {
    span = time_span(std::span(input.host_times, input.points.size), rank_share);
    clock_.newest = std::max(clock_.newest, span.second);
  }
  const double width = span.second - span.first;
  const RowTimes times{clock_.timed ? input.times : rank_share.numbers, span.first,
                       power_of_two(exponent_above_root(width * width))};
  RowWeights weights;
  if (mean_weight_) {
    weights =
        measure_weights(exec_, input.weights, static_cast<int>(input.points.size), rank_share);
  }
  if (options_.half_life) weights.fade_rate = 1 / *options_.half_life;
  weights.now = now() - span.first;
  return {{input.points}, input.labels, times, first_row, rank_share, rank_share.rows, weights};
}

/// Fades the clusters for the time that has passed. No weight becomes 0, which would mean no rows.
void OnlinePhase::fade(double since) const {
  constexpr double most_half_lives = 64;
  if (!options_.half_life || now() <= since) return;
  clusters_.fade(std::exp2(-std::min((now() - since) / *options_.half_life, most_half_lives)),
                 boundary_);
}

template <class T>
void OnlinePhase::find_nearest(const StepRows<T>& step) {
  search_.find(step.rows, clusters_.count(), absorber_.nearest());
}

/// Adds the rows that are within reach to their clusters, and returns the leftovers.
template <class T>
StepRows<T> OnlinePhase::absorb(const StepRows<T>& step, int mark) {
  absorber_.add(step, clusters_);
  absorber_.collect(step.rows.size);
  absorber_.commit(step, clusters_, 0, boundary_, search_.screen(), mark);
  const Absorber::Unabsorbed own = absorber_.unabsorbed();
  const int leftovers = step.rank_share.sum_of(own.leftovers);
  const int rejected = step.rank_share.sum_of(own.rejected);
  counts_.absorbed += step.total - leftovers - rejected;
  counts_.rejected += rejected;
  if (mean_weight_ && step.total > rejected) {
    const double usable = step.total - rejected;
    const double earlier = static_cast<double>(counts_.points()) - usable;
    mean_weight_ = (earlier * *mean_weight_ + usable * step.weights.mean) / (earlier + usable);
  }
  return {{step.rows.points, absorber_.leftovers(), own.leftovers},
          step.labels,
          step.times,
          step.first_row,
          step.rank_share,
          leftovers,
          step.weights};
}

/// Starts new clusters: one for each leftover if there are at most `seed_all_up_to`, and otherwise
/// one for each of a sample.
template <class T>
void OnlinePhase::create(const StepRows<T>& leftovers, int seed_all_up_to, SeedingPlan plan) {
  if (leftovers.total == 0) return;
  settled_ = false;
  if (leftovers.total <= seed_all_up_to) {
    const int first = clusters_.count();
    seeder_.seed_all(leftovers, absorber_.nearest(), absorber_.row_counter(leftovers, clusters_),
                     clusters_, counts_.next_id);
    absorber_.commit(leftovers, clusters_, first, boundary_, search_.screen());
  } else {
    const int rounds =
        seeder_.seed_some(leftovers, absorber_.nearest(), plan, clusters_, counts_.next_id);
    has_empty_clusters_ = has_empty_clusters_ || rounds > 1;
    place(leftovers);
  }
}

/// Plans the seeding of a step after the first. At the cap, most seeds would only be merged away
/// again. So seeding stops once the leftovers' squared distances to their nearest clusters add up
/// to under half the sum of squares of a usual buffer.
SeedingPlan OnlinePhase::running_plan(int rows) const {
  constexpr int clusters_per_first_seed = 64;
  constexpr int growth = 4;
  const int seeds =
      std::max(running_quota().goal - clusters_.count(),
               static_cast<int>(divide_up(options_.micro_clusters, clusters_per_first_seed)));
  return {seeds, growth, rows * boundary_.pooled_variance / 2};
}

/// Adds each leftover to its nearest cluster, however far that is.
template <class T>
void OnlinePhase::place(const StepRows<T>& leftovers) {
  absorber_.reach_leftovers(leftovers.rows.size, leftovers.rank_share, clusters_);
  absorber_.add(leftovers, clusters_);
  absorber_.commit(leftovers, clusters_, 0, boundary_, search_.screen());
}

template <class T>
void OnlinePhase::start_by_k_means(const StepRows<T>& rows) {
  counts_.initial = rows.rows.size;
  if (rows.rows.size == 0) return;
  create(rows, seeder_.room(), {seeder_.room() / start_seeding_rounds, 1, 0});
  merge({options_.micro_clusters, options_.micro_clusters, 0});
  for (int iteration = 0; iteration < lloyd_iterations; ++iteration) {
    find_nearest(rows);
    clear_all(exec_, clusters_);
    place(rows);
  }
  has_empty_clusters_ = true;
  merger_.partners().forget();
}

template <class T>
void OnlinePhase::begin_history(const Input<T>& input) {
  if (!history_) return;
  const auto count = static_cast<std::size_t>(input.points.size);
  const int dims = input.points.dims;
  const auto values = allocate<Matrix<double>>(exec_, "shoal::stream::start", count, dims);
  copy_points(exec_, input.points, values.data(), dims);
  StartRows rows{dims,
                 to_vector(exec_, values),
                 to_vector(exec_, Vector<const int>(input.labels, input.labels ? count : 0)),
                 to_vector(exec_, Vector<const int>(absorber_.nearest().index, count)),
                 std::vector<double>(count),
                 to_vector(exec_, Vector<const double>(input.weights, input.weights ? count : 0))};
  if (clock_.timed) {
    std::copy_n(input.host_times, count, rows.times.begin());
  } else {
    std::iota(rows.times.begin(), rows.times.end(), 1);
  }
  history_->begin(clusters_, rows, clock_.origin(), counts_.next_id);
}

void OnlinePhase::take_snapshot(double next_time) {
  const Kokkos::Profiling::ScopedRegion region("shoal::stream::snapshot");
  history_->cut(clusters_, history_->ticks().cut(counts_.rows, now(), next_time), counts_.next_id);
}

/// The paper expires a cluster by its relevance stamp, an estimate of when its latest rows came.
/// That is never later than the cluster's newest row, and a cluster with a recent row must stay, so
/// the newest row alone decides.
void OnlinePhase::expire(double since) {
  double idle = options_.expire_after.value_or(INFINITY);
  // An expiry costs a copy of the recent rows, so faded clusters go only once in each half-life.
  if (const auto half_life = options_.half_life) {
    const auto half_lives = [&](double time) {
      return std::floor((time - clock_.origin()) / *half_life);
    };
    if (half_lives(now()) != half_lives(since)) idle = std::min(idle, idle_half_lives * *half_life);
  }
  if (std::isinf(idle)) return;
  empty_idle(exec_, clusters_, now() - idle, expired_.slot());
  const std::int64_t rows = expired_.await(exec_);
  if (rows == 0) return;
  counts_.expired += rows;
  has_empty_clusters_ = true;
  if (history_) history_->save_expired(clusters_);
}

/// Merges if there are too many clusters, empty ones, or a review is due. A review searches for
/// every partner again, because centroids drift. For q clusters it costs as much as searching 4 q
/// rows, and it comes seldom enough to be a small share of the work.
void OnlinePhase::merge_if_due() {
  constexpr int rows_per_cluster = 64;
  constexpr int buffers = 8;
  constexpr int stream_parts = 4;  // a young stream changes fast, so it is reviewed sooner
  const std::int64_t period = std::min<std::int64_t>(
      std::max(rows_per_cluster * options_.micro_clusters, buffers * options_.buffer),
      counts_.rows / stream_parts);
  const bool review = counts_.rows - last_review_ > period;
  if (review) {
    merger_.partners().forget();
    last_review_ = counts_.rows;
  }
  if (review || has_empty_clusters_ || clusters_.count() > options_.micro_clusters) {
    merge(running_quota());
  }
}

void OnlinePhase::flush() {
  if (!settled_) merge(running_quota());
  if (history_ && counts_.rows > 0) history_->ticks().flushed(now());
}

/// Merging to a little under the cap leaves room for the leftovers of the next few buffers.
MergeQuota OnlinePhase::running_quota() const {
  constexpr int clusters_per_free_slot = 12;
  constexpr int clusters_per_spared = 32;
  const int cap = options_.micro_clusters;
  return {cap, cap - cap / clusters_per_free_slot,
          static_cast<int>(divide_up(cap - 1, clusters_per_spared))};
}

void OnlinePhase::merge(MergeQuota quota) {
  merger_.merge(clusters_, quota, counts_.rows, boundary_,
                history_ ? history_->heirs() : std::span<int>());
  search_.set_centres(clusters_.view().centroid);
  has_empty_clusters_ = false;
  settled_ = true;
}

OnlinePhase::OnlinePhase(const ExecutionSpace& exec, int dims, const StreamOptions& options,
                         int capacity)
    : exec_(exec),
      options_(options),
      boundary_{options.expanding_factor},
      clusters_(exec, affordable(capacity, dims, options), dims, options.snapshots.has_value()),
      search_(exec, capacity, dims),
      absorber_(exec, max_step_rows(), capacity, dims),
      seeder_(exec, max_step_rows(), options.capacity() - options.micro_clusters, capacity, dims,
              options.seed),
      merger_(exec, clusters_, options.merging_factor),
      expired_("shoal::stream::expired"),
      placements_(exec, max_step_rows()) {
  search_.set_centres(clusters_.view().centroid);
  if (options.snapshots) history_.emplace(exec, options, capacity);
}

int OnlinePhase::step_rows() const {
  return counts_.rows == 0 ? start_rows(options_) : options_.buffer;
}

int OnlinePhase::max_step_rows() const { return std::max(start_rows(options_), options_.buffer); }

}  // namespace shoal::detail
