#pragma once

#include <charconv>
#include <stdexcept>
#include <string>
#include <string_view>

#include <longstride/base/index.hpp>

namespace longstride::io {

/// What is wrong with a line. The caller adds the file and the line.
class BadLine : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Short, printable and in quotes, for a message.
std::string quoted(std::string_view text);

/// Every digit of a whole number.
std::string in_full(double whole);

/// Whether `number` needed no rounding to be read as `whole`.
bool is_exactly(std::string_view number, double whole);

/// Takes one line apart. `what` names the expected word in a BadLine.
class Words {
 public:
  explicit Words(std::string_view line) : next_(line.data()), end_(next_ + line.size()) {
    skip_blanks();
  }

  /// Whether nothing but a comment is left.
  [[nodiscard]] bool is_finished() const { return next_ == end_ || *next_ == '%'; }
  void require_finished(const char* after) {
    if (!is_finished()) refuse_rest(after);
  }

  std::string_view word(const char* what);

  Index integer(const char* what) {
    Index value = 0;
    return take_plain(value) ? value : unusual_integer(what);
  }

  double real(const char* what) {
    double value = 0;
    return take_plain(value) ? value : unusual_real(what);
  }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
  void skip_blanks() {
    while (next_ != end_ && is_blank(*next_)) ++next_;
  }

  template <class Number>
  bool take_plain(Number& value) {
    const auto [stop, error] = std::from_chars(next_, end_, value);
    if (error != std::errc() || (stop != end_ && !is_blank(*stop))) return false;
    next_ = stop;
    skip_blanks();
    return true;
  }

  Index unusual_integer(const char* what);
  double unusual_real(const char* what);
  [[noreturn]] void refuse_rest(const char* after);

  const char* next_;
  const char* end_;
};

}  // namespace longstride::io
