#pragma once

#include <shoal/detail/message.hpp>
#include <shoal/errors.hpp>

#include "job/job.hpp"

namespace shoal::cli {

/// Runs work that involves no other rank, and fails on all if it fails on one. Ranks that are done
/// leave their cores to the others.
template <class Work>
void on_each_rank(const Work& work) {
  const std::exception_ptr error = detail::error_of(work);
  job_ranks().wait_for_all();
  detail::throw_together(job_ranks(), error);
}

template <class Work>
void on_first_rank(const Work& work) {
  on_each_rank([&] {
    if (leads_job()) work();
  });
}

/// Whether all ranks have these same words.
[[nodiscard]] inline bool same_on_all_ranks(const std::vector<std::string>& words) {
  std::vector<std::string> first = words;
  detail::adopt(job_ranks(), 0, first);
  return job_ranks().min_of(words == first);
}

inline void require_same_call(const std::vector<std::string>& words) {
  if (same_on_all_ranks(words)) return;
  throw InvalidArgument(
      "the ranks were given different calls; set SHOAL_NO_MPI=1 for separate runs");
}

}  // namespace shoal::cli
