#include "read/binary/npy_header.hpp"

#include <array>
#include <bit>
#include <shoal/errors.hpp>
#include <shoal/io/table_reader.hpp>

#include <shoal/io/messages.hpp>

namespace shoal::io {
namespace {

/// Reads the Python literal "{'descr': '<f8', 'fortran_order': False, 'shape': (3, 2), }".
class HeaderParser {
 public:
  HeaderParser(std::string_view text, const std::string& input) : rest_(text), input_(input) {}

  void parse(NpyHeader& header) {
    bool has_shape = false;
    sequence("{", "}", [&] {
      const std::string key = string();
      require(take(":"));
      if (key == "descr") {
        members(header);
      } else if (key == "shape") {
        header.shape = shape();
        has_shape = true;
      } else {
        header.fortran_order = take("True");
        require(key == "fortran_order" && (header.fortran_order || take("False")));
      }
    });
    require(has_shape && !header.members.empty());
  }

 private:
  void require(bool condition) const {
    if (!condition) {
      throw DataError(input_ + ": the .npy header is damaged, or nests its fields, at " +
                      excerpt(trimmed(rest_)));
    }
  }

  bool sees(std::string_view token) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    return rest_.starts_with(token);
  }

  bool take(std::string_view token) {
    if (!sees(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  template <class ParseItem>
  void sequence(std::string_view open, std::string_view close, ParseItem item) {
    require(take(open));
    while (!take(close)) {
      item();
      require(take(",") || sees(close));
    }
  }

  std::string string() {
    const char quote = sees("\"") ? '"' : '\'';
    require(take({&quote, 1}));
    std::string text;
    for (; !rest_.starts_with(quote); rest_.remove_prefix(1)) {
      require(rest_.size() >= 2);
      if (rest_[0] == '\\' && (rest_[1] == quote || rest_[1] == '\\')) rest_.remove_prefix(1);
      text += rest_[0];
    }
    rest_.remove_prefix(1);
    return text;
  }

  std::vector<std::uint64_t> shape() {
    std::vector<std::uint64_t> extents;
    sequence("(", ")", [&] {
      const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
      const auto extent = parse_count(digits);
      require(extent.has_value());
      extents.push_back(*extent);
      rest_.remove_prefix(digits.size());
      take("L");  // Python 2's long
    });
    return extents;
  }

  /// Reads a type such as "<f8", "|S12" or "<M8[ns]".
  Element element() {
    using Kind = Element::Kind;
    const std::string type = string();
    require(type.size() >= 2);
    if (type[1] == 'O') {
      throw DataError(input_ + " holds pickled Python objects; save it with a numeric dtype");
    }
    const auto size = parse_count(std::string_view(type).substr(2, type.find('[') - 2));
    require(size && *size <= max_line_bytes);
    const char foreign = std::endian::native == std::endian::little ? '>' : '<';
    Element element{Kind::other, type[1] == 'U' ? 4 * *size : *size, type[0] == foreign};
    if (type[1] == 'S') element.kind = Kind::bytes;
    if (type[1] == 'U') element.kind = Kind::utf32;
    constexpr std::array<std::pair<const char*, double>, 7> units = {{{"M8[D]", 86'400},
                                                                      {"M8[h]", 3600},
                                                                      {"M8[m]", 60},
                                                                      {"M8[s]", 1},
                                                                      {"M8[ms]", 1e-3},
                                                                      {"M8[us]", 1e-6},
                                                                      {"M8[ns]", 1e-9}}};
    for (const auto& [unit, tick] : units) {
      if (type.substr(1) == unit) element = {Kind::date, *size, element.swapped, tick};
    }
    if (std::has_single_bit(*size) && *size <= 8) {
      if (type[1] == 'f' && *size > 1) element.kind = Kind::real;
      if (type[1] == 'i') element.kind = Kind::signed_integer;
      if (type[1] == 'u' || type[1] == 'b') element.kind = Kind::unsigned_integer;
    }
    return element;
  }

  void members(NpyHeader& header) {
    require(header.members.empty());
    header.structured = sees("[");
    if (!header.structured) return header.members.push_back({"", element(), {}});
    sequence("[", "]", [&] {
      require(take("("));
      NpyHeader::Member member;
      member.name = string();
      require(take(","));
      member.element = element();
      if (take(",")) member.shape = shape();
      require(take(")"));
      header.members.push_back(std::move(member));
    });
  }

  std::string_view rest_;
  const std::string& input_;
};

}  // namespace

NpyHeader read_npy_header(ByteStream& stream) {
  const auto take = [&](std::size_t count) {
    std::string bytes(stream.peek(count));
    if (bytes.size() < count) throw DataError(stream.name() + ": the .npy header is cut short");
    stream.skip(count);
    return bytes;
  };
  constexpr int lead_bytes = 8;  // the magic string, and the major and minor version
  constexpr int magic_bytes = 6;
  const char version = take(lead_bytes)[magic_bytes];
  if (version < 1 || version > 3) throw DataError(stream.name() + ": unknown version of .npy");
  const std::string field = take(version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = 0; i < field.size(); ++i) {
    length |= std::size_t{static_cast<unsigned char>(field[i])} << 8 * i;
  }
  if (length > max_line_bytes) throw DataError(stream.name() + ": the .npy header is too long");
  NpyHeader header;
  header.bytes = lead_bytes + field.size() + length;
  HeaderParser(take(length), stream.name()).parse(header);
  if (version == 3) return header;
  // Names are in Latin-1 before version 3.
  for (NpyHeader::Member& member : header.members) {
    std::u32string name;
    for (const char c : member.name) name += static_cast<unsigned char>(c);
    member.name = to_utf8(name);
  }
  return header;
}

}  // namespace shoal::io
