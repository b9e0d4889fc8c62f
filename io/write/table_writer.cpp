#include <algorithm>
#include <bit>
#include <cstring>
#include <shoal/errors.hpp>
#include <shoal/io/csv_writer.hpp>
#include <shoal/io/detail/hdf5.hpp>
#include <shoal/io/table_writer.hpp>

#include <shoal/io/messages.hpp>
#include "write/write_behind.hpp"

namespace shoal::io {

namespace {

/// More threads would not help, because only one can store at a time.
constexpr int thread_limit = 16;

/// Some rows on their way to the file.
struct OutputRows {
  std::vector<double> values;
  std::vector<int> labels;
  /// A format encodes the rows into one of these two.
  CsvWriter csv;
  std::vector<char> bytes;
};

}  // namespace

class TableWriter::Format {
 public:
  virtual ~Format() = default;
  /// Encodes rows. Any number of threads may call it at once.
  virtual void encode(OutputRows& rows) const = 0;
  /// Writes encoded rows. Calls come one at a time, in the order of the table.
  virtual void store(OutputRows& rows) = 0;
  virtual void close() {}
};

namespace {

class CsvFormat : public TableWriter::Format {
 public:
  CsvFormat(OutputFile& out, const TableShape& shape)
      : out_(&out), dims_(shape.columns.size()), negative_label_(shape.negative_label) {
    CsvWriter csv(out);
    for (const std::string& name : shape.columns) csv.text(name);
    csv.text(shape.label).end_row();
  }

  void encode(OutputRows& rows) const override {
    const double* value = rows.values.data();
    for (const int label : rows.labels) {
      for (std::size_t k = 0; k < dims_; ++k) rows.csv.number(*value++);
      const bool named = label < 0 && !negative_label_.empty();
      (named ? rows.csv.text(negative_label_) : rows.csv.integer(label)).end_row();
    }
  }

  void store(OutputRows& rows) override { out_->write(rows.csv.take_rows()); }

 private:
  OutputFile* out_;
  std::size_t dims_;
  std::string negative_label_;
};

class NpyFormat : public TableWriter::Format {
 public:
  NpyFormat(OutputFile& out, const TableShape& shape) : out_(&out), dims_(shape.columns.size()) {
    std::string header = "{'descr': [";
    for (const std::string& name : shape.columns) header += field(name, "f8");
    header += field(shape.label, "i4") + "], 'fortran_order': False, 'shape': (" +
              std::to_string(shape.rows) + ",), }";
    // Version 3.0 holds names in UTF-8. Its length field is followed by data aligned to 64 bytes.
    std::string lead("\x93NUMPY\x03\x00", 8);
    constexpr int alignment = 64;
    constexpr int length_bytes = 4;
    header.append(alignment - 1 - (lead.size() + length_bytes + header.size()) % alignment, ' ') +=
        '\n';
    for (unsigned byte = 0; byte < length_bytes; ++byte)
      lead += static_cast<char>(header.size() >> 8 * byte);
    out.write(lead + header);
  }

  void encode(OutputRows& rows) const override {
    const std::size_t value_bytes = dims_ * sizeof(double);
    rows.bytes.resize(rows.labels.size() * (value_bytes + sizeof(int)));
    char* to = rows.bytes.data();
    for (std::size_t row = 0; row < rows.labels.size(); ++row, to += value_bytes + sizeof(int)) {
      std::memcpy(to, &rows.values[row * dims_], value_bytes);
      std::memcpy(to + value_bytes, &rows.labels[row], sizeof(int));
    }
  }

  void store(OutputRows& rows) override { out_->write({rows.bytes.data(), rows.bytes.size()}); }

 private:
  static std::string field(const std::string& name, const char* type) {
    std::string text = "('";
    for (const char c : name) {
      if (c == '\'' || c == '\\' || c == '\n' || c == '\r') text += '\\';
      text += c == '\n' ? 'n' : c == '\r' ? 'r' : c;
    }
    return text + (std::endian::native == std::endian::little ? "', '<" : "', '>") + type + "'), ";
  }

  OutputFile* out_;
  std::size_t dims_;
};

class Hdf5Format : public TableWriter::Format {
 public:
  Hdf5Format(const OutputFile& out, const TableShape& shape, std::string failure)
      : failure_(std::move(failure)), file_(hdf5::create_file(out.working_path(), failure_)) {
    const hdf5::Lock lock;
    const auto rows = static_cast<hsize_t>(shape.rows);
    space_ = {H5Screate_simple(1, &rows, nullptr), failure_};
    // Without time stamps, the same table gives the same bytes.
    const hdf5::Handle creation(H5Pcreate(H5P_DATASET_CREATE), failure_);
    hdf5::check(H5Pset_obj_track_times(creation.id(), false), failure_);
    const auto add = [&](const std::string& name, hid_t type) {
      datasets_.emplace_back(H5Dcreate2(file_.id(), name.c_str(), type, space_.id(), H5P_DEFAULT,
                                        creation.id(), H5P_DEFAULT),
                             failure_);
    };
    for (const std::string& name : shape.columns) add(name, H5T_IEEE_F64LE);
    add(shape.label, H5T_STD_I32LE);
  }

