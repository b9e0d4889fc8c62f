#include <algorithm>
#include <deque>
#include <limits>
#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>
#include "read/binary/binary_decoder.hpp"
#include "read/binary/hdf5_coding.hpp"
#include "read/binary/hdf5_filters.hpp"
#include "read/binary/hdf5_input.hpp"
#include "read/binary/hdf5_rows.hpp"
#include "read/binary/hdf5_storage.hpp"
#include "read/formats.hpp"

namespace shoal::io {
namespace {

using hdf5::check;
using hdf5::Handle;
using hdf5::VariableRows;
using Kind = Element::Kind;

template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Returns the bytes of a number that can stand for a missing one.
std::string absent_number(Element element) {
  if (element.kind == Kind::signed_integer) return bytes_of(INT64_MIN);
  if (element.kind == Kind::unsigned_integer) return bytes_of(UINT64_MAX);
  return element.size == sizeof(float) ? bytes_of<float>(NAN) : bytes_of<double>(NAN);
}

class Hdf5Decoder : public BinaryDecoder {
 public:
  Hdf5Decoder(const std::string& path, const std::string& object, const std::string& input,
              const ReadOptions& options)
      : BinaryDecoder(options), input_(path), what_("cannot read " + input) {
    schema.input = input;
    hdf5::add_lzf_filter(what_);
    const hdf5::Table table = hdf5::find_table(input_.file(), object, input);
    notes = table.notes;
    is_netcdf_ = table.is_netcdf;
    if (std::ranges::count(table.grid, 0U) > 0) return;
    rows_ = 1;
    for (const hsize_t extent : table.grid) {
      if (extent > static_cast<hsize_t>(std::numeric_limits<std::int64_t>::max() / rows_)) {
        throw DataError(input + " claims more rows than can be counted");
      }
      rows_ *= static_cast<std::int64_t>(extent);
    }
    for (const hdf5::Variable& variable : table.variables) add_variable(table, variable);
  }

  [[nodiscard]] bool has_rows() const { return rows_ > 0; }

  bool fetch(Block& block) override {
    if (!BinaryDecoder::fetch(block)) return false;
    input_.require_unchanged();
    return true;
  }

 private:
  struct DatasetPart {
    const VariableRows* rows;
    Handle memory_type;
    std::string absent;  ///< stands for a value beyond the dataset's end; zeros if it is empty
  };

  /// Returns the type in which HDF5 is to deliver values that it stores as `stored`.
  [[nodiscard]] std::pair<Element, hid_t> memory_type_for(const Handle& stored) const {
    const std::size_t size = H5Tget_size(stored.id());
    switch (H5Tget_class(stored.id())) {
      case H5T_FLOAT:
        if (size <= sizeof(float)) return {{Kind::real, sizeof(float)}, H5T_NATIVE_FLOAT};
        return {{Kind::real, sizeof(double)}, H5T_NATIVE_DOUBLE};
      case H5T_INTEGER:
        if (H5Tget_sign(stored.id()) == H5T_SGN_NONE) {
          return {{Kind::unsigned_integer, 8}, H5T_NATIVE_UINT64};
        }
        [[fallthrough]];
      case H5T_ENUM:  // h5py's bool
        return {{Kind::signed_integer, 8}, H5T_NATIVE_INT64};
      case H5T_STRING:
        if (check(H5Tis_variable_str(stored.id()), what_) > 0)
          return {{Kind::bytes, 0}, stored.id()};
        if (size <= max_line_bytes) return {{Kind::bytes, size}, stored.id()};
        [[fallthrough]];
      default:
        return {{Kind::other, 0}, stored.id()};
    }
  }

  std::size_t add_part(const VariableRows& rows, Handle memory_type, std::size_t row_bytes) {
    parts_.push_back({&rows, std::move(memory_type), {}});
    row_bytes_.push_back(row_bytes);
    return parts_.size() - 1;
  }

