#include "stream/stream_input.hpp"

#include <shoal/io/messages.hpp>
#include "job/each_rank.hpp"

namespace shoal::cli {

StreamInput::StreamInput(const std::vector<std::string>& paths, const io::ReadOptions& options,
                         Plan plan, Console& console) {
  const HostCommunicator& ranks = job_ranks();
  const bool same_paths = same_on_all_ranks(paths);
  if (plan.merge_by_time || !same_paths) {
    const std::string what = same_paths ? "--merge-by-time" : "a file for each rank";
    if (options.time.empty()) throw InvalidArgument(what + " needs --time");
    if (plan.read_on_one_rank) throw InvalidArgument("--print-rows does not go with " + what);
    std::deque<std::string> own;
    // In runs, so that the order of the ranks is that of the files.
    for (std::int64_t i = 0; i < std::ssize(paths); ++i) {
      const std::int64_t reader = i * ranks.size() / std::ssize(paths);
      if (!same_paths || reader == ranks.rank()) own.push_back(paths[i]);
    }
    open_side_by_side(std::move(own), options, console);
    return;
  }

  std::optional<io::ReadSplit> split;
  if (!ranks.alone() && !plan.read_on_one_rank) {
    split = io::plan_split(paths, ranks, (plan.buffer + ranks.size() - 1) / ranks.size());
  }
  if (split) {
    mode_ = Mode::split;
    on_each_rank([&] { own_.emplace_back(paths, options, console, *split); });
  } else {
    if (!ranks.alone()) console.note("rank 0 reads this input alone, and deals it out");
    on_first_rank([&] { own_.emplace_back(paths, options, console); });
  }
  adopt_columns(0);
}

/// The first file with rows settles the columns, as it does among files that follow each other.
void StreamInput::open_side_by_side(std::deque<std::string> paths, io::ReadOptions options,
                                    Console& console) {
  mode_ = Mode::merged;
  // Every file is open, and read ahead, at once.
  options.threads = std::max(options.threads / std::max(static_cast<int>(paths.size()), 1), 1);
  if (paths.size() > 4) options.block_bytes /= 4;

  const HostCommunicator& ranks = job_ranks();
  for (int first = 0; columns_.empty(); ++first) {
    if (first == ranks.size()) throw DataError("the input has no rows");
    on_each_rank([&] {
      while (ranks.rank() == first && own_.empty() && !paths.empty()) {
        open_next(paths, options, console);
      }
    });
    adopt_columns(first);
  }
  options.model_columns = columns_;
  on_each_rank([&] {
    while (!paths.empty()) open_next(paths, options, console);
    for (const Input& input : own_) {
      const std::string name = io::input_name(input.reader().files().front().path);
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

void StreamInput::open_next(std::deque<std::string>& paths, const io::ReadOptions& options,
                            Console& console) {
  try {
    own_.emplace_back(std::vector{paths.front()}, options, console).hide_progress();
  } catch (const io::NoRowsError& empty) {
    console.note(empty.what());
  }
  paths.pop_front();
}

void StreamInput::adopt_columns(int rank) {
  std::vector<std::string> names;
  std::vector<int> numbers;
  if (job_ranks().rank() == rank && !own_.empty()) {
    const io::TableReader& reader = own_.front().reader();
    for (const io::Column& column : reader.columns()) {
      names.push_back(column.name);
      numbers.push_back(column.number);
    }
    has_dates_ = reader.has_dates();
    repeatable_ = reader.repeatable();
  }
  detail::adopt(job_ranks(), rank, names, numbers, has_dates_, repeatable_);
  for (std::size_t k = 0; k < names.size(); ++k) columns_.push_back({names[k], numbers[k]});
}

double StreamInput::seconds() const {
  double total = 0;
  for (const Input& input : own_) total += input.seconds();
  return total;
}

}  // namespace shoal::cli
