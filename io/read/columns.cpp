#include "read/columns.hpp"

#include <algorithm>
#include <numeric>
#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>
#include "read/text/scanner.hpp"

namespace shoal::io {
namespace {

std::vector<int> first_columns(std::size_t count) {
  std::vector<int> columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

class NameIndex {
 public:
  explicit NameIndex(const FileSchema& schema) : schema_(schema) {
    for (int k = 0; k < schema.width(); ++k) columns_[folded(schema.names[k])].push_back(k);
  }

  [[nodiscard]] bool has(std::string_view name) const { return columns_.contains(folded(name)); }

  /// Finds a column by name. Among several, the exact spelling decides, and then the position
  /// `hint`.
  template <class Failure>
  [[nodiscard]] int find(std::string_view name, int hint = -1) const {
    if (!has(name)) {
      const std::string message = schema_.input + " has no column " + excerpt(name) + choices();
      if constexpr (std::same_as<Failure, InvalidArgument>)
        throw UnknownColumn(message, std::string(name));
      throw Failure(message);
    }
    const std::vector<int>& all = columns_.at(folded(name));
    std::vector<int> exact = all;
    std::erase_if(exact, [&](int k) { return schema_.names[k] != trimmed(name); });
    if (all.size() == 1 || exact.size() == 1) return all.size() == 1 ? all[0] : exact[0];
    if (std::binary_search(all.begin(), all.end(), hint)) return hint;
    throw Failure(schema_.input + " has several columns of one name: " + schema_.titles(all) +
                  "; give the number of the one to use");
  }

  [[nodiscard]] std::string choices() const {
    return (schema_.named() ? "; its columns are " : "; it has no header, and its columns are ") +
           schema_.titles(first_columns(schema_.names.size()));
  }

 private:
  const FileSchema& schema_;
  std::unordered_map<std::string, std::vector<int>> columns_;
};

/// Resolves one name, number or range. Digits count as a name only in quotes, or if no column has
/// that number.
std::vector<int> resolve(std::string_view item, bool quoted, const FileSchema& schema,
                         const NameIndex& index) {
  item = trimmed(item);
  const std::size_t dash = item.find('-');
  const auto first = parse_count(trimmed(item.substr(0, dash)));
  const auto last = dash == std::string::npos ? first : parse_count(trimmed(item.substr(dash + 1)));
  if (!quoted && first && last) {
    if (1 <= *first && *first <= *last && *last <= schema.names.size()) {
      std::vector<int> range(*last - *first + 1);
      std::iota(range.begin(), range.end(), static_cast<int>(*first) - 1);
      return range;
    }
    if (*first > *last && !index.has(item)) {
      throw InvalidArgument("the range of columns " + excerpt(item) + " runs backwards");
    }
  }
  return {index.find<InvalidArgument>(item)};
}

std::vector<int> resolve_list(const std::string& option, const std::string& list,
                              const FileSchema& schema, const NameIndex& index) {
  const Scanner scanner(',', Quoting::csv);
  const std::string line = list + '\n';
  Record record;
  scanner.record(line, record);
  std::vector<int> columns;
  for (const Cell& cell : record.cells) {
    if (trimmed(cell.text).empty() || columns.size() > schema.names.size()) break;
    const auto more = resolve(scanner.unescaped(cell), cell.quote != 0, schema, index);
    columns.insert(columns.end(), more.begin(), more.end());
  }
  const auto is_empty = [](const Cell& cell) { return trimmed(cell.text).empty(); };
  if (record.state != Record::State::whole || record.text.size() != line.size() ||
      std::any_of(record.cells.begin(), record.cells.end(), is_empty)) {
    throw InvalidArgument(option + " " + excerpt(list) +
                          " is no list of names, numbers and ranges");
  }
  return columns;
}

int resolve_one(const std::string& option, const std::string& name, const FileSchema& schema,
                const NameIndex& index) {
  if (name.empty()) return -1;
  const std::vector<int> columns = resolve(name, false, schema, index);
  if (columns.size() > 1) throw InvalidArgument(option + " takes one column, not " + excerpt(name));
  return columns[0];
}

void resolve_time(const std::string& time, const FileSchema& schema, const NameIndex& index,
                  Selection& selection) {
  if (time.empty()) return;
  const bool is_list = time.find(',') != std::string::npos && !index.has(time);
  const std::vector<int> columns =
      is_list ? resolve_list("--time", time, schema, index) : resolve(time, false, schema, index);
  if (columns.size() > max_time_columns) {
    throw InvalidArgument("--time takes at most " + counted(max_time_columns, "column") + ", not " +
                          excerpt(time));
  }
  selection.time = columns.front();
  selection.time_parts.assign(columns.begin() + 1, columns.end());
}

/// Matches a model's columns by position, for when it or the input has no names. It takes the
/// model's own positions or, if the input has just as many columns as the model, all of them.
std::vector<int> place_model_columns(const std::vector<Column>& model, Decoder& decoder,
                                     int label) {
  const FileSchema& schema = decoder.schema;
  std::vector<int> own;
  own.reserve(model.size());
  for (const Column& column : model) {
    // A model that was made from a micro_clusters.csv knows such columns by their titles.
    constexpr std::string_view title = "column_";
    const auto number = column.name.starts_with(title)
                            ? parse_count(column.name.substr(title.size()))
                            : std::nullopt;
    own.push_back(
        static_cast<int>(std::min<std::uint64_t>(number.value_or(column.number), max_columns)) - 1);
  }
  std::vector<int> all = first_columns(schema.names.size());
  std::erase(all, label);
  const auto is_there = [&](int k) { return std::binary_search(all.begin(), all.end(), k); };
  std::string doubt;
  if (!std::all_of(own.begin(), own.end(), is_there)) {
    if (all.size() == own.size() && std::is_sorted(own.begin(), own.end())) return all;
    doubt = "it has " + counted(schema.width(), "column") + ", while the model uses " +
            std::to_string(own.size()) + ", up to column " +
            std::to_string(*std::max_element(own.begin(), own.end()) + 1);
  } else if (all.size() > own.size()) {
    const std::vector<ColumnProfile> profiles = decoder.profile();
    for (const int k : own) {
      if (is_row_counter(schema, k, profiles[k])) {
        doubt = "its column " + schema.title(k) + " only counts the rows";
      }
    }
  }
  if (doubt.empty()) return own;
  throw DataError(schema.input + " cannot be matched with the model by names, and by position " +
                  doubt + "; pass --columns with the numbers of the model's " +
                  counted(std::ssize(model), "column") + ", in its order");
}

std::vector<int> find_model_columns(const std::vector<Column>& model, Decoder& decoder, int label,
                                    const NameIndex& index) {
  const auto has_name = [](const Column& column) { return !column.name.empty(); };
  std::vector<int> columns;
  if (decoder.schema.named() && std::any_of(model.begin(), model.end(), has_name)) {
    for (const Column& column : model) {
      columns.push_back(index.find<DataError>(column.name, column.number - 1));
    }
    return columns;
  }
  columns = place_model_columns(model, decoder, label);
  if (std::ssize(columns) < decoder.schema.width()) {
    decoder.notes.push_back("using the columns " + decoder.schema.titles(columns) + " by position");
  }
  return columns;
}

std::vector<int> all_but_row_names(Decoder& decoder) {
  const FileSchema& schema = decoder.schema;
  std::vector<int> columns = first_columns(schema.names.size());
  const ColumnProfile first = decoder.profile().front();
  if (columns.size() > 1 &&
      (first.numbers.empty() || (schema.named() && schema.names[0].empty()))) {
    columns.erase(columns.begin());
  }
  return columns;
}

void add_values(const std::vector<int>& values, Selection& selection) {
  std::vector<int>& columns = selection.columns;
  selection.coordinates = static_cast<int>(columns.size());
  for (const int k : values) {
    selection.values.push_back(static_cast<int>(std::ranges::find(columns, k) - columns.begin()));
    if (selection.values.back() == std::ssize(columns)) columns.push_back(k);
  }
}

template <class Failure>
void require_distinct(const Selection& selection, const FileSchema& schema) {
  std::vector<bool> taken(schema.names.size());
  for (const int k : selection.columns) {
    if (taken[k] || k == selection.label) {
      throw Failure(schema.input + ": column " + schema.title(k) + " is asked for " +
                    (taken[k] ? "twice" : "as a coordinate and as the label"));
    }
    taken[k] = true;
  }
  const std::vector<int> times = selection.time_columns();
  for (const int k : times) {
    const bool twice = std::ranges::count(times, k) > 1;
    if (!twice && !taken[k] && k != selection.label) continue;
    const std::string other = taken[k] ? "and as a coordinate" : "and as the label";
    throw Failure(schema.input + ": column " + schema.title(k) + " is asked for as the time " +
                  (twice ? "twice" : other));
  }
}

}  // namespace

std::vector<int> find_columns(const std::vector<std::string>& names, const std::string& list) {
  const FileSchema schema{"the table", names};
  return resolve_list("--columns", list, schema, NameIndex(schema));
}

Selection select_columns(Decoder& decoder, const ReadOptions& options) {
  const FileSchema& schema = decoder.schema;
  const NameIndex index(schema);
  const std::vector<Column>& model = options.model_columns;
  Selection selection{.limits_values = options.limits_values};
  selection.label = resolve_one("--label", options.label, schema, index);
  resolve_time(options.time, schema, index, selection);
  selection.is_for_model = !model.empty();
  std::vector<int> values;
  if (!options.values.empty()) values = resolve_list("--values", options.values, schema, index);
  if (!options.keep.empty()) selection.kept = resolve_list("--keep", options.keep, schema, index);
  const int weight = resolve_one("--weight", options.weight, schema, index);
  require_distinct<InvalidArgument>({values, selection.label}, schema);
  if (!options.columns.empty()) {
    selection.columns = resolve_list("--columns", options.columns, schema, index);
  } else if (!model.empty()) {
    selection.columns = find_model_columns(model, decoder, selection.label, index);
  } else if (options.unlisted == Unlisted::automatic) {
    std::vector<int> taken = selection.time_columns();
    taken.insert(taken.end(), values.begin(), values.end());
    taken.push_back(weight);
    const AutomaticColumns choice = automatic_columns(decoder.schema, decoder.profile(),
                                                      selection.label, taken, selection.kept);
    selection.columns = choice.used;
    decoder.empty_columns = choice.empty;
    decoder.notes.push_back(choice.note);
  } else if (options.unlisted == Unlisted::all) {
    selection.columns = all_but_row_names(decoder);
  }
  require_distinct<InvalidArgument>(selection, schema);
  if (!model.empty() && selection.columns.size() != model.size()) {
    throw InvalidArgument("--columns gives " + counted(std::ssize(selection.columns), "column") +
                          ", but the model has " + std::to_string(model.size()));
  }
  add_values(values, selection);
  if (std::ranges::count(selection.columns, weight) > 0) {
    throw InvalidArgument(schema.input + ": column " + schema.title(weight) +
                          " cannot be the weight, and be among the --columns or --values too");
  }
  if (weight >= 0) selection.columns.push_back(weight);
  require_distinct<InvalidArgument>(selection, schema);
  return selection;
}

Selection match_columns(const FileSchema& first, const Selection& selection,
                        const FileSchema& later) {
  if (!first.named() || !later.named()) {
    if (first.width() == later.width()) return selection;
    throw DataError(later.input + " has " + counted(later.width(), "column") + " and " +
                    first.input + " has " + std::to_string(first.width()) +
                    ", and there are no names in both to match them by");
  }
  const NameIndex index(later);
  const auto match = [&](int k) { return index.find<DataError>(first.names[k], k); };
  Selection matched = selection;
  for (int& k : matched.columns) k = match(k);
  for (int& k : matched.kept) k = match(k);
  for (int& k : matched.time_parts) k = match(k);
  if (selection.label >= 0) matched.label = match(selection.label);
  if (selection.time >= 0) matched.time = match(selection.time);
  require_distinct<DataError>(matched, later);
  return matched;
}

}  // namespace shoal::io