  void add_variable(const hdf5::Table& table, const hdf5::Variable& variable) {
    const std::string title = schema.input + ": " + excerpt(hdf5::base_name(variable.path));
    const std::string what = "cannot read " + title;
    const bool is_position = variable.path.empty();
    const bool is_whole = is_position || hdf5::is_all_stored(input_.file(), variable.path, what);
    const VariableRows& rows = variables_.emplace_back(input_.file(), variable, table.grid, what);
    if (is_position) {
      const Element element{Kind::unsigned_integer, sizeof(hsize_t)};
      return add_column(variable.name,
                        {element, add_part(rows, {H5Tcopy(H5T_NATIVE_HSIZE), what}, element.size)});
    }
    const Handle& dataset = rows.dataset();
    // A link may lead to another file, which must have no writer either.
    hdf5::require_no_writer(hdf5::file_of(dataset, what));
    const Handle type(H5Dget_type(dataset.id()), what);
    bool shows_gaps = false;
    if (H5Tget_class(type.id()) == H5T_COMPOUND && variable.axes.size() == 1 && !rows.is_short()) {
      add_records(rows, type);
    } else if (memory_type_for(type).first.is_number()) {
      Coding& coding = codings_.emplace_back(hdf5::read_coding(dataset, what));
      shows_gaps = mark_unwritten(coding, dataset, is_whole, title);
      add_numbers(rows, type, variable.name, coding);
      note_odd_times(coding, dataset, title);
    } else {
      shows_gaps = is_netcdf_ && hdf5::is_filled(dataset, what);
      add_others(rows, type, variable);
    }
    // NetCDF's variables are often left empty, but elsewhere that is a fault.
    if (!is_whole && !(shows_gaps && (is_netcdf_ || hdf5::has_storage(dataset, what)))) {
      throw DataError(title + " claims " + std::to_string(rows_) +
                      " rows, but not all of them were written");
    }
  }

  /// Makes the dataset's fill value a missing one, and tells whether every unwritten value will
  /// then be missing.
  bool mark_unwritten(Coding& coding, const Handle& dataset, bool is_whole,
                      const std::string& title) {
    const std::optional<double> fill = hdf5::fill_value_of(dataset, what_);
    if (!fill) return false;
    if (std::isnan(*fill) || std::ranges::count(coding.missing, *fill) > 0) return true;
    // Zeros cannot be told from data. Nor can NetCDF's default for bytes or for another sign.
    const bool is_byte = H5Tget_size(Handle(H5Dget_type(dataset.id()), what_).id()) == 1;
    if (*fill == 0 || (is_netcdf_ && is_whole && (is_byte || coding.modulus != 0))) return false;
    coding.missing.push_back(*fill);
    if (!is_netcdf_) {
      notes.push_back(title + " has the fill value " + to_text(*fill) +
                      ", which counts as missing");
    }
    return true;
  }

  void note_odd_times(const Coding& coding, const Handle& dataset, const std::string& title) {
    const std::string units = hdf5::text_attribute(dataset, "units", what_);
    if (coding.time || units.find(" since ") == std::string::npos) return;
    const std::string calendar = hdf5::text_attribute(dataset, "calendar", what_);
    notes.push_back(title + " is read as numbers, because " + excerpt(units) +
                    (calendar.empty() ? "" : " in the calendar " + excerpt(calendar)) +
                    " gives no real dates");
  }

  void add_columns(const std::string& name, hsize_t width, Field field) {
    require_column_limit(schema.input, width);
    for (hsize_t k = 0; k < width; ++k, field.offset += field.element.size) {
      add_column(width == 1 || name.empty() ? name : numbered(name, k), field);
    }
  }

  void add_numbers(const VariableRows& rows, const Handle& stored, const std::string& name,
                   Coding& coding) {
    const auto [element, type] = memory_type_for(stored);
    const std::size_t part = add_part(rows, {H5Tcopy(type), what_}, rows.width() * element.size);
    if (rows.is_short()) {
      const std::string& absent = parts_[part].absent = absent_number(element);
      to_doubles(element, absent.data(), 0, 1, 1, &coding.missing.emplace_back(), 1);
    }
    const bool is_coded = coding.changes_values() || coding.time;
    add_columns(name, rows.width(), {element, part, 0, is_coded ? &coding : nullptr});
  }

  /// Adds a dataset of text, or of a type that cannot be read.
  void add_others(const VariableRows& rows, const Handle& stored, const hdf5::Variable& variable) {
    auto [element, type] = memory_type_for(stored);
    const hsize_t width = variable.is_characters ? 1 : rows.width();
    if (variable.is_characters) element.size = rows.width();
    if (width > 1 || rows.width() == 0 || element.size > max_line_bytes) element = {};
    add_columns(variable.name, width,
                {element, add_part(rows, {H5Tcopy(type), what_}, element.size)});
  }

