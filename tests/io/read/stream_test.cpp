// Tests pipes that stall or never end, and the progress that is reported for files.

#include <unistd.h>

#include <array>
#include <thread>

#include "descriptor.hpp"
#include "io/support.hpp"

namespace shoal::io::test {
namespace {

/// Makes stdin a pipe that stays open until close().
class Stdin : public testing::Test {
 public:
  Stdin() {
    std::array<int, 2> ends{};
    EXPECT_EQ(::pipe(ends.data()), 0);
    const Descriptor reading(ends[0]);
    writing_ = Descriptor(ends[1]);
    ::dup2(reading.get(), STDIN_FILENO);
  }
  ~Stdin() override { restore(); }

  bool send(std::string_view bytes) {
    return ::write(writing_.get(), bytes.data(), bytes.size()) == std::ssize(bytes);
  }
  void close() { writing_ = Descriptor(); }
  void restore() { ::dup2(original_.get(), STDIN_FILENO); }

 private:
  Descriptor original_{::dup(STDIN_FILENO)};
  Descriptor writing_;
};

TEST_F(Stdin, DeliversRowsWhileItIsOpenAndLetsGo) {
  send("x,y\n" + repeated("1,2\n", 20) + "3,");
  TableReader reader({"-"}, {.threads = 3});
  EXPECT_FALSE(reader.repeatable());
  EXPECT_FALSE(reader.progress());
  Chunk chunk;
  ASSERT_TRUE(reader.next(chunk));
  EXPECT_EQ(chunk.rows(), 20);
  send("4\n");
  ASSERT_TRUE(reader.next(chunk));
  EXPECT_EQ(chunk.values, (std::vector<double>{3, 4}));
}

TEST_F(Stdin, ReportsABadRowWhileItIsOpen) {
  send(gzipped(repeated("1,2\n", 2000) + "1,oops\n"));
  EXPECT_TRUE(holds(read_files({"-"}, {.threads = 2}).error, "stdin, line 2001, column 2"));
}

TEST_F(Stdin, IsJudgedByItsShareOfSkippedRowsOnlyAtTheEnd) {
  std::thread writer([&] {
    send(repeated("1,2\n", 100'000) + repeated("1,NA\n", 9000) + repeated("1,2\n", 200'000));
    close();
  });
  const auto table = read_files({"-"});
  writer.join();
  EXPECT_EQ(table.error, "");
  EXPECT_EQ(table.values.size(), 600'000U);
}

TEST_F(Stdin, MayHoldNpy) {
  send(npy("'<f8'", "(2, 2)", raw<double>({1, 2, 3, 5})));
  close();
  EXPECT_EQ(read_files({"-"}).values, (std::vector<double>{1, 2, 3, 5}));
}

TEST_F(Files, ProgressRisesToOneOverAllInputs) {
  const std::string rows = repeated("1,2\n", 5000);
  TableReader reader({write("a", rows), write("b", rows)}, {.block_bytes = 4000});
  EXPECT_TRUE(reader.repeatable());
  std::int64_t done = 0;
  for (Chunk chunk; reader.next(chunk);) {
    done += chunk.input_rows;
    EXPECT_NEAR(reader.progress().value_or(-1), static_cast<double>(done) / 10000, 0.01);
  }
  EXPECT_EQ(done, 10000);
}

}  // namespace
}  // namespace shoal::io::test
