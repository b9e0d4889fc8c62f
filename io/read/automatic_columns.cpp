// Chooses the columns to cluster when the user names none, from their names and their first rows.

#include <algorithm>
#include <cmath>
#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>
#include "micro_cluster_columns.hpp"
#include "read/advice.hpp"
#include "read/columns.hpp"

namespace shoal::io {
namespace {

using Words = std::initializer_list<std::string_view>;

/// Fewer values than this can be in order by chance.
constexpr std::size_t least_ordered_rows = 10;

bool is_among(std::string_view word, Words words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// Splits a name such as "user_id", "User ID" or "userId" into words in lower case. A unit in
/// brackets is left out.
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  char previous = 0;
  for (const char c : name.substr(0, name.find_first_of("(["))) {
    const bool gap = std::string_view(" _-.:").find(c) != std::string_view::npos;
    const bool camel_case = c >= 'A' && c <= 'Z' && previous >= 'a' && previous <= 'z';
    if (gap || camel_case) words.emplace_back();
    if (!gap) words.back() += c;
    previous = c;
  }
  std::erase(words, "");
  for (std::string& word : words) word = folded(word);
  return words;
}

bool has_id_name(const FileSchema& schema, int column) {
  const std::vector<std::string> words = words_of(schema.names[column]);
  // pandas leaves its index without a name, and reads it back as "Unnamed: 0".
  if (words.empty()) return schema.named() && column == 0;
  const Words alone = {"index", "idx", "row", "rowid", "no", "nr", "#", "objectid", "fid", "uid"};
  return (words.size() == 1 && is_among(words[0], alone)) ||
         is_among(words.back(), {"id", "key"}) || is_among(words[0], {"id", "unnamed"});
}

template <class Test>
bool all_numbers(const ColumnProfile& profile, Test test) {
  return std::all_of(profile.numbers.begin(), profile.numbers.end(), test);
}

template <class Test>
bool all_steps(const ColumnProfile& profile, Test test) {
  const auto fails = [&](double before, double after) { return !test(after - before); };
  const std::vector<double>& numbers = profile.numbers;
  return std::adjacent_find(numbers.begin(), numbers.end(), fails) == numbers.end();
}

bool is_whole(const ColumnProfile& profile) {
  return all_numbers(profile, [](double value) { return value == std::floor(value); });
}

bool holds_classes(const std::string& name, const ColumnProfile& profile) {
  return is_among(folded(name), {"label", "class", "cluster", "target"}) && is_whole(profile);
}

bool looks_like_id(const FileSchema& schema, int column, const ColumnProfile& profile) {
  if (!is_whole(profile)) return false;
  if (has_id_name(schema, column)) return true;
  return profile.numbers.size() >= 2 * least_ordered_rows &&
         (all_steps(profile, [](double step) { return step > 0; }) ||
          all_steps(profile, [](double step) { return step == -1; }));
}

bool looks_like_time(const std::string& name, const ColumnProfile& profile) {
  const std::vector<std::string> words = words_of(name);
  const Words moments = {"timestamp", "datetime", "date", "epoch", "unixtime"};
  const auto has_word = [&](Words wanted) {
    return std::any_of(words.begin(), words.end(),
                       [&](const std::string& word) { return is_among(word, wanted); });
  };
  if (has_word(moments) || (words.size() == 1 && words[0] == "time")) return true;
  // A name such as "reaction time" may be a measurement, so it counts only if the values are in
  // order, as times of arrival are.
  const bool ordered = profile.numbers.size() >= least_ordered_rows &&
                       profile.numbers.front() != profile.numbers.back() &&
                       (all_steps(profile, [](double step) { return step >= 0; }) ||
                        all_steps(profile, [](double step) { return step <= 0; }));
  const auto is_epoch = [](double value) { return value >= 5e8; };  // in seconds or finer
  const auto is_yyyymmdd = [](double value) { return value >= 19000101 && value <= 21001231; };
  return ordered && (has_word({"time", "t", "ts", "year", "day", "seconds"}) ||
                     all_numbers(profile, is_epoch) || all_numbers(profile, is_yyyymmdd));
}

/// Returns how many columns come before the centroids if this is a micro_clusters.csv, or else 0.
int describing_columns(const FileSchema& schema) {
  const std::vector<std::string>& names = schema.names;
  const auto fixed = static_cast<int>(micro_cluster_columns.size());
  if (schema.width() <= fixed ||
      !std::ranges::equal(micro_cluster_columns, std::span(names).first(fixed)))
    return 0;
  return names[fixed] == count_column ? fixed + 1 : fixed;
}

/// Returns the --columns that leaves out, and names, the columns with many gaps or with text.
std::string advise_columns(std::vector<int> columns, const FileSchema& schema,
                           const std::vector<ColumnProfile>& profiles) {
  const std::vector<int> all = columns;
  std::vector<std::int64_t> gaps;
  std::int64_t rows = 0;
  for (const int k : columns) {
    const ColumnProfile& profile = profiles[k];
    rows = std::ssize(profile.numbers) + profile.missing + profile.words;
    gaps.push_back(profile.words > 0 ? rows : profile.missing);
  }
  const std::vector<int> gappy = take_gappy_columns(columns, gaps, 0, rows);
  if (columns.empty()) return columns_option(all, schema) + " --skip-bad-rows";
  return columns_option(columns, schema) +
         (gappy.empty() ? "" : " (which also avoids gaps or text in " + schema.titles(gappy) + ")");
}

/// Tells whether a column holds whole numbers that all differ.
bool names_each_row(const ColumnProfile& profile) {
  std::vector<double> numbers = profile.numbers;
  std::ranges::sort(numbers);
  return !numbers.empty() && std::ranges::adjacent_find(numbers) == numbers.end() &&
         std::ranges::all_of(numbers, [](double number) { return number == std::floor(number); });
}

/// Throws the DataError for columns that look like ids or times, with a choice among the others.
[[noreturn]] void fail_unfit(const std::vector<int>& unfit, const std::vector<int>& others,
                             const FileSchema& schema, const std::vector<ColumnProfile>& profiles) {
  std::vector<std::string> objections;
  std::string as_time;
  for (const int k : unfit) {
    const bool time = looks_like_time(schema.names[k], profiles[k]);
    objections.push_back("column " + schema.title(k) + " looks like " +
                         (time ? "a time" : "an id"));
    if (time && as_time.empty()) {
      as_time = "; for a stream by time, add --time " + std::to_string(k + 1);
    }
  }
  throw DataError(schema.input + ": " + listed(objections) +
                  (others.empty() ? "; there is no other numeric column, but you may insist with " +
                                        advise_columns(unfit, schema, profiles)
                                  : "; choose the columns with " +
                                        advise_columns(others, schema, profiles) + as_time));
}

/// Throws the DataError for an input whose numeric columns, if it has any, were all left out.
[[noreturn]] void fail_without_columns(std::vector<int> left_out, const FileSchema& schema,
                                       const std::vector<ColumnProfile>& profiles) {
  std::erase_if(left_out, [&](int k) { return profiles[k].numbers.empty(); });
  throw DataError(schema.input + " has no numeric column to cluster" +
                  (left_out.empty() ? ""
                                    : "; to use what numbers it has, pass " +
                                          advise_columns(left_out, schema, profiles)));
}

}  // namespace

bool is_row_counter(const FileSchema& schema, int column, const ColumnProfile& profile) {
  const std::vector<double>& numbers = profile.numbers;
  if (numbers.empty() || profile.missing > 0 || (numbers[0] != 0 && numbers[0] != 1)) return false;
  return all_steps(profile, [](double step) { return step == 1; }) &&
         (has_id_name(schema, column) || numbers.size() >= least_ordered_rows);
}

AutomaticColumns automatic_columns(const FileSchema& schema,
                                   const std::vector<ColumnProfile>& profiles, int label,
                                   const std::vector<int>& values, const std::vector<int>& kept) {
  std::vector<int> used;
  std::vector<int> counters;
  std::vector<int> classes;
  std::vector<int> others;
  std::vector<int> empty;
  std::vector<int> unfit;
  const int described = describing_columns(schema);
  for (int k = described; k < schema.width(); ++k) {
    if (k == label || std::ranges::count(values, k) > 0) continue;
    if (std::ranges::count(kept, k) > 0 && names_each_row(profiles[k])) continue;
    if (!profiles[k].numeric) {
      others.push_back(k);
    } else if (schema.width() > 1 && holds_classes(schema.names[k], profiles[k])) {
      classes.push_back(k);
    } else if (counters.empty() && schema.width() > 1 && is_row_counter(schema, k, profiles[k])) {
      counters.push_back(k);
    } else if (profiles[k].missing > std::ssize(profiles[k].numbers)) {
      empty.push_back(k);
    } else if (!profiles[k].numbers.empty() && (looks_like_time(schema.names[k], profiles[k]) ||
                                                looks_like_id(schema, k, profiles[k]))) {
      if (std::ranges::count(kept, k) == 0) unfit.push_back(k);
    } else {
      used.push_back(k);
    }
  }
  if (!unfit.empty()) fail_unfit(unfit, used, schema, profiles);
  if (used.empty()) {
    empty.insert(empty.end(), classes.begin(), classes.end());
    empty.insert(empty.end(), counters.begin(), counters.end());
    fail_without_columns(empty, schema, profiles);
  }
  std::string note = "using " + counted(std::ssize(used), "column") + ": " + schema.titles(used);
  if (!counters.empty()) note += "; left out as a row counter: " + schema.titles(counters);
  if (!classes.empty()) note += "; left out as classes: " + schema.titles(classes);
  if (!empty.empty()) note += "; left out as mostly empty: " + schema.titles(empty);
  if (!others.empty()) note += "; left out as not numeric: " + schema.titles(others);
  if (described > 0 && std::ranges::count(values, 1) == 0)
    note += "; these are micro-clusters, so --weight weight counts their rows";
  return {used, empty, note};
}

std::vector<int> choose_columns(const std::vector<std::string>& names,
                                const std::vector<std::optional<std::vector<double>>>& samples,
                                const std::vector<int>& other_roles,
                                const Diagnostics& diagnostics) {
  if (samples.size() != names.size()) throw InvalidArgument("each column needs a sample");
  std::vector<ColumnProfile> profiles;
  for (const auto& sample : samples) {
    ColumnProfile& profile = profiles.emplace_back(
        ColumnProfile{sample.has_value(), sample.value_or(std::vector<double>())});
    profile.missing = static_cast<int>(std::erase_if(profile.numbers, std::not_fn(is_coordinate)));
  }
  const AutomaticColumns choice =
      automatic_columns({"the table", names}, profiles, -1, other_roles, {});
  if (choice.used.size() + other_roles.size() < names.size()) diagnostics.warn(choice.note);
  return choice.used;
}

}  // namespace shoal::io
