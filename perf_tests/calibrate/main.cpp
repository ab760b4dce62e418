// Times the GEMM kernels of this build on random products, and prints the header of costs that fit.
// scripts/calibrate calls it as `longstride_calibrate SECONDS SEED`.

#include <iostream>

#include <longstride/base/hash.hpp>
#include <longstride/base/message.hpp>
#include <longstride/core/allocate.hpp>
#include <longstride/gemm/team/gemm.hpp>

#include "calibrate/cost_header.hpp"
#include "calibrate/products.hpp"
#include "checks/device.hpp"

namespace longstride::calibration {

/// Finite and normal in every type. A GPU multiplies zeros at a higher clock than real data.
struct FillWithNoise {
  std::uint16_t* words;

  KOKKOS_FUNCTION void operator()(Index i) const {
    words[i] = static_cast<std::uint16_t>(0x3c00U | (detail::mix_bits(i) & 0x83ffU));
  }
};

namespace {

template <class Team, class Exec>
class Stopwatch {
 public:
  Stopwatch() : memory_(detail::allocate("longstride::calibrate", exec_, 3 * operand_room)) {
    for_each_index("longstride::calibrate", exec_, memory_.bytes() / 2,
                   FillWithNoise{memory_.data<std::uint16_t>()});
  }

  std::vector<Timings> run(double seconds, Index seed) {
    generators::Random random(seed);
    std::vector<Timings> products;
    for (const Kokkos::Timer timer; timer.seconds() < seconds;) {
      products.push_back(time_candidates(
          draw_product(
              std::ssize(products), random, Team::has_half_mma,
              {memory_.data(), memory_.data() + operand_room, memory_.data() + 2 * operand_room}),
          random));
    }
    return products;
  }

 private:
  /// Those that today's costs put far behind get only a small chance, as they take most of the
  /// time.
  Timings time_candidates(const gemm::Product& product, generators::Random& random) {
    const gemm::Device device = gemm::gemm_device<Team>(exec_);
    const double least = gemm::choose_kernel(product, device).nanoseconds;
    Timings timings;
    for (const auto& [choice, load] : gemm::candidates_for(product, device)) {
      const double ratio = (choice.nanoseconds + gemm::tuning::launch_nanoseconds) /
                           (least + gemm::tuning::launch_nanoseconds);
      const bool is_cut = choice.splits > 1 || choice.tail.tiles > 0;
      const Index odds = ratio < 1.4 ? 1 : ratio > 2.4 ? 16 : is_cut ? 3 : 1;
      if (ratio > 6 || random.below(odds) != 0) continue;
      timings.push_back(
          {choice.inputs,
           gemm::kernels_for(choice.inputs, product.c.type, Team::has_double_mma)[choice.kernel],
           load, nanoseconds_of(product, choice)});
    }
    return timings;
  }

  /// The least of a few runs. The first may load the kernel, or grow the pool. Short products are
  /// queued, since the noise of a wait would hide their differences, and each is charged a wait.
  double nanoseconds_of(const gemm::Product& product, const gemm::Choice& choice) {
    constexpr double longest_queued = 32'000;
    constexpr double wait = 8000;
    constexpr int queue_length = 6;
    const auto time = [&](int calls) {
      const Kokkos::Timer timer;
      for (int call = 0; call < calls; ++call)
        gemm::multiply_in_teams<Team>(exec_, product, choice, detail::library_pool());
      exec_.fence();
      return timer.seconds() * 1e9 / calls;
    };
    double least = HUGE_VAL;
    for (int run = 0; run < (least > 4e5 ? 2 : 4); ++run) least = std::min(least, time(1));
    if (least > longest_queued) return least;
    return wait + std::min(time(queue_length), time(queue_length));
  }

  Exec exec_;
  detail::Buffer memory_;
};

template <class Exec>
void calibrate([[maybe_unused]] double seconds, [[maybe_unused]] Index seed) {
  using Form = detail::FormOf<Exec>;
  if constexpr (detail::TeamForm<Form>) {
    constexpr Index fewest_products = 200;
    std::vector<Timings> products = Stopwatch<Form, Exec>().run(seconds, seed);
    if (std::ssize(products) < fewest_products) {
      throw Error(detail::concatenate("only ", products.size(),
                                      " products were timed, and a fit needs ", fewest_products,
                                      "; give it more seconds"));
    }
    const std::vector<Timings> unseen(products.end() - std::ssize(products) / 5, products.end());
    const FittedCosts trial = fit_costs({products.begin(), products.end() - std::ssize(unseen)});
    std::cerr << products.size()
              << " products; on a fifth that a trial fit did not see, its choices took "
              << mean_regret(trial, unseen) << " times as long as the best\n";
    std::cout << cost_header(fit_costs(products), Form::has_double_mma,
                             checks::platform().at("device"));
  } else {
    throw Error("calibration needs a build for a GPU, and this one is for the host");
  }
}

}  // namespace

}  // namespace longstride::calibration

int main(int count, char** arguments) try {
  if (count != 3) throw longstride::Error("run scripts/calibrate");
  const Kokkos::ScopeGuard guard;
  longstride::calibration::calibrate<longstride::checks::Exec>(std::stod(arguments[1]),
                                                               std::stoll(arguments[2]));
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
