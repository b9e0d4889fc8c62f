#include "input_set.hpp"

#include <shoal/detail/message.hpp>
#include <shoal/each_rank.hpp>
#include <shoal/io/messages.hpp>

namespace shoal::io {

InputSet::InputSet(const std::vector<std::string>& paths, const ReadOptions& options, Plan plan,
                   Context context)
    : context_(std::move(context)), is_weighted_(!options.weight.empty()) {
  const HostCommunicator& ranks = context_.ranks;
  const bool same_paths = same_on_all_ranks(ranks, paths);
  // Sorting puts the rows of files that lie side by side in order too.
  if ((plan.merge_by_time && !options.sort_by_time) || !same_paths) {
    const std::string what = same_paths ? "--merge-by-time" : "a file for each rank";
    if (options.time.empty()) throw InvalidArgument(what + " needs --time");
    if (options.sort_by_time) throw InvalidArgument("--sort-by-time does not go with " + what);
    if (plan.read_on_one_rank)
      throw InvalidArgument("--watch and --print-rows do not go with " + what);
    std::deque<std::string> own;
    // Each rank gets a run of consecutive files, so that the order of the ranks is that of the
    // files.
    for (std::int64_t i = 0; i < std::ssize(paths); ++i) {
      const std::int64_t reader = i * ranks.size() / std::ssize(paths);
      if (!same_paths || reader == ranks.rank()) own.push_back(paths[i]);
    }
    open_side_by_side(std::move(own), options);
    return;
  }

  if (ranks.rank() == 0) own_paths_ = paths;
  std::optional<ReadSplit> split;
  if (!ranks.alone() && !plan.read_on_one_rank && !options.sort_by_time) {
    split = plan_split(paths, ranks, (plan.buffer + ranks.size() - 1) / ranks.size());
  }
  if (split) {
    mode_ = Mode::split;
    on_each_rank(ranks, [&] { own_.emplace_back(paths, options, context_, *split); });
  } else {
    if (!ranks.alone())
      context_.diagnostics.note("rank 0 reads this input alone, and deals it out");
    on_first_rank(ranks, [&] { own_.emplace_back(paths, options, context_); });
  }
  adopt_columns(0);
}

/// Opens the files for a merge by time. The first file with rows settles the columns, as it does
/// when files are read one after another.
void InputSet::open_side_by_side(std::deque<std::string> paths, ReadOptions options) {
  mode_ = Mode::merged;
  // Every file is open and is read ahead at once, so each gets fewer threads and less memory.
  options.threads = std::max(options.threads / std::max(static_cast<int>(paths.size()), 1), 1);
  if (paths.size() > 4) options.block_bytes /= 4;

  const HostCommunicator& ranks = context_.ranks;
  for (int first = 0; columns_.empty(); ++first) {
    if (first == ranks.size()) throw DataError("the input has no rows");
    on_each_rank(ranks, [&] {
      while (ranks.rank() == first && own_.empty() && !paths.empty()) {
        open_next(paths, options);
      }
    });
    adopt_columns(first);
  }
  options.model_columns = without_weight();
  options.time_format = time_format_;
  on_each_rank(ranks, [&] {
    while (!paths.empty()) open_next(paths, options);
    for (const CheckedReader& input : own_) {
      const std::string name = input_name(input.reader().files().front().path);
      if (!input.reader().repeatable()) {
        throw InvalidArgument("only files can be merged by time, and " + name + " is a pipe");
      }
      if (input.reader().has_dates() != has_dates_) {
        throw DataError("the times of " + name + " are " + (has_dates_ ? "numbers" : "dates") +
                        ", unlike those of the first file");
      }
    }
  });
}

void InputSet::open_next(std::deque<std::string>& paths, const ReadOptions& options) {
  try {
    own_.emplace_back(std::vector{paths.front()}, options, context_).hide_progress();
    own_paths_.push_back(paths.front());
  } catch (const NoRowsError& empty) {
    context_.diagnostics.note(empty.what());
  }
  paths.pop_front();
}

void InputSet::adopt_columns(int rank) {
  std::vector<std::string> names;
  std::vector<int> numbers;
  if (context_.ranks.rank() == rank && !own_.empty()) {
    const TableReader& reader = own_.front().reader();
    for (const Column& column : reader.columns()) {
      names.push_back(column.name);
      numbers.push_back(column.number);
    }
    has_dates_ = reader.has_dates();
    time_format_ = reader.time_format();
    repeatable_ = reader.repeatable();
  }
  detail::adopt(context_.ranks, rank, names, numbers, has_dates_, time_format_, repeatable_);
  for (std::size_t k = 0; k < names.size(); ++k) columns_.push_back({names[k], numbers[k]});
}

double InputSet::seconds() const {
  double total = 0;
  for (const CheckedReader& input : own_) total += input.seconds();
  return total;
}

}  // namespace shoal::io
