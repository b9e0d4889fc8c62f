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

void DominanceWatch::add(const RawRows& points) {
  if (!has_checked_first_rows()) {
    const HostCommunicator::Share share = ranks_.share(points.size());
    const std::int64_t taken = std::min(share.total, first_rows_left_);
    const std::int64_t own = std::clamp<std::int64_t>(taken - share.first, 0, points.size());
    points.slice(0, own).visit([&](const auto& typed) { counter_.add(typed); });
    first_rows_left_ -= taken;
    if (!has_checked_first_rows()) return;
    const std::int64_t checked = first_rows(static_cast<int>(columns_.size()));
    refusal_ = complaint(" in the first " + counted(checked, "row"));
  }
  if (refusal_) throw DataError(*refusal_);
}

void DominanceWatch::check() const {
  if (const auto problem = has_checked_first_rows() ? refusal_ : complaint(""))
    throw DataError(*problem);
}

std::optional<std::string> DominanceWatch::complaint(const std::string& among) const {
  return dominance_message(of_all_ranks(ranks_, counter_.moments()), sphere_, columns_, among);
}

std::optional<std::string> dominance_in(const StreamModel& micro, std::optional<Sphere> sphere,
                                        const std::vector<Column>& columns) {
  std::vector<Moments> moments(micro.dims);
  for (std::size_t i = 0; i < micro.centroid.size(); ++i) {
    const double centre = micro.centroid[i];
    moments[i % micro.dims].join(
        {micro.weight[i / micro.dims], centre, centre, centre, micro.m2[i]});
  }
  return dominance_message(moments, sphere, columns);
}

}  // namespace shoal::detail
