#include <array>
#include <limits>
#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>
#include "read/binary/binary_decoder.hpp"
#include "read/binary/hdf5_table.hpp"
#include "read/formats.hpp"

namespace shoal::io {
namespace {

using hdf5::check;
using hdf5::Handle;
using Kind = Element::Kind;

class Hdf5Decoder : public BinaryDecoder {
 public:
  Hdf5Decoder(std::vector<Hdf5Dataset> datasets, const std::string& input,
              const ReadOptions& options)
      : BinaryDecoder(options), datasets_(std::move(datasets)), what_("cannot read " + input) {
    schema.input = input;
    rows_ = static_cast<std::int64_t>(
        std::min<hsize_t>(datasets_[0].shape[0], std::numeric_limits<std::int64_t>::max()));
    for (const Hdf5Dataset& dataset : datasets_) {
      const Handle type(H5Dget_type(dataset.handle.id()), what_);
      if (H5Tget_class(type.id()) == H5T_COMPOUND && dataset.shape.size() == 1) {
        add_records(dataset, type);
      } else {
        add_array(dataset, type);
      }
    }
  }

 private:
  struct DatasetPart {
    const Hdf5Dataset* dataset;
    Handle memory_type;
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

  std::size_t add_part(const Hdf5Dataset& dataset, Handle memory_type, std::size_t row_bytes) {
    parts_.push_back({&dataset, std::move(memory_type)});
    row_bytes_.push_back(row_bytes);
    return parts_.size() - 1;
  }

  void add_array(const Hdf5Dataset& dataset, const Handle& stored) {
    auto [element, type] = memory_type_for(stored);
    const hsize_t width = dataset.shape.size() == 2 ? dataset.shape[1] : 1;
    if (width > 1 && !element.is_number()) element = {};
    const std::size_t part = add_part(dataset, {H5Tcopy(type), what_}, width * element.size);
    const std::string& name = dataset.name;
    for (hsize_t k = 0; k < width; ++k) {
      add_column(width == 1 || name.empty() ? name : numbered(name, k),
                 {element, part, k * element.size});
    }
  }

  /// Adds a dataset of compound type. HDF5 matches members by name, and leaves out those not asked
  /// for. So all numeric members make one part, and every other member a part of its own.
  void add_records(const Hdf5Dataset& dataset, const Handle& stored) {
    const auto append = [&](std::size_t part, const char* name, hid_t type) {
      const hid_t record = parts_[part].memory_type.id();
      check(H5Tset_size(record, row_bytes_[part] + H5Tget_size(type)), what_);
      check(H5Tinsert(record, name, row_bytes_[part], type), what_);
    };
    const auto new_part = [&] { return add_part(dataset, {H5Tcreate(H5T_COMPOUND, 1), what_}, 0); };
    const std::size_t numbers = new_part();
    const int members = check(H5Tget_nmembers(stored.id()), what_);
    for (int i = 0; i < members; ++i) {
      const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(stored.id(), i),
                                                          H5free_memory);
      if (!name) hdf5::fail(what_);
      const Handle member(H5Tget_member_type(stored.id(), i), what_);
      const auto [element, type] = memory_type_for(member);
      const std::size_t part = element.is_number() ? numbers : new_part();
      if (element.kind != Kind::other) append(part, name.get(), type);
      add_column(name.get(), {element, part, row_bytes_[part]});
      row_bytes_[part] += element.size;
    }
  }

  void read_rows(const DatasetPart& part, std::int64_t first, std::int64_t count, void* out) const {
    const hdf5::Lock lock;
    const hid_t dataset = part.dataset->handle.id();
    std::vector<hsize_t> extent = part.dataset->shape;
    extent[0] = count;
    const std::array<hsize_t, 2> start = {static_cast<hsize_t>(first), 0};
    const Handle stored(H5Dget_space(dataset), what_);
    check(H5Sselect_hyperslab(stored.id(), H5S_SELECT_SET, start.data(), nullptr, extent.data(),
                              nullptr),
          what_);
    const Handle memory(H5Screate_simple(static_cast<int>(extent.size()), extent.data(), nullptr),
                        what_);
    check(H5Dread(dataset, part.memory_type.id(), memory.id(), stored.id(), H5P_DEFAULT, out),
          what_);
  }

  /// An HDF5 file is never a pipe.
  std::int64_t available(std::int64_t count) override { return count; }

  void read(std::size_t part, std::int64_t first, std::int64_t count, char* out,
            bool /*sample*/) override {
    read_rows(parts_[part], first, count, out);
  }

  std::vector<std::string> read_text(std::size_t part, std::int64_t first,
                                     std::int64_t count) override {
    const hdf5::Lock lock;
    std::vector<char*> pointers(count);
    read_rows(parts_[part], first, count, pointers.data());
    std::vector<std::string> texts;
    for (char* pointer : pointers) {
      texts.emplace_back(pointer != nullptr ? pointer : "");
      H5free_memory(pointer);
    }
    return texts;
  }

  std::vector<Hdf5Dataset> datasets_;  ///< they keep their file open
  std::vector<DatasetPart> parts_;
  std::string what_;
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
  std::vector<Hdf5Dataset> datasets = open_datasets(hdf5::open_file(path), object, input);
  if (datasets[0].shape[0] == 0) return nullptr;
  return std::make_unique<Hdf5Decoder>(std::move(datasets), input, options);
}

}  // namespace shoal::io
