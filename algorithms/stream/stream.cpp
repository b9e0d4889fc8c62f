#include <algorithm>
#include <shoal/detail/checks.hpp>
#include <shoal/stream.hpp>

#include "row_buffer.hpp"

namespace shoal {
namespace {

int count_classes(const ExecutionSpace& exec, const Vector<const int>& labels) {
  int greatest = -1;
  Kokkos::parallel_reduce(
      "shoal::stream::count_classes", detail::range(exec, labels.size()),
      KOKKOS_LAMBDA(std::int64_t i, int& most) { most = Kokkos::max(most, labels(i)); },
      Kokkos::Max<int>(greatest));
  if (greatest >= max_classes) {
    throw InvalidArgument("the label " + std::to_string(greatest) + " is not below " +
                          std::to_string(max_classes));
  }
  return std::max(greatest + 1, 0);
}

std::vector<double> checked_times(const ExecutionSpace& exec, const Vector<const double>& times) {
  std::vector<double> values = detail::to_vector(exec, times);
  if (!std::ranges::all_of(values, [](double time) { return std::abs(time) <= max_coordinate; })) {
    throw DataError("a time is a NaN, an infinity or of a magnitude over 1e100");
  }
  return values;
}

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
  Buffered(const ExecutionSpace& exec, int dims, const StreamOptions& options)
      : exec_(exec),
        dims_(dims),
        options_(checked(dims, options)),
        online_(exec, dims, options),
        waiting_(exec, online_.max_step_rows(), dims) {}

  Buffered(const Buffered&) = delete;
  Buffered& operator=(const Buffered&) = delete;
  ~Buffered() { exec_.fence("shoal::Stream::~Stream"); }

  [[nodiscard]] detail::OnlinePhase& online() { return online_; }

  void load(const StreamState& state) {
    state.validate(options_);
    online_.load(state);
    if (std::ssize(state.waiting.labels) >= online_.step_rows()) {
      throw InvalidArgument("the state holds more waiting rows than a buffer of these options");
    }
    waiting_.load(state.waiting);
  }

  [[nodiscard]] StreamState state() const {
    StreamState state = online_.state();
    state.waiting = waiting_.to_host();
    return state;
  }

  template <class T>
  void update(Points<T> points, const Vector<const int>& labels,
              const Vector<const double>& times) {
    const bool timed = times.size() != 0;
    detail::require_dims(points.dims, dims_);
    if (labels.size() != 0) detail::require_length("labels", labels.size(), points.size);
    if (timed) detail::require_length("times", times.size(), points.size);
    if (points.size == 0) return;
    if (rows() > 0 && timed != (online_.clock().timed || waiting_.timed())) {
      throw InvalidArgument("either every row of a stream has a time, or none has");
    }
    const std::vector<double> host_times =
        timed ? checked_times(exec_, times) : std::vector<double>();
    if (labels.size() != 0) online_.reserve_classes(count_classes(exec_, labels));

    const detail::Input<T> input{points, labels.size() == 0 ? nullptr : labels.data(),
                                 timed ? times.data() : nullptr,
                                 timed ? host_times.data() : nullptr};
    for (std::int64_t first = 0; first < points.size;) {
      first += take(input.slice(first, points.size - first));
    }
  }

  void flush() {
    step_waiting();
    online_.flush();
  }

  /// Reads the state that flush() would leave, from a copy if flush() has anything to do.
  template <class Read>
  auto read_flushed(const Read& read) const {
    if (waiting_.size() == 0 && online_.settled()) return read(online_);
    Buffered copy(exec_, dims_, options_);
    copy.load(state());
    copy.flush();
    return read(copy.online_);
  }

 private:
  [[nodiscard]] std::int64_t rows() const { return online_.counts().rows + waiting_.size(); }

  /// Takes rows up to the end of a buffer or a snapshot, and returns how many.
  template <class T>
  std::int64_t take(const detail::Input<T>& input) {
    const auto time = [&, before = rows()](std::int64_t i) {
      return input.times == nullptr ? static_cast<double>(before + i + 1) : input.host_times[i];
    };
    const int wanted = online_.step_rows() - waiting_.size();
    const std::int64_t most = std::min<std::int64_t>(wanted, input.points.size);
    // Row numbers rise, so where the last is not due, none is.
    std::int64_t count =
        input.times == nullptr && !online_.snapshot_is_due(time(most - 1)) ? most : 0;
    if (!options_.snapshots) count = most;
    while (count < most && !online_.snapshot_is_due(time(count))) ++count;

    const bool at_tick = count < most;
    const bool ends_step = at_tick || count == wanted;
    if (count > 0 && ends_step && waiting_.size() == 0 && input.points.has_contiguous_rows()) {
      online_.step(input.slice(0, count));
    } else {
      waiting_.add(input.slice(0, count));
      if (ends_step) step_waiting();
    }
    if (at_tick) online_.take_snapshot(time(count));
    return count;
  }

  void step_waiting() {
    if (waiting_.size() > 0) online_.step(waiting_.input());
    waiting_.clear();
  }

  ExecutionSpace exec_;
  int dims_;
  StreamOptions options_;
  detail::OnlinePhase online_;
  detail::RowBuffer waiting_;
};

Stream::Stream(const ExecutionSpace& exec, int dims, const StreamOptions& options)
    : buffered_(std::make_unique<Buffered>(exec, dims, options)) {}

Stream::Stream(const ExecutionSpace& exec, const StreamModel& model, const StreamOptions& options)
    : Stream(exec, model.dims, options) {
  model.validate();
  buffered_->online().load(model);
}

Stream::Stream(const ExecutionSpace& exec, const StreamState& state, const StreamOptions& options)
    : Stream(exec, state.model.dims, options) {
  buffered_->load(state);
}

Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

void Stream::update(Points<float> points, const Vector<const int>& labels,
                    const Vector<const double>& times) {
  buffered_->update(points, labels, times);
}

void Stream::update(Points<double> points, const Vector<const int>& labels,
                    const Vector<const double>& times) {
  buffered_->update(points, labels, times);
}

void Stream::flush() { buffered_->flush(); }

void Stream::observe(std::function<void(const Placements&)> observer) {
  buffered_->online().observe(std::move(observer));
}

MicroClusters Stream::micro_clusters() const {
  return buffered_->read_flushed([](const auto& online) { return online.micro_clusters(); });
}

StreamModel Stream::model() const {
  return buffered_->read_flushed([](const auto& online) { return online.model(); });
}

StreamState Stream::state() const { return buffered_->state(); }

Window Stream::window(const WindowOptions& options) const {
  return buffered_->read_flushed([&](const auto& online) { return online.window(options); });
}

}  // namespace shoal
