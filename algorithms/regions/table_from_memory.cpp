#include "table_from_memory.hpp"

#include <shoal/detail/message.hpp>
#include <shoal/row_rules.hpp>

#include "scaling/point_loader.hpp"

namespace shoal::detail {
namespace {

/// This rank's rows on the host, whose parts are known to agree in length.
class HostObjects {
 public:
  HostObjects(const ExecutionSpace& exec, const RegionData& data, const ObjectTable& table)
      : size(table.parts.distances ? data.distances.size() : data.coordinates.size()),
        labels(data.labels.on_host(exec, spare_labels_)),
        weights(data.weights.on_host(exec, spare_weights_)),
        coordinates_(host_copy(exec, data.coordinates)),
        values_(host_copy(exec, data.values)),
        distances_(host_copy(exec, data.distances)) {
    if (table.parts.distances && data.coordinates.size() > 0) {
      throw InvalidArgument("give either coordinates or distances, not both");
    }
    if (size > 0 && !table.parts.distances) {
      require_dims(data.coordinates.columns(), table.coordinates.columns);
    }
    if (table.parts.values) require_length("values", data.values.size(), size);
    if (size > 0 && table.parts.values) require_dims(data.values.columns(), table.values.columns);
    if (table.parts.labels) require_length("labels", labels.size(), size);
    if (table.parts.weights) require_length("weights", weights.size(), size);
    if (!labels.empty()) require_class(std::ranges::max(labels));
  }

  [[nodiscard]] std::span<const double> coordinates(std::int64_t i) const {
    return row(coordinates_, i);
  }
  [[nodiscard]] std::span<const double> values(std::int64_t i) const { return row(values_, i); }
  [[nodiscard]] std::span<const double> distances(std::int64_t i) const {
    return row(distances_, i);
  }

 private:
  std::vector<int> spare_labels_;
  std::vector<double> spare_weights_;

 public:
  std::int64_t size;
  std::span<const int> labels;
  std::span<const double> weights;

 private:
  [[nodiscard]] std::span<const double> row(const std::vector<double>& all, std::int64_t i) const {
    const std::size_t width = all.size() / size;
    return std::span(all).subspan(i * width, width);
  }

  std::vector<double> coordinates_;
  std::vector<double> values_;
  std::vector<double> distances_;
};

/// Returns a table with its columns and its shards, but no rows.
ObjectTable empty_table(const RegionData& data, const RegionFinderOptions& options,
                        const HostCommunicator& ranks) {
  ObjectTable table{.classes = data.classes};
  table.parts = {ranks.max_of(data.values.size() > 0), ranks.max_of(data.labels.size() > 0),
                 ranks.max_of(data.distances.size() > 0), ranks.max_of(data.weights.size() > 0),
                 data.values_are_cases};
  options.validate(table.parts);
  if (options.spread_for(table.parts) == Spread::objects) table.rows.shards = ranks;
  table.coordinates.columns = table.parts.distances ? 0 : ranks.max_of(data.coordinates.columns());
  table.values.columns = table.parts.values ? ranks.max_of(data.values.columns()) : 0;
  if (!table.parts.distances && table.coordinates.columns == 0) {
    throw InvalidArgument("the objects need coordinates, or a matrix of distances");
  }
  table.coordinate_columns = named_columns(data.columns, table.coordinates.columns);
  table.value_columns = named_columns(data.value_columns, table.values.columns);
  // In a file, the values would follow the coordinates.
  for (Column& column : table.value_columns) column.number += table.coordinates.columns;
  return table;
}

/// Returns the positions of the rows to skip. `first_row` is the number of rows on lower ranks.
std::vector<std::int64_t> rows_to_skip(const HostObjects& objects, std::int64_t first_row,
                                       const RowRules& rules, const RegionFinderOptions& options) {
  std::vector<std::int64_t> skipped;
  std::vector<double> row;
  for (std::int64_t i = 0; i < objects.size; ++i) {
    row.assign(objects.coordinates(i).begin(), objects.coordinates(i).end());
    row.insert(row.end(), objects.values(i).begin(), objects.values(i).end());
    if (rules.weighted) row.push_back(objects.weights[i]);
    const RowFault fault = fault_of(row, rules);
    if (fault == RowFault::none) continue;
    const std::int64_t number = first_row + i + 1;
    if (options.fitness == FitnessKind::custom) {
      throw DataError("row " + std::to_string(number) +
                      " has a missing or impossible value; a fitness of your own knows the "
                      "objects by their rows, so leave it out of both");
    }
    if (is_bad(fault) && !options.skip_bad_rows) {
      throw DataError(fault_error(number, row, rules));
    }
    skipped.push_back(i);
  }
  return skipped;
}

void keep_rows(const HostObjects& objects, const std::vector<std::int64_t>& skipped,
               ObjectTable& table) {
  for (std::int64_t i = 0; i < objects.size; ++i) {
    if (std::ranges::binary_search(skipped, i)) continue;
    if (table.parts.distances) {
      table.append_distances(objects.distances(i), skipped);
    } else {
      table.coordinates.append(objects.coordinates(i));
    }
    if (table.parts.values) table.values.append(objects.values(i));
    if (table.parts.labels) table.labels.push_back(objects.labels[i]);
    if (table.parts.weights) table.weights.push_back(objects.weights[i]);
  }
}

}  // namespace

ObjectTable table_from_memory(const ExecutionSpace& exec, const RegionData& data,
                              const RegionFinderOptions& options, const Context& context) {
  ObjectTable table = empty_table(data, options, context.ranks);
  const HostCommunicator& shards = table.rows.shards;
  const RowRules rules = table.rules(options.metric, context.diagnostics);
  std::optional<HostObjects> objects;
  together(context.ranks, [&] { objects.emplace(exec, data, table); });

  const HostCommunicator::Share rows = shards.share(objects->size);
  std::vector<std::int64_t> skipped;
  together(context.ranks, [&] { skipped = rows_to_skip(*objects, rows.first, rules, options); });
  const HostCommunicator::Share kept = shards.share(objects->size - std::ssize(skipped));
  if (!options.skip_bad_rows) require_few_missing(rows.total - kept.total, rows.total);
  warn_of_skipped(rows.total - kept.total, rows.total, context.diagnostics);

  keep_rows(*objects, skipped, table);
  table.rows.ranges = {{rows.first, kept.first, kept.count, skipped}};
  table.rows.all_rows = rows.total;
  table.rows.all_objects = kept.total;
  const int last_class = table.labels.empty() ? -1 : std::ranges::max(table.labels);
  name_classes(table.classes, shards.max_of(last_class) + 1);
  return table;
}

}  // namespace shoal::detail
