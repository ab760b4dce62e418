#include "io/words.hpp"

#include <algorithm>
#include <cmath>

#include <longstride/base/message.hpp>

namespace longstride::io {
namespace {

using detail::concatenate;

std::string_view without_plus(std::string_view word) {
  return word.starts_with('+') && !word.starts_with("+-") ? word.substr(1) : word;
}

template <class Number>
std::errc parse_whole(std::string_view text, Number& value) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  return stop == end ? error : std::errc::invalid_argument;
}

/// Fortran leaves out the letter of an exponent with three digits, as in 0.5+101.
void restore_exponent_letter(std::string& text) {
  const std::size_t sign = text.find_last_of("+-");
  if (sign != std::string::npos && text.size() - sign == 4 && text.find('.') < sign &&
      text[sign - 1] != 'e') {
    text.insert(sign, 1, 'e');
  }
}

/// Those before any exponent, without the zeros at either end.
std::string significant_digits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_not_of(".0123456789", 1)));
  std::erase_if(digits, [](char c) { return c < '0'; });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

}  // namespace

std::string in_full(double whole) {
  char digits[320];
  return {digits, std::to_chars(digits, std::end(digits), whole, std::chars_format::fixed, 0).ptr};
}

bool is_exactly(std::string_view number, double whole) {
  return significant_digits(number) == significant_digits(in_full(whole));
}

std::string quoted(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown(text.substr(0, longest));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return concatenate('\'', shown, text.size() > longest ? "...'" : "'");
}

std::string_view Words::word(const char* what) {
  if (next_ == end_) throw BadLine(concatenate("the line ends before ", what));
  const char* start = next_;
  next_ = std::find_if(next_, end_, is_blank);
  const std::string_view taken(start, next_);
  skip_blanks();
  return taken;
}

Index Words::unusual_integer(const char* what) {
  const std::string_view given = word(what);
  Index value = 0;
  const std::errc error = parse_whole(without_plus(given), value);
  if (error == std::errc()) return value;
  if (error == std::errc::result_out_of_range) {
    throw BadLine(concatenate(what, " ", quoted(given), " does not fit in 64 bits"));
  }
  // Programs that print whole tables as reals write the index 12 as 1.2e+01.
  double real = 0;
  if (parse_whole(without_plus(given), real) == std::errc() && std::abs(real) < 0x1p53 &&
      real == std::trunc(real)) {
    return static_cast<Index>(real);
  }
  throw BadLine(concatenate(what, " ", quoted(given), " is not a whole number"));
}

double Words::unusual_real(const char* what) {
  const std::string_view given = word(what);
  std::string text(without_plus(given));
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == 'D' || c == 'd' || c == 'E'; }, 'e');
  restore_exponent_letter(text);
  double value = 0;
  const std::errc error = parse_whole(text, value);
  if (error == std::errc()) return value;
  if (error != std::errc::result_out_of_range) {
    throw BadLine(concatenate(what, " ", quoted(given), " is not a number"));
  }
  if (text.find("e-") != std::string::npos) return text.starts_with('-') ? -0.0 : 0.0;
  throw BadLine(concatenate(what, " ", quoted(given), " is beyond the range of double"));
}

void Words::refuse_rest(const char* after) {
  throw BadLine(concatenate("unexpected ", quoted(word("")), " after ", after));
}

}  // namespace longstride::io
