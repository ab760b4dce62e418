#pragma once

#include <longstride/core/allocate.hpp>
#include <longstride/elementwise/dense_columns.hpp>
#include <longstride/elementwise/host/runs.hpp>
#include <longstride/vector/squares.hpp>
#include <longstride/vector/tuning.hpp>

namespace longstride::detail {

/// The sum of term(i) over [0, count), in interleaved sums that vector instructions can share.
template <class Sum, class Term>
Sum interleaved_sum(Index count, const Term& term) {
  constexpr int ways = 64 / sizeof(Sum);
  Sum sums[ways] = {};
  Index i = 0;
  for (; count - i >= ways; i += ways) {
    for (int way = 0; way < ways; ++way) sums[way] += term(i + way);
  }
  Sum total{};
  for (; i < count; ++i) total += term(i);
  for (const Sum& sum : sums) total += sum;
  return total;
}

/// Adds a block of one column.
template <class Scalar, bool IsNorm, bool IsContiguous>
[[gnu::noinline]] void add_block(SumFor<Scalar, IsNorm>& sum, const DenseColumns& x,
                                 const DenseColumns& y, Index column, Span rows) {
  const auto reader = [&](const DenseColumns& from) {
    return [first = from.address(rows.begin, column), stride = from.row_stride](Index i) {
      return load_value<Scalar>(first + i * (IsContiguous ? bytes_of<Scalar> : stride));
    };
  };
  const auto left = reader(x);
  if constexpr (IsNorm) {
    using Real = RealOf<Scalar>;
    const auto scaled_by = [&](Real factor) {
      return interleaved_sum<Real>(rows.size(),
                                   [&](Index i) { return squared_size(left(i) * factor); });
    };
    const Real plain = scaled_by(1);
    const Real factor = SumOfSquares<Real>::factor_for(plain);
    sum.add(factor == 1 ? plain : scaled_by(factor), factor);
  } else {
    const auto right = reader(y);
    sum += interleaved_sum<Scalar>(rows.size(),
                                   [&](Index i) { return conjugate_if(true, left(i)) * right(i); });
  }
}

/// Sums one part of the rows in each of `columns`.
template <class Scalar, bool IsNorm>
void sum_part(const DenseColumns& x, const DenseColumns& y, Span rows, Span columns,
              SumFor<Scalar, IsNorm>* sums) {
  const bool is_contiguous = x.row_stride == bytes_of<Scalar> && y.row_stride == bytes_of<Scalar>;
  const auto add =
      is_contiguous ? add_block<Scalar, IsNorm, true> : add_block<Scalar, IsNorm, false>;
  for_each_tile(rows, vector_tuning::host_block_rows, [&](Span block) {
    for (Index i = 0; i < columns.size(); ++i) add(sums[i], x, y, columns.begin + i, block);
  });
}

/// Adds neighbours first, so that the error grows with the logarithm of the count.
template <class Sum>
Sum pairwise_sum(Sum* sums, Index count) {
  for (Index distance = 1; distance < count; distance *= 2) {
    for (Index i = 0; i + distance < count; i += 2 * distance) sums[i] += sums[i + distance];
  }
  return sums[0];
}

/// `results` has one row. For a norm, `y` is `x`.
template <class Scalar, bool IsNorm, class Exec>
void sum_on_host(const Exec& exec, const DenseColumns& results, const DenseColumns& x,
                 const DenseColumns& y, Buffer& storage) {
  using Sum = SumFor<Scalar, IsNorm>;
  using namespace vector_tuning;
  const SumGrid grid(x.rows, x.count, x.is_row_major() ? host_group_columns : 1, host_part_rows,
                     host_most_tasks);
  const Index partial_bytes = grid.parts > 1 ? grid.parts * x.count * bytes_of<Sum> : 0;
  auto* partial = reinterpret_cast<Sum*>(
      reserve(storage, "longstride::vector::partial_sums", exec, partial_bytes));

  const KokkosHostExecutor<Exec> host(exec);
  const Index tasks = grid.groups * grid.parts;
  const Index workers = host.workers_for(x.rows * x.count, host_grain_bytes / bytes_of<Scalar>);
  host.run_shares("longstride::vector::sum", tasks, smaller(workers, tasks), [&](Span mine) {
    for (Index task = mine.begin; task < mine.end; ++task) {
      const Index part = task % grid.parts;
      const Span columns = tile(x.count, grid.group_columns, task / grid.parts);
      Sum sums[host_group_columns] = {};
      sum_part<Scalar, IsNorm>(x, y, tile(x.rows, grid.part_rows, part), columns, sums);
      for (Index column = columns.begin; column < columns.end; ++column) {
        const Sum& sum = sums[column - columns.begin];
        if (grid.parts == 1) {
          store_result(sum, results.address(0, column));
        } else {
          partial[column * grid.parts + part] = sum;
        }
      }
    }
  });
  for (Index column = 0; grid.parts > 1 && column < x.count; ++column) {
    store_result(pairwise_sum(partial + column * grid.parts, grid.parts),
                 results.address(0, column));
  }
}

}  // namespace longstride::detail
