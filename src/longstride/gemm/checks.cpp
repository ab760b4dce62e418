#include <longstride/gemm/checks.hpp>

#include <array>
#include <string>

#include <longstride/base/message.hpp>
#include <longstride/core/overlap.hpp>
#include <longstride/errors.hpp>

namespace longstride::detail::gemm {
namespace {

std::string shape(const SelectedOperand& matrix) {
  const Operand& operand = matrix.operand;
  return concatenate(matrix.is_batch ? concatenate(operand.matrices.extent, " x ") : "",
                     operand.rows.extent, " x ", operand.columns.extent);
}

/// Leaves out the selections.
Array array_of(const Operand& operand, bool is_batch) {
  Array array{operand.data, element_bytes(operand.type)};
  for (const Axis* axis : {&operand.matrices, &operand.rows, &operand.columns}) {
    if (axis == &operand.matrices && !is_batch) continue;
    array.extent[array.rank] = axis->extent;
    array.stride[array.rank++] = axis->stride;
  }
  return array;
}

/// The host knows only the least and greatest index of a selection.
struct Coverage {
  Span possible;
  std::array<Span, 2> certain;

  Coverage(const Axis& axis, const SelectedIndices* selected)
      : possible(selected != nullptr ? selected->bounds : Span{0, axis.extent}),
        certain{possible, possible} {
    if (selected != nullptr && (selected->repeated >= 0 || selected->count < possible.size())) {
      certain = {Span{possible.begin, possible.begin + 1}, Span{possible.end - 1, possible.end}};
    }
  }
};

class Footprint {
 public:
  explicit Footprint(const SelectedOperand& matrix)
      : operand_(matrix.operand),
        is_batch_(matrix.is_batch),
        rows_(operand_.rows, matrix.rows.get()),
        columns_(operand_.columns, matrix.columns.get()) {}

  [[nodiscard]] Array possible() const { return block(rows_.possible, columns_.possible); }

  static constexpr int certain_blocks = 4;
  [[nodiscard]] Array certain(int which) const {
    return block(rows_.certain[which % 2], columns_.certain[which / 2]);
  }

 private:
  [[nodiscard]] Array block(Span rows, Span columns) const {
    Operand part = operand_;
    part.data += rows.begin * operand_.rows.stride + columns.begin * operand_.columns.stride;
    part.rows.extent = rows.size();
    part.columns.extent = columns.size();
    return array_of(part, is_batch_);
  }

  const Operand& operand_;
  bool is_batch_;
  Coverage rows_;
  Coverage columns_;
};

/// Returns whether they are proven disjoint.
bool require_no_overlap(const char* name, const SelectedOperand& input, const SelectedOperand& c) {
  const Footprint read(input);
  const Footprint written(c);
  if (overlap(read.possible(), written.possible()) == Overlap::disjoint) return true;
  for (int i = 0; i < Footprint::certain_blocks; ++i) {
    for (int j = 0; j < Footprint::certain_blocks; ++j) {
      const Overlap shared = overlap(read.certain(i), written.certain(j));
      if (shared == Overlap::identical || shared == Overlap::partial) {
        throw OverlapError(message("gemm", "C (", shape(c), ") shares elements with ", name, " (",
                                   shape(input),
                                   "); it may only be A itself, with a square B of at most ",
                                   widest_in_place, " columns"));
      }
    }
  }
  return false;
}

bool is_same_matrix(const SelectedOperand& a, const SelectedOperand& c) {
  return a.operand.type == c.operand.type && a.rows == c.rows && a.columns == c.columns &&
         overlap(Footprint(a).possible(), Footprint(c).possible()) == Overlap::identical;
}

void check_selection(const Home& home, const Axis& axis, const SelectedIndices* selected) {
  if (axis.selection == nullptr) return;
  require_made("gemm", "an operand with a Selection", selected);
  require_same_home("gemm", "a Selection", selected->home, home);
}

void check_operand(const Home& home, const char* name, const SelectedOperand& matrix,
                   bool is_used) {
  const Operand& operand = matrix.operand;
  check_selection(home, operand.rows, matrix.rows.get());
  check_selection(home, operand.columns, matrix.columns.get());
  if (is_used) require_allocated("gemm", name, array_of(operand, matrix.is_batch));
}

}  // namespace

void check_memory(const Home& home, const Parts& alpha, const SelectedOperand& a,
                  const SelectedOperand& b, const SelectedOperand& c) {
  const bool multiplies = !is_zero(alpha) && c.operand.rows.extent > 0 &&
                          c.operand.columns.extent > 0 && c.operand.matrices.extent > 0;
  check_operand(home, "A", a, multiplies);
  check_operand(home, "B", b, multiplies);
  check_operand(home, "C", c, true);
}

void check_shapes(const SelectedOperand& a, const SelectedOperand& b, const SelectedOperand& c) {
  for (const auto& [input, name] : {std::pair(&a, "A"), {&b, "B"}}) {
    if (input->is_batch && input->operand.matrices.extent != c.operand.matrices.extent) {
      throw ShapeError(message("gemm", "the batch counts differ: ", name, " is ", shape(*input),
                               " and C is ", shape(c)));
    }
  }
  if (a.operand.rows.extent != c.operand.rows.extent ||
      a.operand.columns.extent != b.operand.rows.extent ||
      b.operand.columns.extent != c.operand.columns.extent) {
    throw ShapeError(message("gemm", "the extents do not fit: A is ", shape(a), ", B is ", shape(b),
                             " and C is ", shape(c)));
  }
  if (c.operand.conjugate) throw ShapeError(message("gemm", "C cannot be conjugated"));
  for (const auto& [selected, name] :
       {std::pair(c.rows.get(), "row"), {c.columns.get(), "column"}}) {
    if (selected != nullptr && selected->repeated >= 0) {
      throw OverlapError(
          message("gemm", "C is scattered to ", name, " ", selected->repeated, " more than once"));
    }
  }
  require_distinct_elements("gemm", Footprint(c).possible());
}

Aliasing check_aliasing(const SelectedOperand& a, const SelectedOperand& b,
                        const SelectedOperand& c) {
  const bool in_place = c.operand.columns.extent <= widest_in_place && is_same_matrix(a, c);
  const bool a_is_safe = in_place || require_no_overlap("A", a, c);
  const bool b_is_safe = require_no_overlap("B", b, c);
  if (!a_is_safe || !b_is_safe) return Aliasing::undecided;
  return in_place ? Aliasing::in_place : Aliasing::none;
}

}  // namespace longstride::detail::gemm
