// Tests dates in the forms in which people and programs write them.

#include <cmath>
#include <ctime>
#include <shoal/io/dates.hpp>

#include "io/support.hpp"

namespace shoal::io::test {
namespace {

using Dates = Files;
using Times = std::vector<double>;

constexpr double midnight = 1710288000;  // 13 March 2024
constexpr double afternoon = midnight + 14 * 3600 + 30 * 60;
constexpr int day = 86'400;

Times series(double first, double step, int count) {
  Times times;
  for (int i = 0; i < count; ++i) times.push_back(first + i * step);
  return times;
}

/// Returns a table whose times the C library has written.
std::string table_of(const Times& times, const std::string& format,
                     const std::string& head = "t|x\n", const std::string& tail = "|1.5\n") {
  std::string text = head;
  for (const double time : times) {
    const auto seconds = static_cast<std::time_t>(time);
    std::tm fields{};
    std::string cell(100, '\0');
    cell.resize(
        std::strftime(cell.data(), cell.size(), format.c_str(), gmtime_r(&seconds, &fields)));
    text += cell + tail;
  }
  return text;
}

TEST(ParseDate, ReadsIso8601ToTheBit) {
  const std::vector<std::pair<std::string, double>> cases = {
      {" 2024-03-13 ", midnight},
      {"2024-03-13T14", afternoon - 1800},
      {"2024-03-13t14:30z", afternoon},
      {"2024-03-13 14:30 UTC", afternoon},
      {"2024-03-13T1430", afternoon},
      {"20240313T143007Z", afternoon + 7},
      {"20240313T14:30:07,5", afternoon + 7.5},
      {"2024-03-13T14:30:07.123456789", afternoon + 7 + 123456789 / 1e9},
      {"2024-03-13T14:30:08.1", afternoon + 8 + 0.1},
      {"2024-03-13T20:00:00+05:30", afternoon},
      {"2024-03-13T14:00:00-0030", afternoon},
      {"2024-03-13T06:30 -08", afternoon},
      {"2024-03-12T24:00:00", midnight},
      {"2024-03-12T23:59:60", midnight},
      {"1969-12-31T23:59:59.25", -0.75},
      {"0001-01-01", -62135596800},
  };
  for (const auto& [text, time] : cases) EXPECT_EQ(parse_date(text), time) << text;
  for (const char* text :
       {"", "20240313", "2023-02-29", "24-03-13", "2024-03-13T", "2024-03-13T25:00",
        "2024-03-13T14:30:07.", "2024-03-13T14:60:07", "2024-03-13T14:30:61", "2024-03-13T143",
        "2024-03-13T14:30+24", "2024-03-13T14:30 IST", "2024-03-13x", "2024-03-13T14:30-x",
        "2024-03-13T14:380", "13/03/2024"}) {
    EXPECT_EQ(parse_date(text), std::nullopt) << text;
  }
}

TEST(ParseDate, InAnyFormNeedsOneReading) {
  for (const char* text : {"2024-03-13", "20240313", "13/03/2024", "March 13, 2024"}) {
    EXPECT_EQ(parse_date_in_any_form(text), midnight) << text;
  }
  for (const char* text : {"01/03/2024", "14:30", "1710288000", ""}) {
    EXPECT_EQ(parse_date_in_any_form(text), std::nullopt) << text;
  }
}

TEST_F(Dates, InUsualFormsNeedNoOption) {
  struct Form {
    const char* format;
    int step;
    int hours_ahead = 0;
  };
  const std::vector<Form> forms = {{"%Y%m%d", day},
                                   {"%Y%m%d.0", day},
                                   {"%Y%m%d%H%M", 420},
                                   {"%Y%m%d%H%M%S", 427},
                                   {"%Y/%m/%d %T", 427},
                                   {"%m/%d/%Y %R", 420},
                                   {"%-m/%-d/%y %-I:%M:%S %p", 427},
                                   {"%d/%m/%Y", day},
                                   {"%d.%m.%Y, %H.%M.%S", 427},
                                   {"%d-%b-%y", day},
                                   {"%e %B %Y %-I%P", 3600},
                                   {"%B %-d, %Y %I:%M %p", 420},
                                   {"%A, %B %d, %Y", day},
                                   {"%d%b%Y:%T", 427},
                                   {"%a, %d %b %Y %T GMT", 427},
                                   {"%a %b %e %T %Y", 427},
                                   {"%a %b %e %T PST %Y", 427, -8},
                                   {"%a %b %d %T +0100 %Y", 427, 1},
                                   {"[%d/%b/%Y:%T -0700]", 427, -7},
                                   {"%F %T +0200 CEST", 427, 2},
                                   {"%a %b %d %Y %T GMT+0100 (Central Europe)", 427, 1},
                                   {"%Y:%m:%d %T", 427},
                                   {"%F %r", 427}};
  for (const auto& [format, step, hours_ahead] : forms) {
    SCOPED_TRACE(format);
    const std::string text = table_of(series(midnight + 3600 * hours_ahead, step, 220), format);
    const Table table = read(text, {.time = "t"});
    EXPECT_EQ(table.error, "");
    EXPECT_TRUE(table.dates);
    EXPECT_EQ(table.times, series(midnight, step, 220));
    const ReadOptions again = {.time = "t", .time_format = table.time_format, .block_bytes = 99};
    EXPECT_EQ(read(text, again).times, table.times);
  }
}

TEST_F(Dates, MayLackTheirTimeOfDayTheirDayOrTheirYear) {
  EXPECT_EQ(read("t,x\n3/13/2024,1\n3/13/2024 14:30,2\n", {.time = "t"}).times,
            (Times{midnight, afternoon}));
  EXPECT_EQ(read("t,x\n1970-01,1\n1970-02,2\n", {.time = "t"}).times, (Times{0, 31 * day}));
  const Table syslog = read("t,x\nJan  1 00:00:07,1\nFeb 29 00:00:00,2\n", {.time = "t"});
  EXPECT_EQ(syslog.times, (Times{946684807, 946684800 + 59 * day}));
  EXPECT_TRUE(holds(syslog.notes, "in the year 2000"));
}

TEST_F(Dates, MaySpanColumns) {
  const Times times = series(midnight, 7 * 3600, 30);
  const Table two = read(table_of(times, "%T|%d/%m/%Y", "Time|Date|x\n"), {.time = "Date,Time"});
  EXPECT_EQ(two.times, times);
  EXPECT_EQ(two.columns, (std::vector<Column>{{"x", 3}}));
  EXPECT_EQ(read(table_of(times, "%Y|%-m|%-d|%-H", "y|m|d|h|x\n"), {.time = "1-4"}).times, times);
  const std::string gap = "d,t,x\n2024-03-13,,1\n2024-03-13,14:30,2\n";
  EXPECT_EQ(read(gap, {.time = "d,t", .skip_bad_rows = true}).times, Times{afternoon});
  EXPECT_TRUE(holds(read("x,t,d\n1,14:30,2024-03-13\n", {.time = "t"}).error, "pass --time 3,2"));
  EXPECT_TRUE(holds(read(gap, {.time = "d,d"}).error, "as the time twice"));
}

TEST_F(Dates, AreNotMistakenForCountersAndUnixTimes) {
  for (const double first : {1.0, 20230101.0, 10000101.0, 1710288000.0, 2023010100.0, 1.7e12}) {
    std::string text = "t,x\n";
    for (const double time : series(first, 1, 60))
      text += std::to_string(std::llround(time)) + ",1\n";
    const Table table = read(text, {.time = "t"});
    EXPECT_FALSE(table.dates) << first;
    EXPECT_EQ(table.times, series(first, 1, 60));
  }
  EXPECT_EQ(read("t,x\n20240313,1\n", {.time = "t", .time_format = "number"}).times,
            Times{20240313});
}

TEST_F(Dates, ThatLookLikeACountOfDaysMakePlainDurationsDays) {
  EXPECT_EQ(plain_duration_unit(read("t,x\n20240313,1\n", {.time = "t"}).time_format), day);
  EXPECT_EQ(plain_duration_unit(read("t,x\n2024-03-13,1\n", {.time = "t"}).time_format), 1);
}

TEST_F(Dates, InDoubtAreSettledByLaterRowsByTheFirstFileOrByTheUser) {
  const Times long_run = series(midnight - 12 * day, 300, 4000);
  const std::string text = table_of(long_run, "%m/%d/%Y %R");
  EXPECT_EQ(read(text, {.time = "t"}).times, long_run);
  EXPECT_EQ(read(gzipped(text), {.time = "t"}).time_format, "%m/%d/%Y");

  const std::string doubtful = write("b", "t,x\n01/04/2024,1\n");
  EXPECT_TRUE(holds(read_files({doubtful}, {.time = "t"}).error,
                    "line 2, column 1 \"t\": \"01/04/2024\" does not tell the day from the month"));
  EXPECT_TRUE(holds(read_files({doubtful}, {.time = "t"}).error,
                    "--time-format '%d/%m/%Y' or --time-format '%m/%d/%Y'"));
  const Times both = {midnight, midnight + 19 * day};
  EXPECT_EQ(read_files({write("a", "t,x\n13/03/2024,1\n"), doubtful}, {.time = "t"}).times, both);
  EXPECT_EQ(read_files({write("a", "t,x\n2024-03-13,1\n"), doubtful},
                       {.time = "t", .time_format = "%d/%m/%Y"})
                .times,
            both);
  EXPECT_EQ(read_files({write("a", "t,x\n13/03/2024,1\n"), write("c", "t,x\n1 Apr 2024,1\n")},
                       {.time = "t", .time_format = "%d/%m/%Y"})
                .times,
            both);
  EXPECT_TRUE(holds(read("t,x\n24/03/13,1\n24/03/14,1\n", {.time = "t"}).error, "'%y/%m/%d'"));
}

TEST_F(Dates, TakeAFormatFromArffOrTheUser) {
  const Times times = series(midnight - 12 * day, 61, 5);
  const std::string head =
      "@relation r\n@attribute t date \"dd/MM/yyyy 'at' hh:mm:ss.SSS a\"\n@attribute x "
      "real\n@data\n";
  EXPECT_EQ(
      read(table_of(times, "'%d/%m/%Y at %I:%M:%S.000 %p'", head, ",1\n"), {.time = "t"}).times,
      times);
  EXPECT_EQ(
      read("t,x\n2024.073 14h30m00.5+0000,1\n", {.time = "t", .time_format = "%Y.%j %Hh%Mm%S.%f%z"})
          .times,
      Times{afternoon + 0.5});
}

TEST_F(Dates, ThatDoNotFitAreNamed) {
  const std::string text = "t,x\n13/03/2024,1\n14/03/2024,1\n03/15/2024,1\n";
  const auto error = [&](const char* format) {
    return read(text, {.time = "t", .time_format = format}).error;
  };
  EXPECT_TRUE(
      holds(error(""), "line 4, column 1 \"t\": \"03/15/2024\" is not a date in the format"));
  EXPECT_TRUE(holds(error("%Y/%m/%d"), "; pass --time-format '%d/%m/%Y'"));
  EXPECT_TRUE(holds(error("dd/MM/yyyy"), "; pass --time-format '%d/%m/%Y'"));
  for (const char* wrong : {"%Q", "%d/%M/%Y", "%Y%Y", "%Y%", "iso"}) {
    EXPECT_TRUE(holds(error(wrong), "usage: --time-format")) << wrong;
  }
  EXPECT_TRUE(holds(read("t,x\nnoon,1\n", {.time = "t"}).error, "neither a number nor a date"));
}

}  // namespace
}  // namespace shoal::io::test
