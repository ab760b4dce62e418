#pragma once

#include <longstride/core/transfer.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/triangular/team/polling_levels.hpp>

namespace longstride::detail {

/// Writes the level of each step to `levels`, which has room for one more. Levels are a long chain
/// of small steps, so where teams may not wait for each other, the host follows it.
template <class Team, class Exec>
void find_levels(const Exec& exec, const Groups& needs, Index* levels) {
  constexpr const char* label = "longstride::triangular::levels";
  const Index size = needs.group_count;
  if constexpr (Team::may_wait) {
    using Kernel = PollingLevels<Team>;
    set_bytes(exec, levels, (size + 1) * bytes_of<Index>, 0xff);
    launch_teams<Team>(label, exec, ceil_div(size, Kernel::threads),
                       Kernel{needs.arrays(), size, levels, levels + size});
  } else {
    const auto on_host = [&](Index bytes) {
      return allocate_in<Kokkos::HostSpace>(label, Kokkos::DefaultHostExecutionSpace(), bytes);
    };
    const auto bring = [&](const IndexBuffer& from) {
      IndexBuffer copy;
      copy.storage = on_host(from.storage.bytes());
      copy.array = {copy.storage.data(), from.array.wide};
      download(exec, copy.storage.data(), from.storage.data(), from.storage.bytes());
      return copy;
    };
    const IndexBuffer offsets = bring(needs.offsets);
    const IndexBuffer steps = bring(needs.keys);
    const Buffer buffer = on_host(size * bytes_of<Index>);
    auto* found = buffer.data<Index>();
    for (Index step = 0; step < size; ++step) {
      Index level = 0;
      for (Index d = offsets.array[step], end = offsets.array[step + 1]; d < end; ++d) {
        level = larger(level, found[steps.array[d]] + 1);
      }
      found[step] = level;
    }
    upload(exec, levels, found, size);
  }
}

}  // namespace longstride::detail
