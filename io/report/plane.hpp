#pragma once

#include <array>
#include <shoal/scaling.hpp>
#include <span>
#include <vector>

namespace shoal::io {

/// Where rows lie in a picture.
struct Plane {
  enum class Kind : std::uint8_t { columns, map, components };

  struct Axis {
    std::vector<double> values;  ///< one a row
    double unit = 1;             ///< the length, in values, of one unit of what was clustered
    double variance_share = 0;   ///< of a principal component
  };

  Kind kind = Kind::columns;
  std::array<Axis, 2> axes;
};

/// Places become a map, one or two columns stay as they are, and more are scaled and projected on
/// their first two principal components. `rows` is row-major and in the input's units, with one
/// weight a row.
[[nodiscard]] Plane lay_out(std::span<const double> rows, std::span<const double> weights,
                            const Scaling& scaling);

}  // namespace shoal::io
