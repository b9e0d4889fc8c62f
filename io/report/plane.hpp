#pragma once

#include <array>
#include <shoal/scaling.hpp>
#include <span>
#include <vector>

namespace shoal::io {

/// Gives the two-dimensional positions at which a report draws rows.
struct Plane {
  enum class Kind : std::uint8_t { columns, map, components };

  struct Axis {
    std::vector<double> values;  ///< one position for each row
    double unit = 1;             ///< how long one unit of the scaled data is on this axis
    double variance_share = 0;   ///< the share of the variance, for a principal component
  };

  Kind kind = Kind::columns;
  std::array<Axis, 2> axes;
};

/// Lays rows out on a plane. Places become a map, one or two columns stay as they are, and more are
/// scaled and projected on their first two principal components. `rows` is row-major and in the
/// input's units, and each row has a weight.
[[nodiscard]] Plane lay_out(std::span<const double> rows, std::span<const double> weights,
                            const Scaling& scaling);

}  // namespace shoal::io
