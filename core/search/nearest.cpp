#include <algorithm>
#include <shoal/detail/centre_search.hpp>
#include <shoal/detail/checks.hpp>
#include <shoal/nearest.hpp>

namespace shoal {

class NearestCentres::Search {
 public:
  template <class T>
  static std::unique_ptr<Search> make(const ExecutionSpace& exec, Points<T> centres) {
    detail::require_usable(exec, centres, "centre");
    return std::make_unique<Search>(exec, centres);
  }

  template <class T>
  Search(const ExecutionSpace& exec, Points<T> centres)
      : exec_(exec),
        count_(static_cast<int>(centres.size)),
        centres_(exec, "shoal::nearest::centres", centres),
        search_(exec, count_, centres.dims) {
    search_.set_centres(centres_.rows());
  }

  template <class T>
  void find(Points<T> points, const Vector<int>& index, const Vector<double>& squared_distance) {
    const int dims = centres_.rows().dims;
    const bool wants_distances = squared_distance.size() != 0;
    detail::require_dims(points.dims, dims);
    detail::require_length("index", index.size(), points.size);
    if (wants_distances) {
      detail::require_length("squared_distance", squared_distance.size(), points.size);
    }

    // Points whose coordinates are not adjacent are copied, about this many numbers at a time.
    constexpr int staged_values = 1 << 22;
    const std::int64_t block =
        points.has_contiguous_rows() ? 1 << 30 : std::max(staged_values / dims, 1);
    for (std::int64_t first = 0; first < points.size; first += block) {
      const Points<T> part = points.slice(first, std::min(block, points.size - first));
      const detail::Nearest nearest{index.data() + first,
                                    wants_distances ? squared_distance.data() + first : nullptr};
      if (part.has_contiguous_rows()) {
        search_.find(detail::RowSet<T>{part}, count_, nearest);
      } else {
        search_.find(detail::RowSet<double>{stage(part)}, count_, nearest);
      }
    }
  }

 private:
  template <class T>
  Points<double> stage(Points<T> points) {
    if (staged_.extent_int(0) < points.size) {
      staged_ = detail::allocate<Matrix<double>>(exec_, "shoal::nearest::staged", points.size,
                                                 points.dims);
    }
    detail::copy_points(exec_, points, staged_.data(), points.dims);
    return as_points(staged_).slice(0, points.size);
  }

  ExecutionSpace exec_;
  int count_;
  detail::PaddedStorage centres_;
  detail::CentreSearch search_;
  Matrix<double> staged_;
};

NearestCentres::NearestCentres(const ExecutionSpace& exec, Points<float> centres)
    : search_(Search::make(exec, centres)) {}
NearestCentres::NearestCentres(const ExecutionSpace& exec, Points<double> centres)
    : search_(Search::make(exec, centres)) {}
NearestCentres::NearestCentres(NearestCentres&&) noexcept = default;
NearestCentres& NearestCentres::operator=(NearestCentres&&) noexcept = default;
NearestCentres::~NearestCentres() = default;

void NearestCentres::find(Points<float> points, const Vector<int>& index,
                          const Vector<double>& squared_distance) {
  search_->find(points, index, squared_distance);
}

void NearestCentres::find(Points<double> points, const Vector<int>& index,
                          const Vector<double>& squared_distance) {
  search_->find(points, index, squared_distance);
}

}  // namespace shoal
