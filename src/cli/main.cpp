#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/commands.hpp"
#include "generators/generators.hpp"

namespace {

namespace cli = longstride::cli;
using cli::failure_status;
using cli::usage_status;

const std::string matrix_help =
    "A Matrix Market file, or one of " + longstride::generators::all_forms();

int fail(const std::string& cause, int status) {
  cli::print_notice("error", cause);
  return status;
}

void add_options(CLI::App& command, cli::SolveOptions& options) {
  command.add_option("MATRIX", options.matrix, matrix_help)->required();
  command.add_flag("--upper", options.upper, "Use the upper triangle, not the lower");
  command.add_flag("--transpose", options.transpose, "Solve with the transposed triangle");
  command.add_flag("--unit-diagonal", options.unit_diagonal, "Take the diagonal to be ones");
  command.add_option("--rhs", options.right_side, "Right-hand sides; ones by default")
      ->type_name("FILE");
  command.add_option("--output", options.output, "Write the solution")->type_name("FILE");
}

void add_options(CLI::App& command, cli::SpgemmOptions& options) {
  command.add_option("A", options.a, matrix_help)->required();
  command.add_option("B", options.b, "The right factor; A by default");
  command.add_flag("--transpose-b", options.transpose_b, "Multiply by the transpose of B");
  command.add_option("--offsets", options.offset_bits, "Bits in an offset")
      ->check(CLI::IsMember({32, 64}))
      ->capture_default_str();
  command.add_option("--repeat", options.repetitions, "Report the medians of this many runs")
      ->check(CLI::Range(1, 1'000'000))
      ->capture_default_str();
  command.add_option("--output", options.output, "Write the product")->type_name("FILE");
}

int run(const std::vector<std::string>& arguments) {
  CLI::App app("Runs and verifies Longstride's kernels.", "longstride");
  app.footer("Flags that start with --kokkos-, such as --kokkos-num-threads=8, go to Kokkos.");
  app.set_version_flag("--version", LONGSTRIDE_VERSION);
  app.require_subcommand(1);

  bool json = false;
  std::function<cli::Report()> chosen;
  const auto add_command = [&](const char* name, const char* help,
                               const std::function<cli::Report()>& command) {
    CLI::App* added =
        app.add_subcommand(name, help)->callback([&chosen, command] { chosen = command; });
    added->add_flag("--json", json, "Print JSON");
    return added;
  };
  std::string matrix;
  cli::SolveOptions solve;
  cli::SpgemmOptions spgemm;
  add_command("check", "Run the inputs that break other libraries", cli::check);
  add_command("info", "Describe a matrix", [&] { return cli::info(matrix); })
      ->add_option("MATRIX", matrix, matrix_help)
      ->required();
  add_options(
      *add_command("solve", "Solve with a triangle of a matrix", [&] { return cli::solve(solve); }),
      solve);
  add_options(
      *add_command("spgemm", "Multiply two sparse matrices", [&] { return cli::spgemm(spgemm); }),
      spgemm);

  std::vector<std::string> kokkos_flags;
  std::vector<std::string> reversed;
  for (const std::string& argument : arguments) {
    if (argument.starts_with("--kokkos-")) {
      kokkos_flags.push_back(argument);
    } else {
      reversed.insert(reversed.begin(), argument);
    }
  }
  try {
    app.parse(reversed);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    return fail(std::string(error.what()) + "; see longstride --help", usage_status);
  }

  const cli::Report report = cli::run_with_kokkos(kokkos_flags, chosen);
  (json ? cli::print_json : cli::print_text)(report);
  if (!std::cout.flush()) return fail("cannot write to standard output", failure_status);
  return report.failure.empty() ? 0 : fail(report.failure, failure_status);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run({argv + 1, argv + argc});
  } catch (const std::bad_alloc&) {
    return fail("out of host memory", failure_status);
  } catch (const std::exception& error) {
    return fail(error.what(), failure_status);
  }
}
