#include <longstride/core/teams.hpp>

#include "support/emulated_team.hpp"
#include "support/testing.hpp"

// The emulator must fail the kernels that would hang a device, and no others.
namespace longstride::tests {
namespace {

using Narrow = EmulatedTeam<32, true>;
using Wide = EmulatedTeam<64, true>;

/// Each thread spins until the one `distance` before it has published.
struct Relay {
  static constexpr int threads = 128;
  static constexpr int teams_per_processor = 1;
  static constexpr int scratch_bytes = 16;

  int distance;
  int* counts;

  template <class Team>
  void operator()(const Team& team) const {
    int before = 0;
    while (team.thread() >= distance && before == 0)
      before = team.poll(counts + team.thread() - distance);
    team.publish(counts + team.thread(), before + 1);
  }
};

template <class Team>
int last_count_of_relay(int distance) {
  std::vector<int> counts(Relay::threads);
  detail::launch_teams<Team>("relay", 0, 1, Relay{distance, counts.data()});
  return counts.back();
}

TEST(Emulator, FailsALaneThatSpinsOnItsOwnWarp) {
  EXPECT_EQ(last_count_of_relay<Narrow>(32), 4);
  EXPECT_EQ(last_count_of_relay<Wide>(64), 2);
  EXPECT_EQ(message_of<std::logic_error>([] { last_count_of_relay<Narrow>(1); }),
            "a lane spins for ever");
  EXPECT_EQ(message_of<std::logic_error>([] { last_count_of_relay<Wide>(32); }),
            "a lane spins for ever");
}

struct SkipBarrier {
  static constexpr int threads = 64;
  static constexpr int teams_per_processor = 1;
  static constexpr int scratch_bytes = 16;

  void operator()(const Narrow& team) const {
    if (team.warp() == 0) team.barrier();
  }
};

TEST(Emulator, FailsABarrierThatAWarpSkips) {
  EXPECT_THROW(detail::launch_teams<Narrow>("skip", 0, 1, SkipBarrier()), std::logic_error);
}

struct CountTeams {
  static constexpr int threads = 64;
  static constexpr int teams_per_processor = 1;
  static constexpr int scratch_bytes = 16;

  int* visits;

  void operator()(const Wide& team) const { ++visits[team.rank()]; }
};

TEST(Core, LeaguesBeyondTheLimitTakeSeveralLaunches) {
  std::vector<int> visits(7);
  const Recorder recorder;
  detail::launch_teams<Wide>("count", 0, 7, CountTeams{visits.data()});
  EXPECT_THAT(visits, testing::Each(64));
  EXPECT_EQ(recorder.kernels.size(), 3);
}

}  // namespace
}  // namespace longstride::tests
