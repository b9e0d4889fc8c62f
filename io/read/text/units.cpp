// Recognises the row of units that instruments and laboratories write below the header.

#include <algorithm>
#include <array>

#include <shoal/io/messages.hpp>
#include "read/text/layout.hpp"

namespace shoal::io {
namespace {

constexpr auto unit_names = std::to_array<std::string_view>(
    {"-",      "m",       "km",      "cm",  "mm",  "um",   "nm",   "ft",    "in",      "m2",
     "m3",     "ha",      "l",       "ml",  "s",   "ms",   "sec",  "min",   "h",       "hr",
     "yr",     "utc",     "hz",      "khz", "rpm", "g",    "kg",   "mg",    "ug",      "lb",
     "mol",    "k",       "c",       "f",   "pa",  "hpa",  "kpa",  "mpa",   "bar",     "mbar",
     "dbar",   "psi",     "v",       "mv",  "ma",  "w",    "kw",   "mw",    "kwh",     "db",
     "ppm",    "ppb",     "ppt",     "psu", "ntu", "rad",  "mph",  "knots", "percent", "meters",
     "metres", "seconds", "celsius", "usd", "eur", "unit", "units"});

bool is_unit(std::string_view cell) {
  const std::string text = folded(cell);
  const auto has = [&](std::string_view sign) { return text.find(sign) != std::string::npos; };
  if (text.starts_with('(') || text.starts_with('[') || text.starts_with("deg")) return true;
  // A name may come with its unit, as in "speed (m/s)", and a date has slashes too.
  if (has("(") || has("[") || is_digit(text[0])) return false;
  return std::ranges::count(unit_names, text) > 0 ||
         std::ranges::any_of(std::array{"/", "%", "^", "-1", "\u00B0", "\u00B5", "\u03BC"}, has);
}

}  // namespace

bool holds_units(const SampleRow& row) {
  int words = 0;
  int units = 0;
  for (std::size_t k = 0; k < row.cells.size(); ++k) {
    if (!row.readings[k].is_text()) continue;
    ++words;
    units += is_unit(row.cells[k].text) ? 1 : 0;
  }
  return row.numbers == 0 && 2 * units > words;
}

}  // namespace shoal::io
