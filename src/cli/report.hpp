#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <longstride/base/index.hpp>

namespace longstride::cli {

using Value = std::variant<bool, Index, double, std::string>;
using Fields = std::vector<std::pair<std::string, Value>>;

/// What a command found. The text and the JSON both come from this.
struct Report {
  Fields fields;
  std::vector<Fields> cases;
  std::string failure;  ///< Set if a result did not pass its verification.
};

inline constexpr int failure_status = 1;
inline constexpr int usage_status = 2;

/// Prints "kind: text" to standard error, on one line whatever the text holds.
void print_notice(const char* kind, std::string text);

void print_text(const Report& report);
void print_json(const Report& report);

}  // namespace longstride::cli
