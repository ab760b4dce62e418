#include "krylov/forms.hpp"

#include <longstride/add/phases.hpp>
#include <longstride/spmv/multiply.hpp>
#include <longstride/vector/sum.hpp>
#include <longstride/vector/team/axpby.hpp>

namespace longstride::tests {
namespace {

using checks::Exec;
using namespace detail;

template <class Team>
void sum_by(const Exec& exec, const Array& result, const SumOperands& operands,
            Workspace& workspace) {
  if (result.size() > 0) sum_columns<Team>(exec, result, operands, workspace.pool());
}

/// The device's kernel needs no team, and so runs on the host as it is.
void combine_as_device(const Exec& exec, ScalarType type, const AxpbyFactor& a, const Array& x,
                       const AxpbyFactor& b, const Array& y) {
  if (y.size() == 0) return;
  with_scalar(type, [&]<class Scalar>(Scalar) {
    combine_on_device(exec, Combination<Scalar>(a, x, b, y));
  });
}

}  // namespace

SpmvForm spmv_in(Form form) {
  if (form == Form::native) {
    return {make_spmv_format<Exec>, update_spmv_format<Exec>, multiply_by_format<Exec>,
            multiply_once<Exec>};
  }
  return with_emulated_team<SpmvForm, team_widths>(form, []<class F>(std::type_identity<F>) {
    return SpmvForm{format_for<F, Exec>, refresh_format<F, Exec>, multiply_planned<F, Exec>,
                    multiply_unplanned<F, Exec>};
  });
}

AddForm add_in(Form form) {
  if (form == Form::native) return {analyse_sum<Exec>, write_sum<Exec>, refresh_sum<Exec>};
  return with_emulated_team<AddForm, team_widths>(form, []<class F>(std::type_identity<F>) {
    return AddForm{count_sum<F, Exec>, fill_sum<F, Exec>, refill_sum<F, Exec>};
  });
}

SumForm sum_in(Form form) {
  if (form == Form::native) return sum_into<Exec>;
  return with_emulated_team<SumForm, team_widths>(
      form, []<class F>(std::type_identity<F>) { return SumForm{sum_by<F>}; });
}

AxpbyForm axpby_in(Form form) {
  return form == Form::native ? combine_vectors<Exec> : combine_as_device;
}

}  // namespace longstride::tests
