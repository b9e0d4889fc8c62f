#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#include <cerrno>
#include <filesystem>
#include <optional>
#include <shoal/io/output_file.hpp>

#include <shoal/io/messages.hpp>
#include "descriptor.hpp"
#include "temporary_name.hpp"

namespace shoal::io {

constexpr unsigned buffer_bytes = 1U << 16U;

struct OutputFile::State {
  std::string failure;
  std::string working_path;
  std::string final_path;  ///< empty unless a temporary file waits to be renamed
  std::optional<TemporaryName> temporary;
  Descriptor file;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> stream{nullptr, gzclose};
  std::size_t unsaved = 0;  ///< bytes written since the last request to save to disk

  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (!final_path.empty()) ::unlink(working_path.c_str());
  }

  void require(bool success) const {
    if (!success) fail_with_errno(failure);
  }

  /// Asks the disk to start saving while more is written, so that seal() has little to wait for.
  /// Errors are ignored here, because the fsync in seal() reports them.
  void start_saving(std::size_t written) {
    constexpr std::size_t save_every = 4U << 20U;
    unsaved += written;
    if (!temporary || unsaved < save_every) return;
    ::sync_file_range(file.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
    unsaved = 0;
  }

  void open_temporary(const std::string& path) {
    // Through a symbolic link, it is the target that gets replaced.
    std::error_code error;
    std::filesystem::path target = std::filesystem::canonical(path, error);
    if (error) target = path;
    const std::string stem = target.parent_path() / (".shoal-" + std::to_string(::getpid()) + "-");
    for (int attempt = 0; file.get() < 0; ++attempt) {
      working_path = stem + std::to_string(attempt) + ".part";
      const int fd = ::open(working_path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      require(fd >= 0 || errno == EEXIST);
      file = Descriptor(fd);
    }
    final_path = target;
    temporary.emplace(working_path);
  }
};

OutputFile::OutputFile(const std::string& path) : state_(std::make_unique<State>()) {
  State& out = *state_;
  out.failure = "cannot write " + (path == "-" ? "to stdout" : printable(path));
  struct stat status {};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  if (path == "-" || path == "/dev/stdout") {
    out.working_path = "/dev/stdout";
    out.file = Descriptor(::dup(STDOUT_FILENO));
  } else if (exists && !S_ISREG(status.st_mode)) {
    out.working_path = path;
    out.file = Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    out.open_temporary(path);
    // A private file stays private. Some file systems keep no modes, so this may fail.
    if (exists) ::fchmod(out.file.get(), (status.st_mode & 0777U) | S_IRUSR | S_IWUSR);
  }
  out.require(out.file.get() >= 0);
  // zlib closes the descriptor that it is given, and seal() still needs one, so zlib gets a copy.
  // The mode "T" writes without compression.
  out.stream.reset(gzdopen(::dup(out.file.get()), folded(path).ends_with(".gz") ? "wb1" : "wbT"));
  out.require(out.stream != nullptr && gzbuffer(out.stream.get(), buffer_bytes) == 0);
}

OutputFile::~OutputFile() = default;

void OutputFile::write(std::string_view bytes) {
  // zlib would pass a long write on whole, but Linux fills its cache faster from equal, aligned
  // writes.
  constexpr std::size_t most = buffer_bytes / 2;
  for (std::size_t done = 0; done < bytes.size(); done += most) {
    const std::string_view part = bytes.substr(done, most);
    state_->require(gzfwrite(part.data(), 1, part.size(), state_->stream.get()) == part.size());
  }
  state_->start_saving(bytes.size());
}

void OutputFile::flush() { state_->require(gzflush(state_->stream.get(), Z_SYNC_FLUSH) == Z_OK); }

const std::string& OutputFile::working_path() const { return state_->working_path; }

void OutputFile::seal() {
  State& out = *state_;
  if (!out.stream) return;
  out.require(gzclose(out.stream.release()) == Z_OK);
  out.require(out.final_path.empty() || ::fsync(out.file.get()) == 0);
}

void OutputFile::abandon_all() noexcept { TemporaryName::unlink_all(); }

void OutputFile::commit_as(const std::string& path) {
  if (!state_->final_path.empty()) state_->final_path = path;
  commit();
}

void OutputFile::commit() {
  seal();
  State& out = *state_;
  if (out.final_path.empty()) return;
  out.require(::rename(out.working_path.c_str(), out.final_path.c_str()) == 0);
  sync_folder_of(std::exchange(out.final_path, {}), out.failure);
}

}  // namespace shoal::io
