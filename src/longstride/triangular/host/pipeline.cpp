#include <longstride/triangular/host/pipeline.hpp>

#include <thread>

namespace longstride::detail::triangular {

void Predecessors::wait_for(Index level) {
  // A few microseconds. After that, the awaited thread may be waiting for this one's core.
  constexpr int patient_looks = 4096;
  if (level <= reached_) return;
  reached_ = largest_index;
  for (Index s = unfinished_.begin; s < unfinished_.end; ++s) {
    Index found = 0;
    for (int looks = 0; (found = progress_[s].level.load(std::memory_order_acquire)) < level;) {
      if (looks < patient_looks) {
        ++looks;
      } else {
        std::this_thread::yield();
      }
    }
    if (found == largest_index && s == unfinished_.begin) ++unfinished_.begin;
    reached_ = smaller(reached_, found);
  }
}

}  // namespace longstride::detail::triangular
