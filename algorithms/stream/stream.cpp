#include <algorithm>
#include <shoal/detail/checks.hpp>
#include <shoal/detail/message.hpp>
#include <shoal/detail/prefetcher.hpp>
#include <shoal/detail/transfer.hpp>
#include <shoal/stream.hpp>

#include "distributed_buffer.hpp"
#include "row_queue.hpp"

namespace shoal {
namespace {

int greatest_label(const ExecutionSpace& exec, const Vector<const int>& labels) {
  int greatest = -1;
  if (labels.size() == 0) return greatest;
  Kokkos::parallel_reduce(
      "shoal::stream::count_classes", detail::range(exec, labels.size()),
      KOKKOS_LAMBDA(std::int64_t i, int& most) { most = Kokkos::max(most, labels(i)); },
      Kokkos::Max<int>(greatest));
  return greatest;
}

/// Holds the labels, times and weights of one call. Kernels need them on the device. The host needs
/// the times too, because it ends a step where a snapshot is due.
struct Tags {
  Vector<const int> labels;
  Vector<const double> times;
  int greatest_label;
  std::span<const double> host_times;
  Vector<const double> weights;
};

const StreamOptions& checked(int dims, const StreamOptions& options) {
  constexpr int max_dims = 1 << 20;
  if (dims < 1 || dims > max_dims) {
    throw InvalidArgument("a stream needs from 1 to 1,048,576 dimensions");
  }
  options.validate();
  return options;
}

}  // namespace

/// Cuts the caller's rows into steps. Whole steps are read in place; other rows wait in a buffer.
class Stream::Buffered {
 public:
  Buffered(const ExecutionSpace& exec, int dims, const StreamOptions& options,
           const StreamRanks& ranks)
      : exec_(exec),
        dims_(dims),
        options_(checked(dims, options)),
        ranks_(ranks),
        online_(std::make_unique<detail::OnlinePhase>(exec, dims, options, 1)),
        waiting_(exec, ranks.communicator, ranks.order, options.buffer, online_->max_step_rows(),
                 dims) {}

  Buffered(const Buffered&) = delete;
  Buffered& operator=(const Buffered&) = delete;
  ~Buffered() { exec_.fence("shoal::Stream::~Stream"); }

  void observe(std::function<void(const Placements&)> observer) {
    observer_ = std::move(observer);
    online_->observe(observer_);
  }

  void load(const StreamModel& model) {
    online_ = loaded(model, std::max(model.counts.rows, std::ssize(model)));
  }

  void load(const StreamState& state) {
    detail::together(ranks_.communicator, [&] {
      state.validate(options_);
      online_ = loaded(state, std::max({state.model.counts.rows, std::ssize(state.model),
                                        std::ssize(state.history.heirs)}));
      if (std::ssize(state.waiting.labels) >= online_->step_rows()) {
        throw InvalidArgument("the state holds more waiting rows than a buffer of these options");
      }
    });
    waiting_.load(state.waiting, online_->counts().rows);
    timed_ = ranks_.communicator.value_of(0, !state.waiting.times.empty());
  }

  [[nodiscard]] StreamModel model_of_last_step() const { return online_->model(); }

  [[nodiscard]] StreamState state() const {
    StreamState state = online_->state();
    state.waiting = waiting_.gathered();
    if (!online_->is_weighted()) state.waiting.weights.clear();
    return state;
  }

  template <class T>
  void update(Points<T> points, bool pinned, const Vector<const int>& labels,
              const Vector<const double>& times, const Vector<const double>& weights) {
    const std::vector<double> host_times =
        times.size() == 0 ? std::vector<double>() : detail::to_vector(exec_, times);
    take(points, pinned, {labels, times, greatest_label(exec_, labels), host_times, weights});
  }

  template <class T>
  void update(Points<T> points, std::span<const int> labels, std::span<const double> times,
              const Vector<const double>& weights) {
    take(points, false,
         {upload_labels_(labels), upload_times_(times),
          labels.empty() ? -1 : std::ranges::max(labels), times, weights});
  }

