#include <algorithm>
#include <shoal/detail/checks.hpp>
#include <shoal/stream.hpp>

#include "online_phase.hpp"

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
      : exec_(exec), dims_(dims), options_(checked(dims, options)), online_(exec, dims, options) {}

  Buffered(const Buffered&) = delete;
  Buffered& operator=(const Buffered&) = delete;
  ~Buffered() { exec_.fence("shoal::Stream::~Stream"); }

  void load(const StreamModel& model) {
    model.validate();
    online_.load(model);
  }

  template <class T>
  void update(Points<T> points, const Vector<const int>& labels) {
    detail::require_dims(points.dims, dims_);
    if (labels.size() != 0) {
      detail::require_length("labels", labels.size(), points.size);
      online_.clusters().reserve_classes(count_classes(exec_, labels));
    }
    for (std::int64_t first = 0; first < points.size;) {
      const int wanted = online_.step_rows() - waiting_;
      const Points<T> part =
          points.slice(first, std::min<std::int64_t>(wanted, points.size - first));
      const int* const part_labels = labels.size() == 0 ? nullptr : labels.data() + first;
      if (part.size == online_.step_rows() && part.has_contiguous_rows()) {
        online_.step(part, part_labels);
      } else {
        hold(part, part_labels);
        if (part.size == wanted) step_waiting(online_);
      }
      if (part.size == wanted) waiting_ = 0;
      first += part.size;
    }
  }

  void flush() {
    finish(online_);
    waiting_ = 0;
  }

  /// Reads the state that flush() would leave, from a copy if flush() has anything to do.
  template <class Read>
  auto read_flushed(const Read& read) const {
    if (waiting_ == 0 && online_.settled()) return read(online_);
    detail::OnlinePhase copy(exec_, dims_, options_);
    copy.copy_from(online_);
    finish(copy);
    return read(copy);
  }

 private:
  template <class T>
  void hold(Points<T> points, const int* labels) {
    if (rows_.size() == 0) {
      const int most = online_.max_step_rows();
      rows_ = detail::allocate<Matrix<double>>(exec_, "shoal::stream::buffer", most, dims_);
      labels_ = detail::allocate<Vector<int>>(exec_, "shoal::stream::buffer_labels", most);
    }
    const auto count = static_cast<int>(points.size);
    detail::copy_points(exec_, points, rows_.data() + std::int64_t{waiting_} * dims_, dims_);
    if (labels != nullptr) {
      detail::copy_n<MemorySpace, MemorySpace>(exec_, labels_.data() + waiting_, labels, count);
    } else {
      Kokkos::deep_copy(exec_, Kokkos::subview(labels_, std::pair(waiting_, waiting_ + count)), -1);
    }
    waiting_ += count;
  }

  void step_waiting(detail::OnlinePhase& online) const {
    online.step(as_points(rows_).slice(0, waiting_), labels_.data());
  }

  void finish(detail::OnlinePhase& online) const {
    if (waiting_ > 0) step_waiting(online);
    online.settle();
  }

  ExecutionSpace exec_;
  int dims_;
  StreamOptions options_;
  detail::OnlinePhase online_;
  Matrix<double> rows_;
  Vector<int> labels_;
  int waiting_ = 0;
};

Stream::Stream(const ExecutionSpace& exec, int dims, const StreamOptions& options)
    : buffered_(std::make_unique<Buffered>(exec, dims, options)) {}

Stream::Stream(const ExecutionSpace& exec, const StreamModel& model, const StreamOptions& options)
    : Stream(exec, model.dims, options) {
  buffered_->load(model);
}

Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

void Stream::update(Points<float> points, const Vector<const int>& labels) {
  buffered_->update(points, labels);
}

void Stream::update(Points<double> points, const Vector<const int>& labels) {
  buffered_->update(points, labels);
}

void Stream::flush() { buffered_->flush(); }

MicroClusters Stream::micro_clusters() const {
  return buffered_->read_flushed(
      [](const detail::OnlinePhase& online) { return online.clusters().to_micro_clusters(); });
}

StreamModel Stream::model() const {
  return buffered_->read_flushed([](const detail::OnlinePhase& online) {
    return online.clusters().to_model(online.counts());
  });
}

}  // namespace shoal
