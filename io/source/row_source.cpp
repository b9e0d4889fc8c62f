#include "row_source.hpp"

#include <shoal/detail/message.hpp>
#include <shoal/each_rank.hpp>

#include "merged_source.hpp"

namespace shoal::io {
namespace {

/// The base of the sources whose inputs follow each other, and so need only one GuardedInput.
class OrderedSource : public RowSource {
 public:
  OrderedSource(InputSet& inputs, RowCache cached, const SourceStart& start)
      : ranks_(start.context.ranks), start_(start.position) {
    on_each_rank(ranks_, [&] {
      if (inputs.own().empty()) return;
      reader_ = &inputs.own().front().reader();
      input_.emplace(inputs.own().front(), std::move(cached), start);
    });
  }

  void release_pending() override {
    if (input_) input_->release_pending();
  }

  [[nodiscard]] InputRecord record() const override {
    return input_ ? input_->record() : start_.input;
  }

  [[nodiscard]] SourcePosition position() const override {
    SourcePosition now = start_;
    if (input_) {
      now = input_->position();
      now.classes = reader_->classes();
      now.input.classes_overflowed = now.input.classes_overflowed || reader_->classes_overflowed();
    }
    detail::adopt(ranks_, 0, now.input, now.classes);
    return now;
  }

  [[nodiscard]] std::optional<SourceFailure> failure() const override {
    const std::optional<SourceFailure> own = input_ ? input_->failure() : std::nullopt;
    if (!ranks_.value_of(0, own.has_value())) return {};
    SourceFailure first = own.value_or(SourceFailure{});
    detail::adopt(ranks_, 0, first.message, first.cause);
    return first;
  }

 protected:
  HostCommunicator ranks_;
  std::optional<GuardedInput> input_;
  Chunk own_;

 private:
  const TableReader* reader_ = nullptr;
  SourcePosition start_;
};

/// Rank 0 cuts each chunk evenly among the ranks. Its own part keeps the positions of skipped
/// rows.
class ScatteredSource : public OrderedSource {
 public:
  using OrderedSource::OrderedSource;

  [[nodiscard]] const Chunk* next() override {
    const Chunk* chunk = input_ ? input_->next() : &own_;
    if (ranks_.alone()) return chunk;
    ranks_.wait_for_all();
    const Shape shape = ranks_.value_of(
        0, chunk == nullptr ? Shape{}
                            : Shape{chunk->rows(), !chunk->labels.empty(), !chunk->times.empty()});
    if (shape.rows < 0) return nullptr;

    Chunk own{.input_rows = ranks_.rank() == 0 ? chunk->input_rows : shape.rows,
              .skipped = chunk->skipped,
              .kept = chunk->kept};
    if (shape.rows > 0) own.values = detail::scatter_rows(ranks_, chunk->values, shape.rows);
    if (shape.labelled) own.labels = detail::scatter_rows(ranks_, chunk->labels, shape.rows);
    if (shape.timed) own.times = detail::scatter_rows(ranks_, chunk->times, shape.rows);
    own_ = std::move(own);
    return &own_;
  }

 private:
  struct Shape {
    std::int64_t rows = -1;  ///< negative at the end
    bool labelled = false;
    bool timed = false;
  };
};

/// Every rank goes through all chunks, and keeps its own. A call ends before the turn comes back to
/// a lower rank, so its rows are in the order of the ranks.
class SplitSource : public OrderedSource {
 public:
  using OrderedSource::OrderedSource;

  [[nodiscard]] const Chunk* next() override {
    Chunk* chunk = input_->next();
    if (chunk == nullptr) return nullptr;
    own_.input_rows = 0;
    own_.values.clear();
    own_.labels.clear();
    own_.times.clear();
    for (; chunk != nullptr; chunk = input_->next()) {
      own_.input_rows += chunk->rows();
      const int owner = chunk->owner;
      if (owner == ranks_.rank()) {
        append(own_.values, chunk->values);
        append(own_.labels, chunk->labels);
        append(own_.times, chunk->times);
      }
      if (owner + 1 == ranks_.size() || input_->next_owner().value_or(-1) < owner) break;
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

std::unique_ptr<RowSource> make_source(InputSet& inputs, RowCache cached,
                                       const SourceStart& start) {
  if (inputs.mode() == InputSet::Mode::merged) return std::make_unique<MergedSource>(inputs, start);
  if (inputs.mode() == InputSet::Mode::split)
    return std::make_unique<SplitSource>(inputs, std::move(cached), start);
  return std::make_unique<ScatteredSource>(inputs, std::move(cached), start);
}

}  // namespace shoal::io
