#include "read/binary/hdf5_coding.hpp"

#include <cmath>
#include <limits>
#include <shoal/errors.hpp>
#include <shoal/text.hpp>

namespace shoal::io::hdf5 {
namespace {

double factor_of(const Handle& dataset, const char* name, double otherwise,
                 const std::string& what) {
  if (!has_attribute(dataset, name)) return otherwise;
  const std::vector<double> numbers = numbers_attribute(dataset, name, what);
  if (numbers.size() == 1 && std::isfinite(numbers[0])) return numbers[0];
  throw DataError(what + ": its " + name + " is not one number");
}

}  // namespace

Coding read_coding(const Handle& dataset, const std::string& what) {
  const Handle type(H5Dget_type(dataset.id()), what);
  const bool is_real = H5Tget_class(type.id()) == H5T_FLOAT;
  const std::size_t size = H5Tget_size(type.id());
  Coding coding{.scale = factor_of(dataset, "scale_factor", 1, what),
                .offset = factor_of(dataset, "add_offset", 0, what),
                .time = parse_time_units(text_attribute(dataset, "units", what),
                                         text_attribute(dataset, "calendar", what))};
  const std::string is_unsigned = folded(text_attribute(dataset, "_Unsigned", what));
  if (!is_real && is_unsigned == (H5Tget_sign(type.id()) == H5T_SGN_NONE ? "false" : "true")) {
    coding.modulus = std::pow(256, size);
    coding.least = is_unsigned == "true" ? 0 : -coding.modulus / 2;
  }
  for (const char* name : {"_FillValue", "missing_value"}) {
    for (double mark : numbers_attribute(dataset, name, what)) {
      if (std::isnan(mark)) continue;
      // An attribute may be more precise than its dataset, or have the other sign.
      if (is_real && size == sizeof(float) && std::abs(mark) <= std::numeric_limits<float>::max()) {
        mark = static_cast<float>(mark);
      }
      coding.missing.push_back(mark);
      if (coding.modulus != 0) {
        coding.missing.push_back(mark + (is_unsigned == "true" ? -1 : 1) * coding.modulus);
      }
    }
  }
  // xarray stores a missing time as the least 64-bit integer.
  if (coding.time) coding.missing.push_back(-0x1p63);
  return coding;
}

double pandas_tick(const Handle& table, const std::string& field, const std::string& what) {
  // A column has both attributes, and the index only the second.
  const std::string type = text_attribute(table, (field + "_dtype").c_str(), what) +
                           text_attribute(table, (field + "_kind").c_str(), what);
  if (type.starts_with("datetime64[s")) return 1;
  if (type.starts_with("datetime64[ms")) return 1e-3;
  if (type.starts_with("datetime64[us")) return 1e-6;
  return type.starts_with("datetime64") ? 1e-9 : 0;
}

bool is_filled(const Handle& dataset, const std::string& what) {
  const Handle creation(H5Dget_create_plist(dataset.id()), what);
  H5D_fill_time_t time{};
  H5D_fill_value_t kind{};
  check(H5Pget_fill_time(creation.id(), &time), what);
  check(H5Pfill_value_defined(creation.id(), &kind), what);
  return time != H5D_FILL_TIME_NEVER && kind != H5D_FILL_VALUE_UNDEFINED;
}

std::optional<double> fill_value_of(const Handle& dataset, const std::string& what) {
  const Handle creation(H5Dget_create_plist(dataset.id()), what);
  H5D_fill_value_t kind{};
  check(H5Pfill_value_defined(creation.id(), &kind), what);
  if (kind != H5D_FILL_VALUE_USER_DEFINED || !is_filled(dataset, what)) return {};
  double fill = 0;
  check(H5Pget_fill_value(creation.id(), H5T_NATIVE_DOUBLE, &fill), what);
  return fill;
}

}  // namespace shoal::io::hdf5
