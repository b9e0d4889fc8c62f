#pragma once

#include "clusters.hpp"

namespace shoal::detail {

/// Keeps a stream's marks, so spaced that each is at most twice as old as the next. A horizon of a
/// buffer or more then has a mark between once and twice its length ago.
class Marks {
 public:
  Marks(int buffer, std::vector<Mark> marks) : buffer_(buffer), marks_(std::move(marks)) {}

  [[nodiscard]] const std::vector<Mark>& all() const { return marks_; }

  /// Adds a mark after that many rows, in place of the one that is needed least. Returns its slot.
  [[nodiscard]] int add(std::int64_t rows, double last, double next);

  /// Narrows a window that ends now to the rows after the last mark up to `wanted_from`, if it has
  /// any others. Each micro-cluster keeps the shape that it has in the wider window.
  void narrow(Window& window, double wanted_from, const ClusterStorage& storage) const;

 private:
  int buffer_;
  std::vector<Mark> marks_;
};

}  // namespace shoal::detail
