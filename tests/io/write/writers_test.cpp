#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <shoal/errors.hpp>
#include <shoal/io/csv_writer.hpp>
#include <shoal/io/table_writer.hpp>

#include "descriptor.hpp"
#include "io/support.hpp"

namespace shoal::io::test {
namespace {

namespace fs = std::filesystem;
using Writers = Files;

void publish(const std::string& path, std::string_view bytes) {
  OutputFile out(path);
  out.write(bytes);
  out.commit();
}

TEST_F(Writers, AnOutputAppearsOnlyWhenCommitted) {
  const std::string file = write("out", "old");
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  {
    OutputFile abandoned(file);
    abandoned.write("new");
    abandoned.flush();
  }
  EXPECT_EQ(bytes_of(file), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);

  fs::create_symlink(file, path("link"));
  publish(path("link"), "new");
  EXPECT_EQ(bytes_of(file), "new");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_THROW(publish(path("absent/out"), ""), IoError);
  EXPECT_THROW(publish(folder, ""), IoError);
}

TEST_F(Writers, FifosAndDevicesAreWrittenInPlace) {
  ASSERT_EQ(::mkfifo(path("fifo").c_str(), 0600), 0);
  const Descriptor reading(::open(path("fifo").c_str(), O_RDONLY | O_NONBLOCK));
  publish(path("fifo"), "abc");
  std::string got(8, '\0');
  EXPECT_EQ(::read(reading.get(), got.data(), got.size()), 3);
  ASSERT_TRUE(fs::is_fifo(path("fifo")));
  try {
    publish("/dev/full", "abc");
    FAIL();
  } catch (const IoError& error) {
    EXPECT_STREQ(error.what(), "cannot write /dev/full: No space left on device");
  }
}

TEST_F(Writers, CsvKeepsTextAsText) {
  OutputFile out(path("t.csv"));
  CsvWriter csv(out);
  csv.number(0.1).number(-1e300).integer(-5'000'000'000).empty().text("plain").end_row();
  for (const char* text :
       {"a,b", "say \"hi\"", "two\nlines", " pad", "=1+1", "+a", "-a", "@a", "\t=a", "-1"}) {
    csv.text(text);
  }
  csv.end_row();
  out.commit();
  EXPECT_EQ(bytes_of(path("t.csv")),
            "0.1,-1e+300,-5000000000,,plain\n"
            "\"a,b\",\"say \"\"hi\"\"\",\"two\nlines\",\" "
            "pad\",\"'=1+1\",\"'+a\",\"'-a\",\"'@a\",\"'\t=a\",-1\n");
}

TEST_F(Writers, TablesReadBackInEveryFormat) {
  const std::vector<double> values = {0.1, -1.0 / 3, 5e-324, 1e100, 123456.789, -7};
  const TableShape shape{.columns = {"z", "it's \"\u00E9\", ok"}, .rows = 3};
  for (const char* name : {"t.csv", "t.csv.gz", "t.npy", "t.npy.gz", "t.h5"}) {
    SCOPED_TRACE(name);
    TableWriter writer(path(name), shape);
    writer.write(std::span(values).first(2), std::vector{-1});
    EXPECT_THROW(writer.commit(), InvalidArgument);
    EXPECT_THROW(writer.write(values, std::vector{1, 2, 3}), InvalidArgument);
    writer.write(std::span(values).last(4), std::vector{0, 12});
    writer.commit();
    const Table table = read_files({path(name)}, {.label = "label"});
    EXPECT_EQ(table.columns, (std::vector<Column>{{shape.columns[0], 1}, {shape.columns[1], 2}}));
    EXPECT_EQ(table.values, values);
    EXPECT_EQ(table.labels, (std::vector<std::string>{"-1", "0", "12"}));
  }
  EXPECT_TRUE(bytes_of(path("t.csv.gz")).starts_with("\x1F\x8B"));
}

TEST_F(Writers, ChunksKeepTheirOrderOnAnyNumberOfThreads) {
  constexpr int chunks = 40;
  const auto write_table = [&](const std::string& file, int threads) {
    TableWriter writer(file, {.columns = {"x"}, .rows = chunks / 2 * 2001}, threads);
    for (int chunk = 0; chunk < chunks; ++chunk) {
      // A short chunk is encoded long before the long one above it.
      const std::size_t rows = chunk % 2 == 0 ? 2000 : 1;
      writer.write(std::vector<double>(rows, chunk / 7.0), std::vector<int>(rows, chunk));
    }
    writer.commit();
  };
  for (const std::string ending : {".csv", ".csv.gz", ".npy", ".h5"}) {
    SCOPED_TRACE(ending);
    write_table(path("one" + ending), 1);
    write_table(path("five" + ending), 5);
    EXPECT_TRUE(bytes_of(path("one" + ending)) == bytes_of(path("five" + ending)));
    const Table table = read_files({path("five" + ending)}, {.label = "label"});
    EXPECT_TRUE(std::ranges::is_sorted(table.values));
    EXPECT_EQ(table.values.back(), (chunks - 1) / 7.0);
  }
  EXPECT_THROW(write_table("/dev/full", 3), IoError);
}

}  // namespace
}  // namespace shoal::io::test
