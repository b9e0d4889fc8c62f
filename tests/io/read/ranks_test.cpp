#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <shoal/io/table_reader.hpp>

#include "world.hpp"

namespace shoal::test {
namespace {

/// Returns a table with a random kind of line break, and with blank lines, comments, gaps and cells
/// of many lines. Past the rows that settle the layout, it may hold a bad row or a quote that is
/// never closed.
std::string random_table(std::mt19937& random) {
  const auto pick = [&](const std::vector<std::string>& some) {
    return some[random() % some.size()];
  };
  const std::string end = pick({"\n", "\r\n", "\r"});
  const std::string long_cell = '"' + std::string(3000, 'z') + end + "z\"";
  std::string text = "x,y,kind" + end;
  for (int row = 0; row < 1300; ++row) {
    if (row > 1000 && random() % 10 == 0) {
      text += pick({"", "# \"", "NA,1,a", "1,2,\"a" + end + end + "b\"", "1,2," + long_cell,
                    "1,2,\"" + end + "\"\"" + end + '"'});
    } else if (row > 1000 && random() % 700 == 0) {
      text += pick({"1,oops,a", "1,2,\"open"});
    } else {
      text += std::to_string(random() % 1000) + ".5," + std::to_string(random() % 9) + ",k";
      text += std::to_string(row / 300);
    }
    if (row < 1299 || random() % 2 == 0) text += end;
  }
  return text;
}

/// Holds everything that a reader reports, so that two reads can be compared.
struct Account {
  std::vector<double> values;
  std::vector<int> labels;
  std::vector<std::int64_t> skipped;
  std::uint64_t digest = 0;
  std::vector<std::string> words;

  bool operator==(const Account&) const = default;
};

Account read_all(const std::vector<std::string>& paths, const io::ReadSplit& split) {
  io::TableReader reader(paths, {.columns = "x,y", .label = "kind", .threads = 1}, split);
  Account account;
  std::int64_t rows = 0;
  try {
    for (io::Chunk chunk; reader.next(chunk); rows += chunk.input_rows) {
      for (const double value : split.ranks.list_of(chunk.owner, chunk.values)) {
        account.values.push_back(value);
      }
      for (const int label : split.ranks.list_of(chunk.owner, chunk.labels)) {
        account.labels.push_back(label);
      }
      for (const std::int64_t row : chunk.skipped) account.skipped.push_back(rows + row);
      account.digest += chunk.fingerprint().digest;
      EXPECT_TRUE(chunk.owner == split.ranks.rank() || chunk.values.empty());
    }
  } catch (const DataError& error) {
    account.words.emplace_back(error.what());
  }
  for (const auto& words : {reader.classes(), reader.take_notes()}) {
    account.words.insert(account.words.end(), words.begin(), words.end());
  }
  std::ranges::sort(account.words);  // the order of the notes depends on the blocks
  return account;
}

TEST(SplitReader, ReadsTextAsOneRankDoesWhereverItIsCut) {
  const std::string path =
      world().list_of(0, testing::TempDir() + "shoal-split-" + std::to_string(::getpid()));
  std::mt19937 random(1);
  for (int trial = 0; trial < 24; ++trial) {
    const std::string text = random_table(random);
    if (world().rank() == 0) std::ofstream(path, std::ios::binary) << text;
    world().wait_for_all();
    const auto split = io::plan_split({path, path}, world(), 6 + trial * trial * 2);
    ASSERT_TRUE(split);
    const Account alone = read_all({path, path}, {});
    const Account shared = read_all({path, path}, *split);
    EXPECT_GE(alone.labels.size(), 1000);
    EXPECT_EQ(shared.words, alone.words) << trial;
    EXPECT_TRUE(shared == alone) << trial;
    world().wait_for_all();
  }
  if (world().rank() == 0) std::filesystem::remove(path);
}

}  // namespace
}  // namespace shoal::test