  template <class T>
  void take(Points<T> points, bool pinned, const Tags& tags) {
    const bool labelled = tags.labels.size() != 0;
    const Call own{points.size, std::max(std::min(tags.greatest_label, max_classes) + 1, 0),
                   tags.times.size() != 0, tags.weights.size() != 0};
    detail::together(ranks_.communicator, [&] {
      detail::require_dims(points.dims, dims_);
      if (labelled) detail::require_length("labels", tags.labels.size(), points.size);
      if (own.timed) detail::require_length("times", tags.times.size(), points.size);
      if (own.weighted) detail::require_length("weights", tags.weights.size(), points.size);
      if (!std::ranges::all_of(tags.host_times,
                               [](double time) { return std::abs(time) <= max_coordinate; })) {
        throw DataError("a time is a NaN, an infinity or of a magnitude over 1e100");
      }
      detail::require_class(tags.greatest_label);
    });
    detail::RowQueue queue = admit(own, tags.host_times);

    const detail::Input<T> input{
        points, labelled ? tags.labels.data() : nullptr, own.timed ? tags.times.data() : nullptr,
        own.timed ? tags.host_times.data() : nullptr, own.weighted ? tags.weights.data() : nullptr};
    const bool prefetches = pinned && points.has_contiguous_rows();
    if (prefetches && !prefetcher_) prefetcher_.emplace(exec_, options_.buffer);
    if (prefetches) prefetcher_->forget();
    while (!queue.empty()) {
      const int wanted = online_->step_rows() - waiting_.size();
      const auto [from, share, due] = queue.next(rows(), wanted, online_->next_tick());
      detail::Input<T> part = input.slice(from, share.count);
      if (prefetches && share.count > 0)
        part.points = prefetcher_->fetch(points, from, share.count);
      const bool ends_step = due || share.total == wanted;
      if (ends_step) make_room(rows() + share.total);
      waiting_.take(*online_, part, share, ends_step);
      if (due) online_->take_snapshot(*due);
    }
  }

  void flush() {
    make_room(rows());
    waiting_.step(*online_);
    online_->flush();
  }

  /// Calls `read` on the state that flush() would leave. If flush() has anything to do, it is done
  /// on a copy, so that the stream does not change.
  template <class Read>
  auto read_flushed(const Read& read) const {
    if (waiting_.size() == 0 && online_->settled()) return read(*online_);
    Buffered copy(exec_, dims_, options_, ranks_);
    copy.load(state());
    copy.flush();
    return read(*copy.online_);
  }

 private:
  /// Describes what one rank gives to update().
  struct Call {
    std::int64_t rows;
    int classes;
    bool timed;
    bool weighted;
  };

  [[nodiscard]] std::int64_t rows() const { return online_->counts().rows + waiting_.size(); }

  /// Returns an online phase that holds a model or a state, with memory for a stream of that many
  /// rows. Each micro-cluster starts at a row, so there are never more of them than rows.
  template <class Source>
  [[nodiscard]] std::unique_ptr<detail::OnlinePhase> loaded(const Source& source,
                                                            std::int64_t rows) const {
    const auto capacity = static_cast<int>(std::clamp<std::int64_t>(rows, 1, options_.capacity()));
    auto online = std::make_unique<detail::OnlinePhase>(exec_, dims_, options_, capacity);
    online->load(source);
    if (observer_) online->observe(observer_);
    return online;
  }

  /// Makes sure of the memory for a step that takes the stream to this many rows. Most streams get
  /// all that they will ever need at their first step.
  void make_room(std::int64_t rows) {
    const std::int64_t held = online_->capacity();
    if (rows <= held || held == options_.capacity()) return;
    detail::together(ranks_.communicator,
                     [&] { online_ = loaded(online_->state(), std::max(rows, 2 * held)); });
  }

