#pragma once

#include <memory>
#include <utility>

#include <longstride/core/home.hpp>

namespace longstride::detail {

/// What a public plan class holds. It gives up the plan only if there is one, and for work only on
/// the device where that was made.
template <class Plan>
class PlanHandle {
 public:
  PlanHandle() = default;
  PlanHandle(const Home& home, Plan plan)
      : home_(home), plan_(std::make_unique<Plan>(std::move(plan))) {}

  [[nodiscard]] Plan& get(const char* function) const {
    require_made(function, "the plan", plan_.get());
    return *plan_;
  }

  [[nodiscard]] Plan& for_work_in(const Home& home, const char* function) const {
    Plan& plan = get(function);
    require_same_home(function, "the plan", home_, home);
    return plan;
  }

 private:
  Home home_;
  std::unique_ptr<Plan> plan_;
};

}  // namespace longstride::detail
