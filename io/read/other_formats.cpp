// Refuses the common formats that Shoal does not read, each with a command that converts it.

#include <array>
#include <shoal/errors.hpp>

#include "read/advice.hpp"
#include "read/formats.hpp"
#include "read/text/sample.hpp"

namespace shoal::io {
namespace {

using namespace std::string_view_literals;

struct Format {
  std::string_view magic;
  /// If this is not empty, the first bytes must also hold it somewhere.
  std::string_view mark;
  std::string_view name;
  /// This is a command that takes the file and prints a table, or else, if it starts with "import",
  /// Python that leaves the file `f` as the data frame `t`.
  std::string_view converter;
  /// This says what the converter needs, where a system is unlikely to have that.
  std::string_view needs = "";
};

constexpr auto zip = "PK\x03\x04"sv;
constexpr auto excel = "import pandas; t=pandas.read_excel(f)"sv;
constexpr auto feather = "import pandas; t=pandas.read_feather(f)"sv;
constexpr auto stata = "import pandas; t=pandas.read_stata(f)"sv;
constexpr auto netcdf = "import xarray; t=xarray.open_dataset(f).to_dataframe().reset_index()"sv;

/// The first entry that matches decides.
constexpr auto binary_formats = std::to_array<Format>({
    {"\xFF\xFE\0\0"sv, "", "UTF-32 text", "iconv -f UTF-32 -t UTF-8"},
    {"\0\0\xFE\xFF"sv, "", "UTF-32 text", "iconv -f UTF-32 -t UTF-8"},
    {"\xFF\xFE", "", "UTF-16 text", "iconv -f UTF-16 -t UTF-8"},
    {"\xFE\xFF", "", "UTF-16 text", "iconv -f UTF-16 -t UTF-8"},
    {zip, "[Content_Types].xml", "an Excel workbook", excel},
    {zip, "docProps/", "an Excel workbook", excel},
    {zip, "xl/work", "an Excel workbook", excel},
    {zip, "_rels/", "an Excel workbook", excel},
    {zip, "opendocument.spreadsheet", "an OpenDocument spreadsheet", excel},
    {zip, ".npy", "a zip archive of NumPy arrays",
     "import numpy,pandas; a=max(numpy.load(f).values(),key=numpy.size); "
     "t=pandas.DataFrame(a).add_prefix(\"x\")"},
    {zip, "", "a zip archive", "unzip -p"},
    {"\xD0\xCF\x11\xE0", "", "an Excel workbook", excel},
    {"PAR1\x15", "", "a Parquet file", "import pandas; t=pandas.read_parquet(f)",
     "shoal.StreamClusterer().fit(path) reads it in Python; or, after `pip install pandas pyarrow` "
     "in a virtual environment, "},
    {"ARROW1\0"sv, "", "a Feather or Arrow file", feather},
    {"FEA1\0"sv, "", "a Feather file", feather},
    {"\xFF\xFF\xFF\xFF", "", "an Arrow stream",
     "import pyarrow; t=pyarrow.ipc.open_stream(f).read_pandas()"},
    {"CDF\x01", "", "a classic NetCDF file", netcdf},
    {"CDF\x02", "", "a classic NetCDF file", netcdf},
    {"CDF\x05", "", "a classic NetCDF file", netcdf},
    {"<stata_d", "", "a Stata file", stata},
    {"\x71\x02\x01"sv, "", "a Stata file", stata},
    {"\x72\x02\x01"sv, "", "a Stata file", stata},
    {"\x73\x02\x01"sv, "", "a Stata file", stata},
    {"MATLAB 5", "MAT-file", "a MATLAB file from before version 7.3",
     "import numpy,pandas,scipy.io; a=[v for k,v in scipy.io.loadmat(f).items() if k[0]!=\"_\"]; "
     "t=pandas.DataFrame(max(a,key=numpy.size)).add_prefix(\"x\")"},
    {"BZh", "1AY", "compressed, but not with gzip", "bzip2 -dc"},
    {"\xFD\x37zXZ", "", "compressed, but not with gzip", "xz -dc"},
    {"\x28\xB5\x2F\xFD", "", "compressed, but not with gzip", "zstd -dc"},
});

constexpr std::size_t marked_bytes = 256;

/// Without a byte order mark, UTF-16 shows in the zeros beside its ASCII letters.
std::optional<Format> unmarked_utf16(std::string_view start) {
  std::string zeros;
  for (const char c : start) zeros += c == 0 ? '0' : 'x';
  if (zeros == "x0x0x0x0") return Format{"", "", "UTF-16 text", "iconv -f UTF-16LE -t UTF-8"};
  if (zeros == "0x0x0x0x") return Format{"", "", "UTF-16 text", "iconv -f UTF-16BE -t UTF-8"};
  return {};
}

std::optional<Format> json(ByteStream& stream, std::string_view start) {
  if (start.starts_with(byte_order_mark)) start.remove_prefix(byte_order_mark.size());
  std::string opening(start);
  std::erase_if(opening, [](char c) { return c == ' ' || c == '\t' || is_line_break(c); });
  const auto opens = [&](std::string_view with) {
    return !opening.empty() && with.starts_with(opening.substr(0, 2));
  };
  if (opens("[{") || opens("[[")) {
    return Format{"", "", "JSON", "import pandas; t=pandas.read_json(f).rename(columns=str)"};
  }
  if (!opens("{\"")) return {};
  if (stream.peek(marked_bytes).find("\"FeatureCollection\"") != std::string::npos) {
    return Format{"", "", "GeoJSON",
                  "import json,pandas; t=pandas.DataFrame(dict(zip([\"longitude\",\"latitude\"],"
                  "p[\"geometry\"][\"coordinates\"]))|p[\"properties\"] "
                  "for p in json.load(open(f,\"rb\"))[\"features\"])"};
  }
  TextHead head(stream);
  if (const std::string line(head.peek_line());
      !content(line).ends_with('}') || head.ends_with(line)) {
    return Format{"", "", "JSON", "import pandas; t=pandas.read_json(f)"};
  }
  return Format{"", "", "JSON lines",
                "import json,pandas; "
                "t=pandas.json_normalize([json.loads(s) for s in open(f,\"rb\") if s.strip()])"};
}

std::optional<Format> recognise(ByteStream& stream, const ReadOptions& options) {
  const std::string start(stream.peek(8));
  for (const Format& format : binary_formats) {
    if (start.starts_with(format.magic) &&
        stream.peek(marked_bytes).find(format.mark) != std::string::npos) {
      return format;
    }
  }
  if (const auto format = unmarked_utf16(start)) return format;
  // A table may have a line of JSON above it.
  return options.skip_lines ? std::nullopt : json(stream, start);
}

}  // namespace

void refuse_other_formats(ByteStream& stream, const InputFile& input, const ReadOptions& options) {
  const auto format = recognise(stream, options);
  if (!format) return;
  std::string steps = "convert it with: ";
  std::string file = input.path;
  if (!input.repeatable) {
    file = "table";
    steps = "save it as the file table, and " + steps;
  } else if (!stream.length()) {
    file += ".plain";
    steps += "gzip -dc < " + shell_word(input.path) + " > " + shell_word(file) + " && ";
  }
  std::string command(format->converter);
  if (command.starts_with("import")) {
    command =
        "python3 -c 'import sys; f=sys.argv[1]; " + command + "; t.to_csv(sys.stdout,index=False)'";
  }
  throw DataError(stream.name() + " is " + std::string(format->name) + "; " +
                  std::string(format->needs) + steps + command + " " + shell_word(file) + " > " +
                  shell_word(file + ".csv"));
}

}  // namespace shoal::io
