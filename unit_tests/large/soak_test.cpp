#include <future>

#include "large/cases.hpp"
#include "support/instances.hpp"

// One random case of a kernel on each of up to three instances at once. LONGSTRIDE_SEED chooses
// them.
namespace longstride::tests {
namespace {

struct Job {
  std::string description;
  std::function<Index(const Exec&)> count_wrong;
};

/// Near a power of two, or anywhere from half of one, and at most `most`.
Index toward_a_boundary(Random& random, Index most) {
  int power = one_of(random, {20, 24, 28, 29, 30, 30, 31, 31, 32});
  if (!sweeps_everything()) power = 20;
  while (power > 10 && (Index{9} << (power - 3)) > most) --power;
  const Index boundary = Index{1} << power;
  return boundary + one_of(random, {random.below(5) - 2, random.below(257) - 128,
                                    -random.below(boundary / 2)});
}

Strides random_strides(Random& random, Index rows, Index columns) {
  const auto step = one_of<Index>(random, {1, 1, 1, 2, 3});
  const Index padding = random.below(3);
  return random.below(2) == 0 ? Strides{step, rows * step + padding}
                              : Strides{columns * step + padding, step};
}

/// Draws until a case fits, with less room each time.
template <class Draw>
auto fitting(Index bytes, const Draw& draw) {
  for (Index cells = bytes / 4;; cells /= 2) {
    if (const auto drawn = draw(cells); drawn.bytes() <= bytes) return drawn;
  }
}

Job draw_gemm(Random& random, Index bytes) {
  const GemmCase drawn = fitting(bytes, [&](Index cells) {
    const Index width = 1 + random.below(one_of<Index>(random, {2, 8, 40}));
    Index extents[] = {width, width, width};
    extents[random.below(3)] = 1 + random.below(width);
    extents[random.below(3)] = toward_a_boundary(random, cells) / width + 1;
    const auto [m, n, k] = extents;
    return GemmCase{m,
                    n,
                    k,
                    random_strides(random, m, k),
                    random_strides(random, k, n),
                    random_strides(random, m, n)};
  });
  return {concatenate(drawn.m, " x ", drawn.n, " x ", drawn.k),
          [drawn](const Exec& exec) { return drawn.count_wrong(exec); }};
}

Job draw_batch(Random& random, Index bytes) {
  const BatchCase drawn = fitting(bytes, [&](Index cells) {
    const auto extent = [&] { return 1 + random.below(one_of<Index>(random, {4, 12, 40})); };
    BatchCase batch{1, extent(), extent(), extent(), random.below(2) == 0, random.below(3) == 0};
    batch.count += toward_a_boundary(random, cells) / (std::max(batch.m, batch.k) * batch.n);
    return batch;
  });
  return {concatenate(drawn.count, " of ", drawn.m, " x ", drawn.n, " x ", drawn.k),
          [drawn](const Exec& exec) { return drawn.count_wrong(exec); }};
}

Job draw_blocks(Random& random, Index bytes) {
  const BlocksCase drawn = fitting(bytes, [&](Index cells) {
    const Index width = 1 + random.below(one_of<Index>(random, {4, 16, 128}));
    const Index spacing = width * width + random.below(3);
    return BlocksCase{toward_a_boundary(random, cells) / spacing + 1, width, spacing};
  });
  return {concatenate(drawn.count, " of width ", drawn.width),
          [drawn](const Exec& exec) { return drawn.count_wrong(exec); }};
}

Job draw_solve(Random& random, Index bytes) {
  const SolveCase drawn = fitting(bytes, [&](Index cells) {
    const Index length = 1 + random.below(one_of<Index>(random, {8, 40, 300}));
    const Index rows = toward_a_boundary(random, std::min<Index>(cells, INT32_MAX)) / length + 1;
    const auto columns = one_of<Index>(random, {1, 1, 2, 5});
    return SolveCase{rows,
                     1 + random.below(2),
                     length,
                     columns,
                     random_strides(random, rows, columns),
                     rows >= length && random.below(3) == 0};
  });
  return {concatenate(drawn.rows, " rows of ", drawn.row_length),
          [drawn](const Exec& exec) { return drawn.count_wrong(exec); }};
}

Job draw_factors(Random& random, Index bytes) {
  const LuCase drawn = fitting(bytes, [&](Index cells) {
    const Index size = 1 + random.below(one_of<Index>(random, {4, 12, 40}));
    const Index blocks =
        toward_a_boundary(random, std::min<Index>(cells, INT32_MAX)) / (size * size) + 1;
    const auto columns = one_of<Index>(random, {1, 1, 2, 5});
    return LuCase{blocks, size, columns, random_strides(random, blocks * size, columns)};
  });
  return {concatenate(drawn.blocks, " blocks of ", drawn.block_size),
          [drawn](const Exec& exec) { return drawn.count_wrong(exec); }};
}

Job draw_spgemm(Random& random, Index bytes) {
  const SpgemmCase drawn = fitting(bytes, [&](Index cells) {
    const Index a_length = 1 + random.below(4);
    const Index b_length = 1 + random.below(one_of<Index>(random, {16, 300, 5000}));
    const Index rows = toward_a_boundary(random, cells) / (a_length + b_length) + 1;
    return SpgemmCase{rows,
                      1 + random.below(2),
                      a_length + random.below(100),
                      a_length,
                      b_length,
                      a_length <= 2 && random.below(2) == 0};
  });
  return {concatenate(drawn.rows, " rows of ", drawn.a_length, " x ", drawn.b_length,
                      drawn.is_mapped ? ", mapped" : ""),
          [drawn](const Exec& exec) { return drawn.count_wrong(exec); }};
}

Job draw_spmv(Random& random, Index bytes) {
  const SpmvCase drawn = fitting(bytes, [&](Index cells) {
    const Index length = 1 + random.below(one_of<Index>(random, {8, 40, 5000}));
    const Index rows = toward_a_boundary(random, std::min<Index>(cells, INT32_MAX)) / length + 1;
    const auto columns = one_of<Index>(random, {1, 1, 2, 5, 9});
    return SpmvCase{rows,
                    1 + random.below(2),
                    length,
                    columns,
                    random_strides(random, 2 * rows + length, columns),
                    random.below(4) == 0};
  });
  return {concatenate(drawn.rows, " rows of ", drawn.row_length, " times ", drawn.columns),
          [drawn](const Exec& exec) { return drawn.count_wrong(exec); }};
}

Job draw_add(Random& random, Index bytes) {
  const AddCase drawn = fitting(bytes, [&](Index cells) {
    const Index length = 1 + random.below(one_of<Index>(random, {8, 40, 5000}));
    const Index shift = random.below(length + 1);
    const Index entries = toward_a_boundary(random, std::min<Index>(cells, INT32_MAX));
    return AddCase{entries / (length + shift) + 1, 1 + random.below(2), length, shift};
  });
  return {concatenate(drawn.rows, " rows of ", drawn.row_length, ", ", drawn.shift, " apart"),
          [drawn](const Exec& exec) { return drawn.count_wrong(exec); }};
}

Job draw_assembly(Random& random, Index bytes) {
  const AssemblyCase drawn = fitting(bytes, [&](Index cells) {
    const Index triplets = toward_a_boundary(random, std::min<Index>(cells, INT32_MAX));
    const Index entries = triplets / (1 + random.below(one_of<Index>(random, {2, 30, 500})));
    return AssemblyCase{triplets, entries,
                        1 + entries / (2 + random.below(one_of<Index>(random, {8, 100, 5000})))};
  });
  return {concatenate(drawn.triplets, " onto ", drawn.entries, " in ", drawn.rows, " rows"),
          [drawn](const Exec& exec) { return drawn.count_wrong(exec); }};
}

struct Kernel {
  std::string name;
  std::function<Job(Random&, Index bytes)> draw;
};

std::vector<Kernel> all_kernels() {
  std::vector<Kernel> kernels{{"gemm", draw_gemm}, {"solve", draw_solve}, {"spgemm", draw_spgemm}};
  kernels.insert(kernels.end(), {{"gemm_batch", draw_batch},
                                 {"spmv", draw_spmv},
                                 {"add", draw_add},
                                 {"assembly", draw_assembly},
                                 {"dense_lu", draw_blocks},
                                 {"incomplete_lu", draw_factors}});
  for (const ElementwiseKernel& kernel : elementwise_kernels()) {
    kernels.push_back(
        {kernel.name, [kernel](Random& random, Index bytes) {
           const auto stride = one_of<Index>(random, {1, 1, 2, 3, 17});
           // Either the count or the span lies at the boundary.
           const Index size = toward_a_boundary(random, bytes / kernel.bytes_per_cell / stride) /
                              one_of<Index>(random, {1, stride});
           return Job{concatenate(size, " at stride ", stride), [=](const Exec& exec) {
                        return kernel.count_wrong(exec, {size}, stride)[0];
                      }};
         }});
  }
  return kernels;
}

class Soak : public testing::TestWithParam<Kernel> {};
INSTANTIATE_TEST_SUITE_P(, Soak, testing::ValuesIn(all_kernels()),
                         [](const auto& kernel) { return kernel.param.name; });

TEST_P(Soak, Random) {
  LONGSTRIDE_NEEDS_MEMORY(Index{1} << 28);
  Random random(std::stoll(environment("LONGSTRIDE_SEED", "1")), GetParam().name.size());
  const auto all = instances(1 + static_cast<int>(random.below(3)));
  // A power of two, so that a seed replays the same case when free memory differs a little.
  const auto bytes =
      static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(usable_memory()))) /
      std::ssize(all);
  std::vector<Job> jobs;
  for (const Exec& instance : all) {
    const Job& job = jobs.emplace_back(GetParam().draw(random, bytes));
    std::cout << GetParam().name << ": " << job.description << '\n' << std::flush;
    // Alone first, since Kokkos sets up each kernel at its first launch without a lock.
    ASSERT_EQ(job.count_wrong(instance), 0) << job.description;
  }
  if (all.size() == 1) return;
  std::vector<std::future<Index>> results;
  results.reserve(all.size());
  for (std::size_t i = 0; i < all.size(); ++i)
    results.push_back(std::async(std::launch::async, jobs[i].count_wrong, all[i]));
  for (std::size_t i = 0; i < all.size(); ++i)
    EXPECT_EQ(results[i].get(), 0) << jobs[i].description << ", beside others";
}

}  // namespace
}  // namespace longstride::tests