  /// Adds a dataset of compound type. HDF5 matches members by name, and leaves out those not asked
  /// for. So all numeric members make one part, and every other member a part of its own.
  void add_records(const VariableRows& rows, const Handle& stored) {
    const auto append = [&](std::size_t part, const char* name, hid_t type) {
      const hid_t record = parts_[part].memory_type.id();
      check(H5Tset_size(record, row_bytes_[part] + H5Tget_size(type)), what_);
      check(H5Tinsert(record, name, row_bytes_[part], type), what_);
    };
    const auto new_part = [&] { return add_part(rows, {H5Tcreate(H5T_COMPOUND, 1), what_}, 0); };
    const std::size_t numbers = new_part();
    const int members = check(H5Tget_nmembers(stored.id()), what_);
    for (int i = 0; i < members; ++i) {
      const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(stored.id(), i),
                                                          H5free_memory);
      if (!name) hdf5::fail(what_);
      const Handle member(H5Tget_member_type(stored.id(), i), what_);
      auto [element, type] = memory_type_for(member);
      if (element.kind == Kind::signed_integer) {
        element.tick = hdf5::pandas_tick(rows.dataset(), name.get(), what_);
        if (element.tick > 0) element.kind = Kind::date;
      }
      const std::size_t part = element.is_number() ? numbers : new_part();
      if (element.kind != Kind::other) append(part, name.get(), type);
      add_column(name.get(), {element, part, row_bytes_[part]});
      row_bytes_[part] += element.size;
    }
  }

  /// An HDF5 file is never a pipe.
  std::int64_t available(std::int64_t count) override { return count; }

  void read(std::size_t index, std::int64_t first, std::int64_t count, char* out,
            bool sample) override {
    const hdf5::Lock lock;
    DatasetPart& part = parts_[index];
    const hid_t type = part.memory_type.id();
    part.absent.resize(H5Tget_size(type));
    try {
      part.rows->read(first, count, type, part.absent, out);
    } catch (const DataError&) {
      // The sample covers all columns, but a missing filter matters only in those that are used.
      if (!sample) throw;
      std::fill_n(out, count * row_bytes_[index], 0);
    }
  }

  std::vector<std::string> read_text(std::size_t part, std::int64_t first,
                                     std::int64_t count) override {
    const hdf5::Lock lock;
    std::vector<char*> pointers(count);
    read(part, first, count, reinterpret_cast<char*>(pointers.data()), false);
    std::vector<std::string> texts;
    texts.reserve(count);
    for (const char* pointer : pointers) texts.emplace_back(pointer != nullptr ? pointer : "");
    // A string is shared by the rows along which its variable repeats.
    if (is_netcdf_) {
      std::ranges::sort(pointers);
      pointers.erase(std::unique(pointers.begin(), pointers.end()), pointers.end());
    }
    for (char* pointer : pointers) H5free_memory(pointer);
    return texts;
  }

  hdf5::Input input_;
  std::string what_;
  bool is_netcdf_ = false;
  // Parts and fields point into these two.
  std::deque<VariableRows> variables_;
  std::deque<Coding> codings_;
  std::vector<DatasetPart> parts_;
};

}  // namespace

bool is_hdf5(const ByteStream& file) {
  constexpr std::string_view signature = "\x89HDF\r\n\x1A\n";
  std::string found(signature.size(), '\0');
  // The format allows a user block of 512 bytes, or of any greater power of two.
  for (std::uint64_t at = 512; at + found.size() <= file.length().value_or(0); at *= 2) {
    file.read_at(at, found.data(), found.size());
    if (found == signature) return true;
  }
  return false;
}

std::unique_ptr<Decoder> open_hdf5(const std::string& path, const std::string& object,
                                   const ReadOptions& options) {
  const hdf5::Lock lock;
  const std::string input = printable(object == "/" ? path : path + ":" + object);
  auto decoder = std::make_unique<Hdf5Decoder>(path, object, input, options);
  return decoder->has_rows() ? std::move(decoder) : nullptr;
}

}  // namespace shoal::io