  /// Checks that the calls of all ranks fit the stream, and returns their rows as one queue.
  detail::RowQueue admit(const Call& own, std::span<const double> times) {
    std::optional<bool> timed;
    if (rows() > 0) timed = online_->counts().rows > 0 ? online_->clock().timed : timed_;
    std::vector<std::int64_t> counts;
    int classes = 0;
    bool weighted = false;
    for (const Call& call : ranks_.communicator.each(own)) {
      counts.push_back(call.rows);
      if (call.rows == 0) continue;
      if (!call.timed && ranks_.order == RowOrder::by_time) {
        throw InvalidArgument("rows that are merged by time need times");
      }
      if (call.timed != timed.value_or(call.timed)) {
        throw InvalidArgument("either every row of a stream has a time, or none has");
      }
      timed = call.timed;
      classes = std::max(classes, call.classes);
      weighted = weighted || call.weighted;
    }
    if (weighted) online_->expect_weights();
    timed_ = timed.value_or(false);
    online_->reserve_classes(classes);
    return {ranks_.communicator, ranks_.order, std::move(counts),
            timed_ ? std::optional(times) : std::nullopt};
  }

  ExecutionSpace exec_;
  int dims_;
  StreamOptions options_;
  StreamRanks ranks_;
  std::unique_ptr<detail::OnlinePhase> online_;
  std::function<void(const Placements&)> observer_;
  detail::DistributedBuffer waiting_;
  std::optional<detail::Prefetcher> prefetcher_;
  detail::Uploader<int> upload_labels_{exec_};
  detail::Uploader<double> upload_times_{exec_};
  bool timed_ = false;  ///< whether the rows that wait have times
};

Stream::Stream(const ExecutionSpace& exec, int dims, const StreamOptions& options,
               const StreamRanks& ranks)
    : buffered_(std::make_unique<Buffered>(exec, dims, options, ranks)) {}

Stream::Stream(const ExecutionSpace& exec, const StreamModel& model, const StreamOptions& options,
               const StreamRanks& ranks)
    : Stream(exec, model.dims, options, ranks) {
  model.validate();
  buffered_->load(model);
}

Stream::Stream(const ExecutionSpace& exec, const StreamState& state, const StreamOptions& options,
               const StreamRanks& ranks)
    : Stream(exec, state.model.dims, options, ranks) {
  buffered_->load(state);
}

Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

template <class T>
void Stream::take(Points<T> points, bool pinned, const Vector<const int>& labels,
                  const Reals& times, const Reals& weights) {
  buffered_->update(points, pinned, labels, times, weights);
}

template void Stream::take(Points<float>, bool, const Vector<const int>&, const Reals&,
                           const Reals&);
template void Stream::take(Points<double>, bool, const Vector<const int>&, const Reals&,
                           const Reals&);

template <class T>
void Stream::update_with_host_tags(Points<T> points, std::span<const int> labels,
                                   std::span<const double> times, const Reals& weights) {
  buffered_->update(points, labels, times, weights);
}

template void Stream::update_with_host_tags(Points<float>, std::span<const int>,
                                            std::span<const double>, const Reals&);
template void Stream::update_with_host_tags(Points<double>, std::span<const int>,
                                            std::span<const double>, const Reals&);

void Stream::flush() { buffered_->flush(); }

void Stream::observe(std::function<void(const Placements&)> observer) {
  buffered_->observe(std::move(observer));
}

MicroClusters Stream::micro_clusters() const {
  return buffered_->read_flushed([](const auto& online) { return online.micro_clusters(); });
}

StreamModel Stream::model() const {
  return buffered_->read_flushed([](const auto& online) { return online.model(); });
}

StreamModel Stream::model_of_last_step() const { return buffered_->model_of_last_step(); }

StreamState Stream::state() const { return buffered_->state(); }

Window Stream::window(const WindowOptions& options) const {
  return buffered_->read_flushed([&](const auto& online) { return online.window(options); });
}

}  // namespace shoal
