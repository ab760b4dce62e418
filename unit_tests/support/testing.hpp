#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <longstride/base/message.hpp>
#include <longstride/core/host_executor.hpp>
#include <longstride/errors.hpp>
#include "generators/random.hpp"

// Helpers that need no Kokkos.
namespace longstride::tests {

using detail::concatenate;
using generators::Random;
using testing::ElementsAre;
using testing::HasSubstr;

/// The message of the Expected that `body` throws, or "no error".
template <class Expected, class Body>
std::string message_of(const Body& body) {
  try {
    body();
  } catch (const Expected& error) {
    return error.what();
  }
  return "no error";
}

template <class T>
T one_of(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random.below(std::ssize(choices))];
}

inline std::string environment(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

/// Public test data, which is not part of the project.
inline std::filesystem::path data_folder() { return environment("LONGSTRIDE_DATA_DIR"); }

#define LONGSTRIDE_NEEDS_DATA() \
  if (data_folder().empty()) GTEST_SKIP() << "LONGSTRIDE_DATA_DIR is not set"

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name), before_(environment(name)) {
    setenv(name, value, 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { before_.empty() ? unsetenv(name_) : setenv(name_, before_.c_str(), 1); }

 private:
  const char* name_;
  std::string before_;
};

class TemporaryFolder {
 public:
  TemporaryFolder() { std::filesystem::create_directories(path); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name, std::ios::binary) << text;
  }

  const std::filesystem::path path = concatenate(testing::TempDir(), "longstride-", getpid());
};

inline std::string contents_of(const std::filesystem::path& path) {
  return concatenate(std::ifstream(path, std::ios::binary).rdbuf());
}

/// Pretends to have several threads, and runs their tasks one after another, last first.
class PretendThreads final : public detail::HostExecutor {
 public:
  explicit PretendThreads(Index count) : count_(count) {}
  [[nodiscard]] Index concurrency() const override { return count_; }

 private:
  void run_erased(const char*, Index count, const std::function<void(Index)>& task) const override {
    while (count > 0) task(--count);
  }

  Index count_;
};

}  // namespace longstride::tests
