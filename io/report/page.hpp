#pragma once

// This header writes the parts that every report.html shares. The page draws itself from JSON. Each
// list and each text in it has a limit, and together these keep the file under 2 MB.

#include <shoal/version.hpp>

#include <shoal/io/messages.hpp>
#include "page_text.hpp"
#include "plane.hpp"
#include "results/summary_json.hpp"

namespace shoal::io {

inline constexpr std::size_t most_table_rows = 500;
inline constexpr std::size_t most_table_columns = 8;

inline std::string short_name(std::string_view name) { return shortened(name, 48); }

/// Returns a JSON array of convert(item) for the first `most` items.
Json first_of(const auto& items, std::size_t most, const auto& convert) {
  Json list = Json::array();
  for (std::size_t i = 0; i < std::min(most, items.size()); ++i) list.push_back(convert(items[i]));
  return list;
}

inline Json table_titles(const std::vector<Column>& columns) {
  return first_of(columns, most_table_columns,
                  [](const Column& column) { return short_name(column_title(column)); });
}

/// Encodes an axis as whole steps from `low` to `high`. These are short to write, and equally
/// precise however far the values are from zero.
inline Json axis_json(const Plane::Axis& axis) {
  constexpr double steps = 99'999;
  const auto [low, high] = std::ranges::minmax(axis.values);
  std::vector<std::int64_t> positions;
  positions.reserve(axis.values.size());
  for (const double value : axis.values) {
    positions.push_back(high > low ? std::llround((value - low) / (high - low) * steps) : 0);
  }
  return {{"low", low},        {"high", high},
          {"steps", steps},    {"positions", positions},
          {"unit", axis.unit}, {"variance_share", axis.variance_share}};
}

inline Json plane_json(const Plane& plane) {
  constexpr std::array kinds = {"columns", "map", "components"};
  return {{"kind", kinds.at(static_cast<std::size_t>(plane.kind))},
          {"x", axis_json(plane.axes[0])},
          {"y", axis_json(plane.axes[1])}};
}

/// Adds the common fields to `data`, and writes the page with that data in it. Nothing about the
/// machine or the time goes in, so the same run always gives the same page.
inline void write_page(Json& data, const std::vector<Column>& columns, const RunRecord& run,
                       OutputFile& out) {
  const auto file_name = [](const std::string& path) {
    return short_name(input_name(path.substr(path.rfind('/') + 1)));
  };
  data.update({{"version", version},
               {"inputs", first_of(run.files.paths, 3, file_name)},
               {"input_count", run.files.paths.size()},
               {"columns", table_titles(columns)},
               {"column_count", columns.size()},
               {"skipped_rows", run.skipped_rows},
               {"ari", run.quality ? Json(run.quality->ari) : Json()},
               {"warnings", first_of(run.warnings, 10, [](const std::string& warning) {
                  return shortened(warning, 500);
                })}});
  constexpr std::string_view slot = "{{data}}";
  const std::size_t at = page_text.find(slot);
  out.write(page_text.substr(0, at));
  // Every "<" is escaped, so that no name can end the script element that holds the data.
  std::string json;
  for (const char c : data.dump()) json += c == '<' ? "\\u003c" : std::string_view(&c, 1);
  out.write(json);
  out.write(page_text.substr(at + slot.size()));
}

}  // namespace shoal::io
