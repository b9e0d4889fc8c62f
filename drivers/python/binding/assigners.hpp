#pragma once

#include <map>
#include <shoal/assign.hpp>
#include <shoal/instances.hpp>
#include <shoal/row_rules.hpp>
#include <shoal/text.hpp>

namespace shoal::python {

/// Labels rows by one result, and keeps the few Assigners that the calls have needed.
class Assigners {
 public:
  struct Call {
    RawRows rows;
    AssignOptions options;
    double seconds = 0;  ///< about how long it takes on one core
    bool skip_bad_rows = false;
  };

  /// make(exec) returns an Assigner with the call's options.
  template <class Make>
  Labels label(const Call& call, std::optional<int> threads, const std::atomic<bool>& stop,
               const Make& make) {
    // On a busy machine, a short call would mostly wait for the other threads.
    constexpr double short_call = 2e-4;
    constexpr std::size_t most_kept = 8;
    const bool is_short = call.seconds < short_call;
    const Key key(call.options.score, call.options.alarm_rate, is_short);
    if (!kept_.contains(key)) {
      if (kept_.size() == most_kept) kept_.clear();
      kept_.emplace(key, make(instance_for(is_short ? 1 : threads)));
    }
    Labels labels = kept_.at(key)(call.rows, &stop);
    if (!call.skip_bad_rows && are_too_many(labels.unlabelled_rows, call.rows.size())) {
      throw DataError(grouped(labels.unlabelled_rows) + " of " + counted(call.rows.size(), "row") +
                      " hold a NaN, an infinity or an impossible value, such as a place off the "
                      "globe; to give them -1, pass --skip-bad-rows");
    }
    return labels;
  }

  void clear() { kept_.clear(); }

 private:
  using Key = std::tuple<bool, std::optional<double>, bool>;

  std::map<Key, Assigner> kept_;
};

}  // namespace shoal::python
