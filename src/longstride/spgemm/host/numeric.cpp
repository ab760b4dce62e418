// This file is compiled without fused multiply-adds. Which loop makes a row depends on the number
// of threads, and all must round alike.

#include <longstride/sparse/host/huge_pages.hpp>
#include <longstride/sparse/host/scan_pattern.hpp>
#include <longstride/spgemm/host/row_multiplier.hpp>

namespace longstride::detail::spgemm {
namespace {

/// What a task needs.
struct Job {
  const HostProductPlan& plan;
  const Operands& operands;
  const Csr& c;
  const ProductTask& task;
  const ThreadMemory& memory;
  ClearedPart& cleared;
};

/// For Operands::only_scales(), with no step for a row.
template <class Scalar, class Columns, bool KnowsColumns>
[[gnu::noinline, gnu::flatten]] void scale_rows(const Job& job) {
  const Patterns<Columns> in(job.operands);
  const RowMultiplier<Scalar, Columns> multiplier(job.operands, job.c, job.memory, job.cleared);
  const Index end = in.a_offsets[job.task.rows.end];
  Span entries{job.task.entries.begin, job.task.entries.begin};
  for (Index i = in.a_offsets[job.task.rows.begin]; i < end; ++i) {
    entries = {entries.end, entries.end + in.b_row(i).size()};
    if (entries.size() > 0) multiplier.template scale<!KnowsColumns>(in, i, entries);
  }
}

template <class Scalar, class Columns, bool KnowsColumns>
[[gnu::flatten]] void multiply_rows(const Job& job) {
  if (job.operands.only_scales() && !job.plan.prefetches)
    return scale_rows<Scalar, Columns, KnowsColumns>(job);
  // Local copies stay in registers.
  const Patterns<Columns> in(job.operands);
  const IndexArray shapes = job.plan.shapes;
  const RowMultiplier<Scalar, Columns> multiplier(job.operands, job.c, job.memory, job.cleared);
  const Prefetcher prefetcher(job.operands, true);
  const Prefetcher* chosen = job.plan.prefetches ? &prefetcher : nullptr;

  const Span all_columns{0, job.c.column_count};
  const bool holds_all = all_columns.size() <= job.memory.dense_columns;

  Span entries{job.task.entries.begin, job.task.entries.begin};
  for (Index row = job.task.rows.begin, end = job.task.rows.end; row < end; ++row) {
    const Index shape = shapes[row];
    entries = {entries.end, entries.end + (shape >> 1)};
    if (shape == 0) continue;
    const WholeRow<Columns> source{in, in.a_row(row), chosen};
    if (source.a_entries.size() == 1 && in.b_ascends) {
      if (chosen != nullptr) chosen->look_ahead(in, source.a_entries.begin);
      multiplier.template scale<!KnowsColumns>(in, source.a_entries.begin, entries);
    } else if constexpr (KnowsColumns) {
      multiplier.add_up(source, entries);
    } else if (holds_all && (shape & 1) == 0 && entries.size() <= most_ranked_columns) {
      multiplier.build(source, entries, all_columns, false);
    } else {
      multiplier.build(source.again(), entries, measure(source).columns, (shape & 1) != 0);
    }
  }
}

template <class Scalar>
void multiply_piece(const Job& job, bool knows_columns) {
  const Patterns<IndexArray> in(job.operands);
  const RowMultiplier<Scalar, IndexArray> multiplier(job.operands, job.c, job.memory, job.cleared);
  const RowPiece source(in, job.plan, job.task, Prefetcher(job.operands, true));
  if (knows_columns) return multiplier.add_up(source, job.task.entries);
  multiplier.build(source, job.task.entries, job.task.reached, false);
}

template <class Scalar>
void multiply_task(const Job& job, bool knows_columns) {
  if (job.task.is_piece()) return multiply_piece<Scalar>(job, knows_columns);
  if (job.operands.a.columns.wide || job.operands.b.columns.wide || job.c.columns.wide) {
    (knows_columns ? multiply_rows<Scalar, IndexArray, true>
                   : multiply_rows<Scalar, IndexArray, false>)(job);
  } else {
    (knows_columns ? multiply_rows<Scalar, NarrowColumns, true>
                   : multiply_rows<Scalar, NarrowColumns, false>)(job);
  }
}

auto multiplier_for(ScalarType type) {
  return type == ScalarType::float32     ? multiply_task<float>
         : type == ScalarType::float64   ? multiply_task<double>
         : type == ScalarType::complex64 ? multiply_task<PartsOf<float>>
                                         : multiply_task<PartsOf<double>>;
}

void write_offsets(IndexArray shapes, const ProductTask& task, IndexArray offsets) {
  if (task.columns.begin > 0) return;
  for (Index row = task.rows.begin, end = task.rows.end, next = task.entries.begin; row < end;
       ++row) {
    offsets.set(row, next);
    next += shapes[row] >> 1;
  }
}

}  // namespace

void write_planned_offsets(const HostExecutor& host, const HostProductPlan& plan,
                           IndexArray offsets) {
  offsets.set(plan.tasks.back().rows.end, plan.tasks.back().entries.end);
  host.run_shares("longstride::spgemm::offsets", std::ssize(plan.tasks), plan.workers,
                  [&](Span mine) {
                    for (Index i = mine.begin; i < mine.end; ++i)
                      write_offsets(plan.shapes, plan.tasks[i], offsets);
                  });
}

void multiply_on_host(const HostExecutor& host, const Borrow& borrow, const HostProductPlan& plan,
                      const Operands& operands, const Csr& c, Target target) {
  const auto multiply = multiplier_for(c.type);
  const Lease row_tables = borrow_accumulators(borrow, plan.for_rows, plan.workers);
  const Lease piece_tables = borrow_accumulators(borrow, plan.for_pieces, plan.workers);
  if (target != Target::earlier) prefer_huge_pages(c, plan.tasks.back().entries.end);
  const bool writes_offsets = target != Target::earlier && c.offsets.data != nullptr;
  if (writes_offsets) c.offsets.set(c.row_count, plan.tasks.back().entries.end);

  TaskQueue queue(std::ssize(plan.tasks));
  host.run("longstride::spgemm::numeric", plan.workers, [&](Index worker) {
    const ThreadMemory memories[] = {{plan.for_rows, row_tables, c.type, worker},
                                     {plan.for_pieces, piece_tables, c.type, worker}};
    ClearedPart cleared[2];
    queue.drain([&](Index which) {
      const ProductTask& task = plan.tasks[which];
      if (writes_offsets) write_offsets(plan.shapes, task, c.offsets);
      if (task.entries.size() == 0) return;
      const bool knows_columns =
          target == Target::earlier && task.hash.is(hash_indices(c.columns, task.entries));
      const int kind = task.is_piece() ? 1 : 0;
      multiply({plan, operands, c, task, memories[kind], cleared[kind]}, knows_columns);
      if (target != Target::single_use && !task.hash.is_known())
        task.hash.learn(hash_indices(c.columns, task.entries));
    });
  });
}

}  // namespace longstride::detail::spgemm
