#include "krylov/forms.hpp"

#include <longstride/add/map.hpp>
#include <longstride/spmv/multiply.hpp>
#include <longstride/vector/sum.hpp>
#include <longstride/vector/team/axpby.hpp>

namespace longstride::tests {
namespace {

using checks::Exec;
using namespace detail;

template <class Team>
void sum_by(const Exec& exec, const Array& result, const vector::SumOperands& operands,
            const SharedPool& pool) {
  if (result.size() > 0) vector::sum_columns<Team>(exec, result, operands, pool);
}

/// The device's kernel needs no team, and so runs on the host as it is.
void combine_as_device(const Exec& exec, vector::CombinationOperands operands) {
  if (operands.y.size() == 0) return;
  with_scalar(operands.type, [&]<class Scalar>(Scalar) {
    vector::combine_on_device(exec, vector::Combination<Scalar>(operands));
  });
}

}  // namespace

SpmvForm spmv_in(Form form) {
  if (form == Form::native) {
    return {spmv::make_spmv_format<Exec>, spmv::update_spmv_format<Exec>,
            spmv::multiply_by_format<Exec>, spmv::multiply_once<Exec>};
  }
  return with_emulated_team<SpmvForm, team_widths>(form, []<class F>(std::type_identity<F>) {
    return SpmvForm{spmv::format_for<F, Exec>, spmv::refresh_format<F, Exec>,
                    spmv::multiply_planned<F, Exec>, spmv::multiply_unplanned<F, Exec>};
  });
}

AddForm add_in(Form form) {
  if (form == Form::native)
    return {add::analyse_sum<Exec>, add::write_sum<Exec>, add::refresh_sum<Exec>,
            add::map_sum<Exec>, add::write_mapped<Exec>};
  return with_emulated_team<AddForm, team_widths>(form, []<class F>(std::type_identity<F>) {
    return AddForm{add::count_sum<F, Exec>, add::fill_sum<F, Exec>, add::refill_sum<F, Exec>,
                   add::map_addends<F, Exec>, add::fill_mapped<F, Exec>};
  });
}

SumForm sum_in(Form form) {
  if (form == Form::native) return vector::sum_into<Exec>;
  return with_emulated_team<SumForm, team_widths>(
      form, []<class F>(std::type_identity<F>) { return SumForm{sum_by<F>}; });
}

AxpbyForm axpby_in(Form form) {
  return form == Form::native ? vector::combine_vectors<Exec> : combine_as_device;
}

}  // namespace longstride::tests
