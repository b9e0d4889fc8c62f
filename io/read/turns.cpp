#include "read/turns.hpp"

#include <algorithm>
#include <shoal/time_guard.hpp>

namespace shoal::io {
namespace {

void write_outline(const ParsedBlock& batch, detail::Message& message) {
  write_outline(batch.chunk, message);
  message.write(batch.classes.names(), batch.empty, batch.reasons, batch.first_comment, batch.notes,
                detail::error_to_text(batch.error), batch.progress, batch.asked, batch.found);
}

void read_outline(detail::Message& message, ParsedBlock& batch) {
  batch = {.chunk = io::read_outline(message)};
  std::vector<std::string> classes;
  std::string error;
  message.read(classes, batch.empty, batch.reasons, batch.first_comment, batch.notes, error,
               batch.progress, batch.asked, batch.found);
  for (const std::string& name : classes) batch.classes.index(name);
  batch.error = detail::error_from_text(error);
}

}  // namespace

void write_outline(const Chunk& chunk, detail::Message& message) {
  const auto times = chunk.times.begin();
  const auto shown = std::min<std::ptrdiff_t>(std::ssize(chunk.times), TimeGuard::lookahead);
  message.write(chunk.input, chunk.input_rows, std::vector<double>(times, times + shown),
                chunk.skipped, chunk.digest, chunk.owner);
}

Chunk read_outline(detail::Message& message) {
  Chunk chunk;
  message.read(chunk.input, chunk.input_rows, chunk.times, chunk.skipped, chunk.digest,
               chunk.owner);
  return chunk;
}

void Turns::begin_round() {
  own_ = {.chunk = {.values = std::move(spare_)}};
  const bool more = ahead_->next(own_);
  own_.chunk.owner = ranks_.rank();
  detail::Message own;
  own.write(more);
  write_outline(own_, own);
  round_ = detail::Message(ranks_.joined(own.bytes()));
  turn_ = 0;
}

bool Turns::next(ParsedBlock& batch) {
  if (turn_ == ranks_.size()) begin_round();
  const int owner = turn_++;
  bool more = false;
  round_.read(more);
  // Storage that comes back goes to this rank's reader with the next round.
  if (batch.chunk.values.capacity() > 0) spare_ = std::move(batch.chunk.values);
  read_outline(round_, batch);
  if (owner == ranks_.rank()) batch = std::move(own_);
  if (batch.asked.end > 0) settle_slice(owner, batch);
  skipped_ += batch.chunk.skipped.size();
  comment_met_ = comment_met_ || !batch.first_comment.empty();
  return more;
}

void Turns::settle_slice(int owner, ParsedBlock& batch) {
  if (batch.asked.line > 0) following_ = batch.asked;
  const bool names_a_line = batch.error || (!batch.reasons.empty() && skipped_ < reported_rows) ||
                            (!batch.first_comment.empty() && !comment_met_);
  if (batch.asked.line == 0 && (batch.found.begin != following_.begin || names_a_line)) {
    detail::Message own;
    if (owner == ranks_.rank()) {
      ParsedBlock again{.chunk = {.input = batch.chunk.input, .owner = owner},
                        .notes = batch.notes,
                        .progress = batch.progress};
      batch.source->decode({.slice = {following_.begin, batch.asked.end, following_.line}}, again);
      again.chunk.update_digest();
      batch = std::move(again);
      write_outline(batch, own);
    }
    detail::Message sent(ranks_.list_of(owner, own.bytes()));
    if (owner != ranks_.rank()) read_outline(sent, batch);
  }
  following_ = {.begin = batch.found.end, .line = following_.line + batch.found.lines};
}

}  // namespace shoal::io
