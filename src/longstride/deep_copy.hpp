#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/fill.hpp>
#include <longstride/permuted.hpp>

namespace longstride {
namespace detail::copy {

template <class Output, class Input>
concept SameRank = DynRankViewLike<Output> || DynRankViewLike<Input> ||
                   InnerView<Output>::rank() == InnerView<Input>::rank();

template <class Output, class Input>
concept CopyableViews =
    WritableView<InnerView<Output>> && ViewLike<Input> && SameRank<Output, Input> &&
    CopyableFrom<InnerElement<Output>, InnerElement<Input>>;

template <class Input>
concept ScalarView = ViewLike<Input> && (DynRankViewLike<Input> || InnerView<Input>::rank() == 0);

struct DeepCopy {
  template <ExecutionSpace Exec, class Output, class Input>
    requires CopyableViews<Output, Input>
  void operator()(const Exec& exec, const Output& output, const Input& input) const {
    const ProfilingRegion region(name);
    copy_elements(exec, elements_of(output), elements_of(input));
  }

  template <ExecutionSpace Exec, FillableView Output>
  void operator()(const Exec& exec, const Output& output, const InnerElement<Output>& value) const {
    const ProfilingRegion region(name);
    fill_elements(exec, elements_of(output), value);
  }

  template <ExecutionSpace Exec, ScalarView Input>
  void operator()(const Exec& exec, InnerElement<Input>& value, const Input& input) const {
    const ProfilingRegion region(name);
    copy_elements(exec, scalar_elements(value), elements_of(input));
  }

  template <ExecutionSpace Exec, DualViewLike Output, DualViewLike Input>
  void operator()(const Exec& exec, Output& output, const Input& input) const {
    copy_newer_side(output, input, exec);
  }

  template <ExecutionSpace Exec, class Output, class Input>
    requires OnlyKokkosCopies<Output, Input>
  void operator()(const Exec&, Output&& output, const Input& input) const {
    (*this)(output, input);
  }

  template <class Output, class Input>
    requires CopyableViews<Output, Input>
  void operator()(const Output& output, const Input& input) const {
    between_fences([&] {
      copy_elements(CopySpace<Output, Input>(), elements_of(output), elements_of(input));
    });
  }

  template <FillableView Output>
  void operator()(const Output& output, const InnerElement<Output>& value) const {
    between_fences([&] { fill_elements(OwnSpace<Output>(), elements_of(output), value); });
  }

  template <ScalarView Input>
  void operator()(InnerElement<Input>& value, const Input& input) const {
    between_fences(
        [&] { copy_elements(OwnSpace<Input>(), scalar_elements(value), elements_of(input)); });
  }

  template <DualViewLike Output, DualViewLike Input>
  void operator()(Output& output, const Input& input) const {
    copy_newer_side(output, input);
  }

  template <class Output, class Input>
    requires OnlyKokkosCopies<Output, Input>
  void operator()(Output&& output, const Input& input) const {
    between_fences([&] { kokkos_own::copy(output, input); });
  }

 private:
  static constexpr const char* name = "longstride::deep_copy";

  template <class Work>
  static void between_fences(const Work& work) {
    const ProfilingRegion region(name);
    Kokkos::fence("longstride::deep_copy::before");
    work();
    Kokkos::fence("longstride::deep_copy::after");
  }

  template <class Output, class Input, class... Exec>
  void copy_newer_side(Output& output, const Input& input, const Exec&... exec) const {
    if (input.need_sync_device()) {
      (*this)(exec..., output.view_host(), input.view_host());
      output.modify_host();
    } else {
      (*this)(exec..., output.view_device(), input.view_device());
      output.modify_device();
    }
  }
};

}  // namespace detail::copy

/// deep_copy([exec,] output, input) takes the arguments of Kokkos::deep_copy: two Views or
/// containers of the same extents, a View and a value for all its elements, or a variable and a
/// View of rank 0. Layouts and memory spaces may be any, and overlapping Views behave as in
/// memmove. Without `exec`, it fences before and after.
///
/// Throws ShapeError if the extents differ, OverlapError if the output overlaps itself, and
/// MemoryError if there is no room for a temporary.
///
///     ls::deep_copy(exec, on_device, Kokkos::subview(on_host, Kokkos::ALL, 3));
inline constexpr detail::copy::DeepCopy deep_copy;

}  // namespace longstride
