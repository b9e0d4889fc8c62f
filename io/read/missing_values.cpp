#include "read/missing_values.hpp"

#include <algorithm>
#include <limits>
#include <shoal/errors.hpp>
#include <utility>

#include <shoal/io/messages.hpp>
#include "read/advice.hpp"
#include "read/text/numbers.hpp"
#include "read/text/scanner.hpp"

namespace shoal::io {
namespace {

bool fits_float(double value) { return std::abs(value) <= std::numeric_limits<float>::max(); }

/// Returns the fewest digits that MissingValues matches with the value.
std::string number_text(double value) {
  std::array<char, 32> text{};
  char* const last = text.data() + text.size();
  const bool is_float = fits_float(value) && static_cast<float>(value) == value;
  return {text.data(), is_float ? std::to_chars(text.data(), last, static_cast<float>(value)).ptr
                                : std::to_chars(text.data(), last, value).ptr};
}

class MissingFilter : public Decoder {
 public:
  MissingFilter(std::unique_ptr<Decoder> inner, MissingValues missing)
      : inner_(std::move(inner)), missing_(std::move(missing)) {
    schema = inner_->schema;
  }

  std::vector<ColumnProfile> profile() override {
    std::vector<ColumnProfile> profiles = inner_->profile();
    for (ColumnProfile& profile : profiles) {
      profile.missing += static_cast<int>(
          std::erase_if(profile.numbers, [&](double value) { return missing_.has_number(value); }));
    }
    return profiles;
  }

  void settle_times(Selection& selection, const std::string& given, bool is_first) override {
    inner_->settle_times(selection, given, is_first);
  }

  void select(const Selection& selection) override {
    selection_ = selection;
    inner_->select(selection);
    notes.insert(notes.begin(), inner_->notes.begin(), inner_->notes.end());
  }

  bool fetch(Block& block) override { return inner_->fetch(block); }
  void split(std::int64_t bytes, std::int64_t rows) override { inner_->split(bytes, rows); }
  bool pass() override { return inner_->pass(); }
  [[nodiscard]] double progress() const override { return inner_->progress(); }

  void decode(const Block& block, ParsedBlock& parsed) const override {
    inner_->decode(block, parsed);
    Chunk& chunk = parsed.chunk;
    std::vector<std::int64_t> rows;
    std::vector<std::string> reasons;
    const auto check = [&](std::int64_t row, int column, double value) {
      if (!missing_.has_number(value) || (!rows.empty() && rows.back() == row)) return;
      rows.push_back(row);
      if (reasons.size() == reported_rows) return;
      reasons.push_back("a row of " + schema.input + ", column " + schema.title(column) + ": " +
                        number_text(value) + " stands for a missing value");
    };
    const double* value = chunk.values.data();
    for (std::int64_t row = 0; row < chunk.rows(); ++row) {
      for (int k = 0; k < selection_.coordinates; ++k) {
        if (!missing_.has_number(value[k])) continue;
        parsed.gaps.resize(selection_.coordinates);
        ++parsed.gaps[k];
      }
      for (const int column : selection_.columns) check(row, column, *value++);
      if (selection_.time >= 0 && !selection_.dates) check(row, selection_.time, chunk.times[row]);
    }
    parsed.listed_rows = std::ssize(rows);
    if (!rows.empty()) skip_rows(rows, reasons, parsed);
  }

 private:
  /// Skips kept rows, and keeps the excuses and reasons of all skipped rows in the order of rows.
  static void skip_rows(const std::vector<std::int64_t>& rows,
                        const std::vector<std::string>& reasons, ParsedBlock& parsed) {
    const std::vector<std::int64_t> earlier = parsed.chunk.skipped;
    const std::vector<bool> earlier_excused = std::exchange(parsed.excused, {});
    const std::vector<std::string> earlier_reasons = std::exchange(parsed.reasons, {});
    parsed.chunk.skip(rows);
    std::size_t old = 0;
    for (const std::int64_t row : parsed.chunk.skipped) {
      const bool is_old = old < earlier.size() && earlier[old] == row;
      if (const std::size_t done = parsed.excused.size(); done < reported_rows) {
        parsed.reasons.push_back(is_old ? earlier_reasons[old] : reasons[done - old]);
      }
      parsed.excused.push_back(!is_old || earlier_excused[old]);
      old += is_old ? 1 : 0;
    }
  }

