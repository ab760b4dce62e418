#include "calibrate/fit.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace longstride::calibration {
namespace {

constexpr int methods = gemm::rate_groups;
constexpr int terms = std::size(named_terms);
constexpr int iterations = 600;
constexpr double first_rate = 0.08;
/// A configuration whose estimate is 4% longer counts as e times less likely to be chosen.
constexpr double sharpness = 25;
/// Of the error of the estimates, beside the regret of the choices.
constexpr double error_weight = 0.2;
/// Slowdowns stay near 1, so that the rates explain what they can.
constexpr double slowdown_penalty = 2;
constexpr double slowdown_rate = 0.2;
/// A term with a smaller share of the times in which it occurs is dropped.
constexpr double least_share = 0.002;

gemm::Slowdown key_of(const Timing& timing) {
  using enum detail::ScalarType;
  const gemm::KernelShape& shape = timing.shape;
  return {timing.inputs == bfloat16 ? float16 : timing.inputs,
          shape.method,
          shape.rows,
          shape.columns,
          shape.k,
          1};
}

auto order_of(const gemm::Slowdown& key) {
  return std::tuple(key.inputs, key.method, -key.rows, -key.columns, key.k);
}

Index kernel_of(const FittedCosts& costs, const Timing& timing) {
  return std::ranges::lower_bound(costs.slowdowns, order_of(key_of(timing)), {}, order_of) -
         costs.slowdowns.begin();
}

double quickest(const Timings& timings) {
  return std::ranges::min(timings, {}, &Timing::nanoseconds).nanoseconds;
}

/// Adam (Kingma and Ba) on the logarithm of a constant, which so stays positive.
struct Descent {
  double gradient = 0;
  double mean = 0;
  double mean_square = 0;

  void step(double& value, double rate, int iteration) {
    mean = 0.9 * mean + 0.1 * gradient;
    mean_square = 0.99 * mean_square + 0.01 * gradient * gradient;
    value *= std::exp(-rate * mean /
                      (std::sqrt(mean_square / (1 - std::pow(0.99, iteration + 1))) + 1e-9));
    gradient = 0;
  }
};

class Fit {
 public:
  explicit Fit(const std::vector<Timings>& products) : products_(products) {
    costs_.rates.resize(methods);
    double loads[methods][terms]{};
    for (const Timings& timings : products) {
      for (const Timing& timing : timings) {
        costs_.slowdowns.push_back(key_of(timing));
        const auto method = gemm::rate_group_of(timing.inputs, timing.shape.method);
        for (int term = 0; term < terms; ++term) {
          const double load = timing.load.*named_terms[term].value;
          loads[method][term] += load / timing.nanoseconds;
          uses_[method][term] += load > 0 ? 1 : 0;
        }
      }
    }
    std::ranges::sort(costs_.slowdowns, {}, order_of);
    costs_.slowdowns.erase(std::ranges::unique(costs_.slowdowns, {}, order_of).begin(),
                           costs_.slowdowns.end());
    slowdowns_.resize(costs_.slowdowns.size());
    work_slowdowns_.resize(costs_.slowdowns.size());
    // Each term starts as a tenth of the time.
    for_each_rate([&](int method, int term, double& rate) {
      if (uses_[method][term] > 0) rate = 0.1 * uses_[method][term] / loads[method][term];
    });
  }

  /// The first third only fits the times, so that the choices start from a sound model.
  FittedCosts run() {
    for (int iteration = 0; iteration < iterations; ++iteration) {
      for_each_rate([&](int method, int term, double&) { shares_[method][term] = 0; });
      for (const Timings& timings : products_) add_gradients(timings, iteration > iterations / 3);
      const double rate = first_rate * (iterations - iteration) / iterations;
      for_each_rate([&](int method, int term, double& value) {
        rates_[method][term].step(value, rate, iteration);
        if (iteration == 2 * iterations / 3 &&
            shares_[method][term] < least_share * uses_[method][term])
          value = 0;
      });
      for (std::size_t kernel = 0; kernel < slowdowns_.size(); ++kernel) {
        const auto step = [&](Descent& descent, double& ratio) {
          descent.gradient += slowdown_penalty * std::log(ratio);
          descent.step(ratio, slowdown_rate * rate, iteration);
        };
        step(slowdowns_[kernel], costs_.slowdowns[kernel].ratio);
        step(work_slowdowns_[kernel], costs_.slowdowns[kernel].work_ratio);
      }
      launch_.step(launch_nanoseconds_, rate, iteration);
    }
    // A device that multiplies halves where this one does not still needs rates for them.
    if (uses_[gemm::half_rates][0] == 0)
      costs_.rates[gemm::half_rates] = costs_.rates[static_cast<int>(gemm::Method::tiled)];
    return costs_;
  }

 private:
  template <class Body>
  void for_each_rate(const Body& body) {
    for (int method = 0; method < methods; ++method) {
      for (int term = 0; term < terms; ++term)
        body(method, term, costs_.rates[method].*named_terms[term].value);
    }
  }

