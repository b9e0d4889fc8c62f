#include <algorithm>
#include <chrono>
#include <numeric>
#include <shoal/errors.hpp>
#include <shoal/mpi.hpp>
#include <string>
#include <thread>

namespace shoal {
namespace {

/// MPI's counts are ints, so longer data is sent in pieces of at most this size.
constexpr std::size_t max_piece_bytes = std::size_t{1} << 30;

/// By default MPI ends the job itself, but a caller may have asked it to return errors.
void check(int code) {
  if (code == MPI_SUCCESS) return;
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw Error("MPI failed: " + text.substr(0, length));
}

template <class T, class Call>
void in_pieces(std::span<T> values, const Call& call) {
  while (!values.empty()) {
    const std::size_t count = std::min(values.size(), max_piece_bytes / sizeof(T));
    check(call(values.data(), static_cast<int>(count)));
    values = values.subspan(count);
  }
}

class MpiTransport final : public detail::Transport {
 public:
  explicit MpiTransport(MPI_Comm comm) {
    check(MPI_Comm_dup(comm, &comm_));
    check(MPI_Comm_rank(comm_, &rank_));
    check(MPI_Comm_size(comm_, &size_));
  }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;
  ~MpiTransport() override {
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (finalized == 0) MPI_Comm_free(&comm_);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] std::int64_t bytes_sent() const override { return bytes_sent_; }

  void reduce(std::span<std::int64_t> values, Reduction reduction) override {
    reduce_as(MPI_INT64_T, values, reduction);
  }
  void reduce(std::span<double> values, Reduction reduction) override {
    reduce_as(MPI_DOUBLE, values, reduction);
  }

  void broadcast(std::span<std::byte> bytes, int root) override {
    if (rank_ == root) bytes_sent_ += std::ssize(bytes);
    in_pieces(bytes, [&](std::byte* data, int count) {
      return MPI_Bcast(data, count, MPI_BYTE, root, comm_);
    });
  }

  void gather(std::span<std::byte> all, std::span<const std::int64_t> sizes) override {
    if (all.size() > max_piece_bytes) {
      for (int root = 0; root < size_; all = all.subspan(sizes[root++])) {
        broadcast(all.first(sizes[root]), root);
      }
      return;
    }
    bytes_sent_ += sizes[rank_];
    const std::vector<int> counts(sizes.begin(), sizes.end());
    std::vector<int> offsets(size_);
    std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
    check(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all.data(), counts.data(),
                         offsets.data(), MPI_BYTE, comm_));
  }

  void exchange(std::span<const std::span<const std::byte>> out,
                std::span<const std::span<std::byte>> in) override {
    std::vector<MPI_Request> requests;
    for (int step = 1; step < size_; ++step) {
      const int from = (rank_ + size_ - step) % size_;
      const int to = (rank_ + step) % size_;
      in_pieces(in[from], [&](std::byte* data, int count) {
        return MPI_Irecv(data, count, MPI_BYTE, from, 0, comm_, &requests.emplace_back());
      });
      in_pieces(out[to], [&](const std::byte* data, int count) {
        return MPI_Isend(data, count, MPI_BYTE, to, 0, comm_, &requests.emplace_back());
      });
      bytes_sent_ += std::ssize(out[to]);
    }
    check(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
  }

  /// Polls a barrier, and sleeps for an eighth of the wait so far between polls. That bounds the
  /// share of time that oversleeping can cost.
  void wait_for_all() override {
    using Clock = std::chrono::steady_clock;
    constexpr Clock::duration shortest_nap = std::chrono::microseconds(100);
    constexpr Clock::duration longest_nap = std::chrono::milliseconds(5);
    MPI_Request request = MPI_REQUEST_NULL;
    check(MPI_Ibarrier(comm_, &request));
    const Clock::time_point start = Clock::now();
    for (int done = 0; check(MPI_Test(&request, &done, MPI_STATUS_IGNORE)), done == 0;) {
      const Clock::duration nap = (Clock::now() - start) / 8;
      if (nap < shortest_nap) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::min(nap, longest_nap));
      }
    }
  }

 private:
  template <class T>
  void reduce_as(MPI_Datatype type, std::span<T> values, Reduction reduction) {
    MPI_Op op = reduction == Reduction::sum   ? MPI_SUM
                : reduction == Reduction::max ? MPI_MAX
                                              : MPI_MIN;
    bytes_sent_ += static_cast<std::int64_t>(values.size_bytes());
    in_pieces(values, [&](T* data, int count) {
      return MPI_Allreduce(MPI_IN_PLACE, data, count, type, op, comm_);
    });
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  std::int64_t bytes_sent_ = 0;
};

}  // namespace

HostCommunicator from_mpi(MPI_Comm comm) {
  int initialized = 0;
  MPI_Initialized(&initialized);
  if (initialized == 0) throw InvalidArgument("call MPI_Init before shoal::from_mpi");
  if (comm == MPI_COMM_NULL) throw InvalidArgument("this rank is not in the communicator");
  return HostCommunicator(std::make_shared<MpiTransport>(comm));
}

}  // namespace shoal