  std::unique_ptr<Decoder> inner_;
  MissingValues missing_;
  Selection selection_;
};

/// Tells whether people would choose this number to mark a gap, given how often it occurs.
bool looks_like_code(double value, std::ptrdiff_t count) {
  const std::string text = number_text(std::abs(value));
  const bool nines = text.starts_with("99") && text.find_first_not_of("9.") == std::string::npos;
  if (text.starts_with("999") && (nines || value < 0)) return true;
  constexpr double huge = 1e19;
  return count >= 3 &&
         (nines || std::abs(value) > huge || (value < 0 && value == std::floor(value)));
}

/// Returns the least or the greatest number, or both, if it looks like a code and lies far from all
/// others. Those must vary as measurements do.
std::vector<double> codes_among(std::vector<double> numbers) {
  std::erase_if(numbers, [](double value) { return !is_coordinate(value); });
  if (numbers.empty()) return {};
  std::vector<double> codes;
  const auto [low, high] = std::ranges::minmax(numbers);
  for (const double end : {low, high}) {
    if (!looks_like_code(end, std::ranges::count(numbers, end))) continue;
    std::vector<double> others = numbers;
    std::erase(others, end);
    std::ranges::sort(others);
    others.erase(std::unique(others.begin(), others.end()), others.end());
    constexpr std::size_t least_distinct = 10;
    // A code such as -9999 stands out even beside a few values, if none of them is negative.
    const bool is_plain = end <= -999 && number_text(end).starts_with("-99");
    if (is_plain && !others.empty() && others.front() >= 0) {
      codes.push_back(end);
      continue;
    }
    if (others.size() < least_distinct) continue;
    const std::size_t tenth = others.size() / 10;
    const double spread = others[others.size() - 1 - tenth] - others[tenth];
    if (std::max(others.front() - end, end - others.back()) > 2 * spread) codes.push_back(end);
  }
  return codes;
}

}  // namespace

MissingValues::MissingValues(const std::string& list) {
  if (list.empty()) return;
  const Scanner scanner(',', Quoting::csv);
  const std::string line = list + '\n';
  Record record;
  scanner.record(line, record);
  if (record.state != Record::State::whole || record.text.size() != line.size()) {
    throw InvalidArgument("--missing " + excerpt(list) + " is no list of numbers and words");
  }
  for (const Cell& cell : record.cells) {
    texts_.push_back(folded(scanner.unescaped(cell)));
    const auto value = parse_number(cell.text, {});
    if (!value) continue;
    numbers_.push_back(*value);
    // A file of 32-bit floats holds -999.9 only roughly.
    if (fits_float(*value)) numbers_.push_back(static_cast<float>(*value));
  }
}

bool MissingValues::has_number(double value) const {
  return std::ranges::find(numbers_, value) != numbers_.end();
}

bool MissingValues::find_text(std::string_view text) const {
  text = trimmed(text);
  return std::ranges::any_of(texts_, [&](const std::string& item) {
    return item.size() == text.size() && item == folded(text);
  });
}

std::unique_ptr<Decoder> without_missing_numbers(std::unique_ptr<Decoder> decoder,
                                                 MissingValues missing) {
  return std::make_unique<MissingFilter>(std::move(decoder), std::move(missing));
}

std::string warn_of_codes(const FileSchema& schema, const std::vector<ColumnProfile>& profiles,
                          const std::vector<int>& columns, const std::string& listed_already) {
  std::vector<int> coded;
  std::vector<std::string> codes;
  std::string list = listed_already;
  for (const int k : columns) {
    for (const double code : codes_among(profiles[k].numbers)) {
      if (coded.empty() || coded.back() != k) coded.push_back(k);
      if (std::ranges::count(codes, number_text(code)) > 0 || codes.size() == max_listed) continue;
      list += (list.empty() ? "" : ",") + codes.emplace_back(number_text(code));
    }
  }
  if (codes.empty()) return "";
  const bool one = codes.size() == 1;
  return schema.input + ": " + listed(codes) + (one ? " lies" : " lie") +
         " far from all else in column" + (coded.size() > 1 ? "s " : " ") + schema.titles(coded) +
         "; if " + (one ? "it stands" : "they stand") + " for a missing value, pass --missing " +
         shell_word(list);
}

}  // namespace shoal::io