  /// Of the expected regret of a choice that is blurred by `sharpness`, and of the errors in the
  /// logarithms of the times. Quick configurations weigh most there, and outliers little.
  void add_gradients(const Timings& timings, bool counts_regret) {
    struct Row {
      double estimate;
      double regret;
      double chance;
      double weight;
    };
    std::vector<Row> rows;
    const double least_time = quickest(timings);
    for (const Timing& timing : timings) {
      const double ratio = timing.nanoseconds / least_time;
      rows.push_back(
          {launch_nanoseconds_ + costs_.estimate(timing), std::log(ratio), 0, 1 / (ratio * ratio)});
    }
    const double least_estimate = std::ranges::min(rows, {}, &Row::estimate).estimate;
    Row total{};
    for (Row& row : rows) {
      row.chance = std::pow(least_estimate / row.estimate, sharpness);
      total = {0, total.regret + row.chance * row.regret, total.chance + row.chance,
               total.weight + row.weight};
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Row& row = rows[i];
      const double error = std::log(row.estimate / timings[i].nanoseconds);
      double slope = error_weight * row.weight / total.weight * error / std::hypot(error, 0.1);
      if (counts_regret)
        slope -= sharpness * row.chance / total.chance * (row.regret - total.regret / total.chance);
      spread(timings[i], row.estimate, slope);
    }
  }

  /// Gives each constant the part of `slope` that is its share of the estimate.
  void spread(const Timing& timing, double nanoseconds, double slope) {
    const auto method = gemm::rate_group_of(timing.inputs, timing.shape.method);
    const gemm::CostTerms& rates = costs_.rates[method];
    const Index kernel = kernel_of(costs_, timing);
    const double work_ratio = costs_.slowdowns[kernel].work_ratio;
    const gemm::Estimate whole(timing.load, rates, work_ratio);
    const double slowdown = costs_.slowdowns[kernel].ratio;
    const auto slope_along = [&](double gemm::Estimate::* part) {
      constexpr double nanosecond = 0.01;
      gemm::Estimate longer = whole;
      longer.*part += nanosecond;
      return slowdown * (longer.kernel() - whole.kernel()) / nanosecond;
    };
    const double of_work = slope_along(&gemm::Estimate::work);
    const double of_delays = slope_along(&gemm::Estimate::delays);
    const double of_memory = slope_along(&gemm::Estimate::memory);
    for (int term = 0; term < terms; ++term) {
      const gemm::Estimate& unit = units_[term];
      const double bound =
          unit.work * work_ratio * of_work + unit.delays * of_delays + unit.memory * of_memory;
      const auto value = named_terms[term].value;
      const double share =
          timing.load.*value * rates.*value * (bound + unit.reduction) / nanoseconds;
      rates_[method][term].gradient += slope * share;
      shares_[method][term] += share;
    }
    slowdowns_[kernel].gradient += slope * slowdown * whole.kernel() / nanoseconds;
    work_slowdowns_[kernel].gradient += slope * of_work * whole.work / nanoseconds;
    launch_.gradient += slope * launch_nanoseconds_ / nanoseconds;
  }

  /// For each term, a 1 in the part of an estimate that it belongs to.
  static std::vector<gemm::Estimate> unit_estimates() {
    std::vector<gemm::Estimate> units;
    for (const NamedTerm& term : named_terms) {
      gemm::CostTerms one;
      one.*term.value = 1;
      units.emplace_back(one, one);
    }
    return units;
  }

  const std::vector<Timings>& products_;
  std::vector<gemm::Estimate> units_ = unit_estimates();
  FittedCosts costs_;
  double launch_nanoseconds_ = 5000;
  double uses_[methods][terms]{};
  double shares_[methods][terms]{};
  Descent rates_[methods][terms];
  std::vector<Descent> slowdowns_;
  std::vector<Descent> work_slowdowns_;
  Descent launch_;
};

}  // namespace

double FittedCosts::estimate(const Timing& timing) const {
  const Index kernel = kernel_of(*this, timing);
  const bool is_known =
      kernel < std::ssize(slowdowns) && order_of(slowdowns[kernel]) == order_of(key_of(timing));
  const gemm::Slowdown slowdown = is_known ? slowdowns[kernel] : key_of(timing);
  const gemm::CostTerms& own = rates[gemm::rate_group_of(timing.inputs, timing.shape.method)];
  return gemm::Estimate(timing.load, own, slowdown.work_ratio).total(slowdown.ratio);
}

FittedCosts fit_costs(const std::vector<Timings>& products) { return Fit(products).run(); }

double mean_regret(const FittedCosts& costs, const std::vector<Timings>& products) {
  double sum = 0;
  for (const Timings& timings : products) {
    const auto estimate = [&](const Timing& timing) { return costs.estimate(timing); };
    sum +=
        std::log(std::ranges::min_element(timings, {}, estimate)->nanoseconds / quickest(timings));
  }
  return std::exp(sum / static_cast<double>(products.size()));
}

}  // namespace longstride::calibration
