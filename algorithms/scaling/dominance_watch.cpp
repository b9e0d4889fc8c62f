#include "dominance_watch.hpp"

#include <shoal/detail/scheduler.hpp>

#include "scaling_meter.hpp"

namespace shoal::detail {

DominanceWatch::DominanceWatch(const ExecutionSpace& exec, const Scaling& scaling,
                               std::vector<Column> columns, HostCommunicator ranks)
    : counter_(for_light_work(exec), scaling.dims()),
      sphere_(scaling.sphere),
      columns_(std::move(columns)),
      ranks_(std::move(ranks)),
      first_rows_left_(first_rows(scaling.columns())) {}

void DominanceWatch::add(RawRows points) {
  if (first_rows_left_ > 0) {
    const HostCommunicator::Share share = ranks_.share(points.size());
    const std::int64_t taken = std::min(share.total, first_rows_left_);
    const std::int64_t own = std::clamp<std::int64_t>(taken - share.first, 0, points.size());
    count(points.slice(0, own));
    points = points.slice(own, points.size() - own);
    first_rows_left_ -= taken;
    if (first_rows_left_ > 0) return;
    const std::int64_t checked = first_rows(static_cast<int>(columns_.size()));
    refusal_ = complaint(" in the first " + counted(checked, "row"));
  }
  if (refusal_) throw DataError(*refusal_);
  count(points);
}

bool DominanceWatch::has_checked_first_rows() const { return first_rows_left_ == 0; }

void DominanceWatch::check(bool repeatable, const Diagnostics& diagnostics) const {
  if (refusal_) throw DataError(*refusal_);
  const auto problem = complaint("");
  if (!problem) return;
  if (repeatable || !has_checked_first_rows()) throw DataError(*problem);
  diagnostics.warn(*problem);
}

void DominanceWatch::count(const RawRows& points) {
  points.visit([&](const auto& typed) { counter_.add(typed); });
}

std::optional<std::string> DominanceWatch::complaint(const std::string& among) const {
  return dominance_message(of_all_ranks(ranks_, counter_.moments()), sphere_, columns_, among);
}

void warn_of_dominance(const StreamResult& result, const Diagnostics& diagnostics) {
  const StreamModel& micro = result.micro;
  std::vector<Moments> moments(micro.dims);
  for (std::size_t i = 0; i < micro.centroid.size(); ++i) {
    const double centre = micro.centroid[i];
    moments[i % micro.dims].join(
        {micro.weight[i / micro.dims], centre, centre, centre, micro.m2[i]});
  }
  const auto problem = dominance_message(moments, result.scaling.sphere, result.columns);
  if (problem) diagnostics.warn(*problem);
}

}  // namespace shoal::detail
