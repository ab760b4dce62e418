#include "cli/report.hpp"

#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

#include <longstride/base/message.hpp>

namespace longstride::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Value& value) {
  if (const bool* flag = std::get_if<bool>(&value)) return *flag ? "yes" : "no";
  return std::visit([](const auto& plain) { return detail::concatenate(plain); }, value);
}

std::string heading(std::string key) {
  std::replace(key.begin(), key.end(), '_', ' ');
  return key;
}

void print_columns(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      std::cout << std::left << std::setw(static_cast<int>(widths[i]) + 2) << row[i];
    }
    std::cout << row.back() << '\n';
  }
}

Json object_of(const Fields& fields) {
  Json object;
  for (const auto& [key, value] : fields) {
    object[key] = std::visit([](const auto& plain) { return Json(plain); }, value);
  }
  return object;
}

}  // namespace

void print_notice(const char* kind, std::string text) {
  std::replace_if(text.begin(), text.end(), [](unsigned char c) { return c < ' '; }, ' ');
  std::cerr << kind << ": " << text << '\n';
}

void print_text(const Report& report) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(report.fields.size());
  for (const auto& [key, value] : report.fields) rows.push_back({heading(key), text_of(value)});
  print_columns(rows);
  if (report.cases.empty()) return;

  rows = {{}};
  for (const auto& field : report.cases.front()) rows.front().push_back(heading(field.first));
  for (const Fields& fields : report.cases) {
    rows.emplace_back();
    for (const auto& field : fields) rows.back().push_back(text_of(field.second));
  }
  std::cout << '\n';
  print_columns(rows);
}

void print_json(const Report& report) {
  Json object = object_of(report.fields);
  for (const Fields& fields : report.cases) object["cases"].push_back(object_of(fields));
  std::cout << object.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace longstride::cli
