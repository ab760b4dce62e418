#pragma once

#include <sstream>
#include <string>

namespace longstride::detail {

template <class... Parts>
std::string concatenate(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

/// "longstride::function: cause", the form of every error message.
template <class... Parts>
std::string message(const char* function, const Parts&... cause) {
  return concatenate("longstride::", function, ": ", cause...);
}

}  // namespace longstride::detail
