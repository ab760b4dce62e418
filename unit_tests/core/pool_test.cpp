#include <longstride/core/pool.hpp>

#include "support/testing.hpp"

namespace longstride::tests {
namespace {

using detail::Pool;
using detail::Queue;

class Pools : public testing::Test {
 protected:
  static Queue instance(std::uint32_t number, int device = 0) {
    return {{"Device", device}, number};
  }

  /// A block that has a size but no memory.
  static Pool::Blocks block(Index bytes, const Queue& queue = instance(1)) {
    held += bytes;
    return detail::block_of(
        "test", queue,
        {&held, {[](const char*, void*, Index size) { held -= size; }, "test", bytes}});
  }

  /// The size of the block that `from` would lend, or 0.
  static Index offer(Pool& from, Index bytes, const Queue& queue = instance(1)) {
    Pool::Blocks taken = from.take("test", queue, bytes);
    const Index size = taken.empty() ? 0 : taken.front().buffer.bytes();
    from.keep(std::move(taken));
    return size;
  }

  void TearDown() override {
    pool.reset();
    EXPECT_EQ(held, 0);
  }

  static inline Index held = 0;
  detail::SharedPool pool = std::make_shared<Pool>();
};

TEST_F(Pools, LendTheSmallestBlockThatFitsOrElseTheLargest) {
  for (const Index bytes : {30, 10, 40, 20}) pool->keep(block(bytes));
  EXPECT_EQ(offer(*pool, 15), 20);
  EXPECT_EQ(offer(*pool, 30), 30);
  EXPECT_EQ(offer(*pool, 50), 40);
  EXPECT_TRUE(pool->take("another label", instance(1), 1).empty());
}

TEST_F(Pools, LendABlockOnlyBehindTheKernelsThatMayUseIt) {
  pool->keep(block(10, instance(1)));
  EXPECT_EQ(offer(*pool, 10, instance(2)), 0);
  EXPECT_EQ(offer(*pool, 10, instance(1, 1)), 0);
  pool->keep(block(20, instance(0)));
  EXPECT_EQ(offer(*pool, 10, instance(2)), 20);
  EXPECT_EQ(offer(*pool, 10, instance(2, 1)), 0);
}

TEST_F(Pools, KeepBlocksForTheLastFewInstances) {
  for (std::uint32_t number = 1; number <= 100; ++number) {
    pool->keep(block(10, instance(number)));
    EXPECT_EQ(offer(*pool, 10, instance(1)), 10);
  }
  EXPECT_EQ(held, 10 * Pool::of_an_owner.queues);
  EXPECT_EQ(offer(*pool, 10, instance(100)), 10);
}

TEST_F(Pools, KeepTheLastUsedBytesOfEachDevice) {
  pool = std::make_shared<Pool>(detail::SharedPool(), Pool::Bounds{8, 100});
  pool->keep(block(90, instance(1, 1)));
  for (const Index bytes : {60, 30, 20, 101}) pool->keep(block(bytes));
  EXPECT_EQ(held, 90 + 30 + 20);
  EXPECT_EQ(pool->release(), 140);
}

TEST_F(Pools, LeaveAGraphItsBlocksUntilItEnds) {
  Queue capturing = instance(1);
  capturing.graph = 7;
  pool->keep(block(10));
  EXPECT_EQ(offer(*pool, 20, capturing), 0);
  EXPECT_EQ(offer(*pool, 10, capturing), 10);
  pool->keep(block(30, capturing));
  EXPECT_EQ(pool->release(), 10);
  EXPECT_EQ(offer(*pool, 30), 0);
  EXPECT_EQ(offer(*pool, 30, {capturing.home, 1, 8}), 0);
  EXPECT_EQ(offer(*pool, 30, capturing), 30);
  pool->end_graph(7);
  EXPECT_EQ(offer(*pool, 30), 30);
}

TEST_F(Pools, GiveAPlanOnlyAboutWhatItNeeds) {
  pool->keep(block(1'000'000));
  Pool plan(pool);
  EXPECT_EQ(offer(plan, 1000), 0);
  EXPECT_EQ(offer(plan, 600'000), 1'000'000);
  EXPECT_EQ(offer(*pool, 1), 0);
}

TEST_F(Pools, InheritAtMostTwiceTheLargestBlock) {
  Random random(1);
  for (int plan = 0; plan < 200; ++plan) {
    Pool(pool).keep(block(plan == 7 ? 1000 : 1 + random.below(999)));
    EXPECT_LE(held, 2000);
  }
  EXPECT_EQ(offer(*pool, 1000), 1000);
}

TEST_F(Pools, InheritNothingThatSeveralInstancesHaveRead) {
  {
    Pool plan(pool);
    plan.keep(block(10));
    plan.forget_source();
  }
  EXPECT_EQ(held, 0);
}

}  // namespace
}  // namespace longstride::tests
