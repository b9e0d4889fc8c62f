#include "stream/supply.hpp"

#include "job/each_rank.hpp"
#include "stream/intake.hpp"
#include "stream/merged_supply.hpp"

namespace shoal::cli {
namespace {

/// Inputs that follow each other, and so have one intake.
class OrderedSupply : public Supply {
 public:
  OrderedSupply(StreamInput& input, RowStore kept, const std::string& folder,
                io::Checkpoint& record, Console& console)
      : record_(&record) {
    on_each_rank([&] {
      if (input.own().empty()) return;
      reader_ = &input.own().front().reader();
      intake_.emplace(input.own().front(), std::move(kept), folder, record, console);
    });
  }

  [[nodiscard]] std::optional<Failure> failure() const override {
    std::optional<std::string> message = intake_ ? intake_->failure() : std::nullopt;
    bool reversed = intake_ && intake_->reversed();
    detail::adopt(job_ranks(), 0, message, reversed);
    return message ? std::optional(Failure{*message, reversed}) : std::nullopt;
  }

  void update_record() override {
    if (reader_ == nullptr) return;
    record_->classes = reader_->classes();
    record_->classes_overflowed = record_->classes_overflowed || reader_->classes_overflowed();
  }

 protected:
  std::optional<Intake> intake_;
  io::Chunk own_;

 private:
  const io::TableReader* reader_ = nullptr;
  io::Checkpoint* record_;
};

/// Rank 0 cuts each chunk evenly among the ranks. Its own keeps the positions of skipped rows.
class DealtSupply : public OrderedSupply {
 public:
  using OrderedSupply::OrderedSupply;

  [[nodiscard]] const io::Chunk* next() override {
    const HostCommunicator& ranks = job_ranks();
    const io::Chunk* chunk = intake_ ? intake_->next() : &own_;
    if (ranks.alone()) return chunk;
    ranks.wait_for_all();
    const Shape shape = ranks.value_of(
        0, chunk == nullptr ? Shape{}
                            : Shape{chunk->rows(), !chunk->labels.empty(), !chunk->times.empty()});
    if (shape.rows < 0) return nullptr;

    io::Chunk own{.input_rows = leads_job() ? chunk->input_rows : shape.rows,
                  .skipped = chunk->skipped};
    if (shape.rows > 0) own.values = detail::deal_out(ranks, chunk->values, shape.rows);
    if (shape.labelled) own.labels = detail::deal_out(ranks, chunk->labels, shape.rows);
    if (shape.timed) own.times = detail::deal_out(ranks, chunk->times, shape.rows);
    own_ = std::move(own);
    return &own_;
  }

 private:
  struct Shape {
    std::int64_t rows = -1;  ///< at the end
    bool labelled = false;
    bool timed = false;
  };
};

/// Every rank goes through all chunks, and keeps its own. A call ends before the turn comes back to
/// a lower rank, so its rows are in the order of the ranks.
class SplitSupply : public OrderedSupply {
 public:
  using OrderedSupply::OrderedSupply;

  [[nodiscard]] const io::Chunk* next() override {
    io::Chunk* chunk = intake_->next();
    if (chunk == nullptr) return nullptr;
    own_.input_rows = 0;
    own_.values.clear();
    own_.labels.clear();
    own_.times.clear();
    for (; chunk != nullptr; chunk = intake_->next()) {
      own_.input_rows += chunk->rows();
      const int owner = chunk->owner;
      if (owner == job_ranks().rank()) {
        append(own_.values, chunk->values);
        append(own_.labels, chunk->labels);
        append(own_.times, chunk->times);
      }
      if (owner + 1 == job_ranks().size() || intake_->next_owner().value_or(-1) < owner) break;
    }
    return &own_;
  }

 private:
  template <class T>
  static void append(std::vector<T>& to, std::vector<T>& from) {
    if (to.empty()) return to.swap(from);
    to.insert(to.end(), from.begin(), from.end());
  }
};

}  // namespace

std::unique_ptr<Supply> make_supply(StreamInput& input, RowStore kept, const std::string& folder,
                                    io::Checkpoint& record, Console& console) {
  if (input.mode() == StreamInput::Mode::merged) {
    return std::make_unique<MergedSupply>(input, folder, record, console);
  }
  if (input.mode() == StreamInput::Mode::split) {
    return std::make_unique<SplitSupply>(input, std::move(kept), folder, record, console);
  }
  return std::make_unique<DealtSupply>(input, std::move(kept), folder, record, console);
}

}  // namespace shoal::cli
