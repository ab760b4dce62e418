#pragma once

#include "common/matrices.hpp"
#include "common/trial.hpp"

// A benchmark is named kernel/input/operation/contender. Contenders with the same first three
// parts do the same job on the same data.
namespace longstride::benchmarks {

class Suite {
 public:
  template <class Data>
  class Input {
   public:
    /// `prepare` runs once, outside the clock.
    void add(const std::string& operation, const std::string& contender,
             const std::function<Trial(Data&)>& prepare) const {
      suite.add(name + "/" + operation + "/" + contender, [input = *this, prepare] {
        return prepare(*static_cast<Data*>(input.suite.data_of(input.name, input.make)));
      });
    }

    Suite& suite;
    std::string name;
    std::function<std::shared_ptr<void>()> make;
  };

  /// Data(arguments...) is built when it is first needed, and kept until another input is.
  template <class Data, class... Arguments>
  Input<Data> input(const std::string& name, const Arguments&... arguments) {
    return {*this, name, [=] { return std::make_shared<Data>(arguments...); }};
  }

 private:
  void add(const std::string& name, const std::function<Trial()>& prepare);
  void* data_of(const std::string& name, const std::function<std::shared_ptr<void>()>& make);

  std::string input_name_;
  std::shared_ptr<void> data_;
  std::string trial_name_;
  Trial trial_;
  std::string refusal_;
};

/// Matrix Market files to solve with or to multiply.
struct FileInput {
  std::string name;  ///< kernel/input.
  std::vector<MatrixSource> matrices;
};

/// Sizes on both sides of 2^30, 2^31 and 2^32.
std::vector<Index> boundary_sizes();

void add_fill(Suite& suite);
void add_copy(Suite& suite);
void add_exp(Suite& suite);
void add_gemm(Suite& suite);
void add_solve(Suite& suite, const std::vector<FileInput>& files);
void add_spgemm(Suite& suite, const std::vector<FileInput>& files);
void add_hostile(Suite& suite);
void add_read(Suite& suite);

}  // namespace longstride::benchmarks
