#include "stream/checkpoints.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include <shoal/io/messages.hpp>

namespace shoal::cli {

bool Checkpoints::is_due(std::int64_t rows) const {
  // A kill costs a tenth of the run or a minute, unless saving would then take over 2% of the time.
  const double usual = std::max(std::clamp(age_.seconds() / 10, 1.0, 60.0), 50 * last_cost_);
  return rows > rows_ && since_last_.seconds() >= interval_.value_or(usual);
}

void Checkpoints::save(const io::Checkpoint& record, const Stopwatch& taken) {
  store_->save(record);
  rows_ = record.input_rows;
  last_cost_ = taken.seconds();
  seconds_ += last_cost_;
  since_last_ = {};
}

void Checkpoints::remove_outdated() {
  // The model is what marks the others as Shoal's, so it goes last.
  for (; !outdated_.empty(); outdated_.pop_back()) {
    if (::unlink(outdated_.back().c_str()) != 0 && errno != ENOENT) {
      io::fail_with_errno("cannot replace " + printable(outdated_.back()));
    }
  }
}

}  // namespace shoal::cli