  /// Transposes the rows, so that each column is contiguous.
  void encode(OutputRows& rows) const override {
    const std::size_t count = rows.labels.size();
    const std::size_t dims = rows.values.size() / count;
    rows.bytes.resize(rows.values.size() * sizeof(double));
    constexpr std::size_t tile = 64;
    for (std::size_t first = 0; first < count; first += tile) {
      for (std::size_t k = 0; k < dims; ++k) {
        for (std::size_t row = first; row < std::min(first + tile, count); ++row) {
          std::memcpy(&rows.bytes[(k * count + row) * sizeof(double)], &rows.values[row * dims + k],
                      sizeof(double));
        }
      }
    }
  }

  void store(OutputRows& encoded) override {
    const hdf5::Lock lock;
    const hsize_t rows = encoded.labels.size();
    const hdf5::Handle memory(H5Screate_simple(1, &rows, nullptr), failure_);
    hdf5::check(H5Sselect_hyperslab(space_.id(), H5S_SELECT_SET, &first_, nullptr, &rows, nullptr),
                failure_);
    const auto put = [&](const hdf5::Handle& dataset, hid_t type, const void* data) {
      hdf5::check(H5Dwrite(dataset.id(), type, memory.id(), space_.id(), H5P_DEFAULT, data),
                  failure_);
    };
    for (std::size_t k = 0; k + 1 < datasets_.size(); ++k) {
      put(datasets_[k], H5T_NATIVE_DOUBLE, &encoded.bytes[k * rows * sizeof(double)]);
    }
    put(datasets_.back(), H5T_NATIVE_INT, encoded.labels.data());
    first_ += rows;
  }

  void close() override {
    for (hdf5::Handle& dataset : datasets_) dataset.close(failure_);
    file_.close(failure_);
  }

 private:
  std::string failure_;
  hdf5::Handle file_;
  hdf5::Handle space_;
  std::vector<hdf5::Handle> datasets_;
  hsize_t first_ = 0;
};

std::unique_ptr<TableWriter::Format> make_format(const std::string& path, OutputFile& out,
                                                 const TableShape& shape) {
  const std::string name = folded(path);
  if (name.ends_with(".h5.gz") || name.ends_with(".hdf5.gz")) {
    throw InvalidArgument("an HDF5 file cannot be gzipped: " + printable(path));
  }
  if (name.ends_with(".h5") || name.ends_with(".hdf5")) {
    return std::make_unique<Hdf5Format>(out, shape, "cannot write " + printable(path));
  }
  if (name.ends_with(".npy") || name.ends_with(".npy.gz")) {
    return std::make_unique<NpyFormat>(out, shape);
  }
  return std::make_unique<CsvFormat>(out, shape);
}

}  // namespace

struct TableWriter::State {
  State(const std::string& path, TableShape table, int threads)
      : shape(std::move(table)),
        out(path),
        format(make_format(path, out, shape)),
        behind(
            std::min(threads > 0 ? threads : usable_cores(), thread_limit),
            [this](OutputRows& rows) { format->encode(rows); },
            [this](OutputRows& rows) { format->store(rows); }) {}

  TableShape shape;
  OutputFile out;
  std::unique_ptr<Format> format;
  WriteBehind<OutputRows> behind;
  std::int64_t written = 0;
};

TableWriter::TableWriter(const std::string& path, TableShape shape, int threads) {
  if (shape.columns.empty() || shape.rows < 0) {
    throw InvalidArgument("a table needs a column, and a row count of 0 or more");
  }
  state_ = std::make_unique<State>(path, std::move(shape), threads);
}

TableWriter::~TableWriter() = default;

void TableWriter::write(std::span<const double> values, std::span<const int> labels) {
  if (values.size() != labels.size() * state_->shape.columns.size() ||
      std::ssize(labels) > state_->shape.rows - state_->written) {
    throw InvalidArgument("the rows do not fit the shape of the table");
  }
  if (labels.empty()) return;
  state_->behind.add([&](OutputRows& rows) {
    rows.values.assign(values.begin(), values.end());
    rows.labels.assign(labels.begin(), labels.end());
  });
  state_->written += std::ssize(labels);
}

void TableWriter::commit() {
  if (state_->written != state_->shape.rows) {
    throw InvalidArgument("the table has " + std::to_string(state_->written) + " of its " +
                          counted(state_->shape.rows, "row"));
  }
  state_->behind.finish();
  state_->format->close();
  state_->out.commit();
}

}  // namespace shoal::io
