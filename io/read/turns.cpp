#include "read/turns.hpp"

#include <algorithm>
#include <shoal/time_guard.hpp>

namespace shoal::io {
namespace {

void write_outline(const ParsedBlock& parsed, detail::Message& message) {
  write_outline(parsed.chunk, message);
  message.write(parsed.classes.names(), parsed.excused, parsed.gap_rows, parsed.gaps,
                parsed.reasons, parsed.first_comment, parsed.notes,
                detail::error_to_text(parsed.error), parsed.progress, parsed.asked, parsed.found);
}

void read_outline(detail::Message& message, ParsedBlock& parsed) {
  parsed = {.chunk = io::read_outline(message)};
  std::vector<std::string> classes;
  std::string error;
  message.read(classes, parsed.excused, parsed.gap_rows, parsed.gaps, parsed.reasons,
               parsed.first_comment, parsed.notes, error, parsed.progress, parsed.asked,
               parsed.found);
  for (const std::string& name : classes) parsed.classes.index(name);
  parsed.error = detail::error_from_text(error);
}

}  // namespace

void write_outline(const Chunk& chunk, detail::Message& message) {
  const auto times = chunk.times.begin();
  const auto shown = std::min<std::ptrdiff_t>(std::ssize(chunk.times), TimeGuard::lookahead);
  message.write(chunk.input, chunk.input_rows, std::vector<double>(times, times + shown),
                chunk.skipped, chunk.fingerprint(), chunk.owner, chunk.ends_in_line);
}

Chunk read_outline(detail::Message& message) {
  Chunk chunk;
  message.read(chunk.input, chunk.input_rows, chunk.times, chunk.skipped,
               chunk.known_fingerprint.emplace(), chunk.owner, chunk.ends_in_line);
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

bool Turns::next(ParsedBlock& parsed) {
  if (turn_ == ranks_.size()) begin_round();
  const int owner = turn_++;
  bool more = false;
  round_.read(more);
  // The memory that the caller hands back is reused by this rank's reader in the next round.
  if (parsed.chunk.values.capacity() > 0) spare_ = std::move(parsed.chunk.values);
  read_outline(round_, parsed);
  if (owner == ranks_.rank()) parsed = std::move(own_);
  if (parsed.asked.end > 0) settle_slice(owner, parsed);
  skipped_ += parsed.chunk.skipped.size();
  comment_met_ = comment_met_ || !parsed.first_comment.empty();
  return more;
}

void Turns::settle_slice(int owner, ParsedBlock& parsed) {
  if (parsed.asked.line > 0) following_ = parsed.asked;
  const bool names_a_line = parsed.error || (!parsed.reasons.empty() && skipped_ < reported_rows) ||
                            (!parsed.first_comment.empty() && !comment_met_);
  if (parsed.asked.line == 0 && (parsed.found.begin != following_.begin || names_a_line)) {
    detail::Message own;
    if (owner == ranks_.rank()) {
      ParsedBlock again{.chunk = {.input = parsed.chunk.input, .owner = owner},
                        .notes = parsed.notes,
                        .progress = parsed.progress};
      parsed.decoder->decode({.slice = {following_.begin, parsed.asked.end, following_.line}},
                             again);
      again.chunk.update_digest();
      parsed = std::move(again);
      write_outline(parsed, own);
    }
    detail::Message sent(ranks_.list_of(owner, own.bytes()));
    if (owner != ranks_.rank()) read_outline(sent, parsed);
  }
  following_ = {.begin = parsed.found.end, .line = following_.line + parsed.found.lines};
}

}  // namespace shoal::io
