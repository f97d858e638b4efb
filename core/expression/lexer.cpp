#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/expression/parser.hpp"

namespace wigner {
namespace {

constexpr std::size_t longest_expression = std::size_t{64} * 1024;

using Spelling = std::pair<std::string_view, std::string_view>;

/// Each spelling with its plain form, which is empty for a space. The Unicode ones come with
/// formulas that are pasted from a paper. Longer spellings stand before their beginnings.
// clang-format off
constexpr auto spellings = std::to_array<Spelling>({
  {" ", ""}, {"\t", ""}, {"\n", ""}, {"\r", ""},
  {"\u00a0", ""}, {"\u2009", ""}, {"\u200b", ""}, {"\u202f", ""},
  {"**", "^"}, {"<=", "<="}, {">=", ">="}, {"==", "=="}, {"!=", "!="}, {"&&", "&&"}, {"||", "||"},
  {"+", "+"}, {"-", "-"}, {"*", "*"}, {"/", "/"}, {"^", "^"}, {"<", "<"}, {">", ">"}, {"!", "!"},
  {"?", "?"}, {":", ":"}, {"(", "("}, {")", ")"}, {",", ","},
  {"\u2212", "-"}, {"\u2013", "-"}, {"\u00d7", "*"}, {"\u00b7", "*"}, {"\u22c5", "*"},
  {"\u2264", "<="}, {"\u2265", ">="},
});

constexpr auto replacements = std::to_array<Spelling>({
  {"=", "== to compare"}, {"&", "&& for 'and'"}, {"|", "abs(...), or || for 'or'"},
  {"[", "round brackets"}, {"]", "round brackets"}, {"{", "round brackets"}, {"}", "round brackets"},
  {"%", "mod(a, b) for a remainder"},
  {"\u00b2", "^2"}, {"\u00b3", "^3"}, {"\u03c0", "pi"}, {"\u0127", "hbar"}, {"\u210f", "hbar"},
  {"\u221a", "sqrt(...)"},
});
// clang-format on

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_name_character(char c) { return is_letter(c) || is_digit(c); }
bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80U; }

std::string_view name_at(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_name_character)};
}

std::string_view character_at(std::string_view text) {
  return {text.begin(), std::find_if_not(text.begin() + 1, text.end(), continues_character)};
}

Token read_name(std::string_view rest, std::size_t offset) {
  const std::string_view name = name_at(rest);
  rest.remove_prefix(name.size());
  if (rest.size() > 1 && rest[0] == '.' && is_letter(rest[1])) {
    throw SyntaxError(offset, fmt::format("names take no prefix; write {} without '{}.'",
                                          name_at(rest.substr(1)), name));
  }
  return {Token::Kind::name, std::string(name), offset};
}

Token read_number(std::string_view rest, std::size_t offset) {
  double value = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
  const std::string text(&rest.front(), end);
  if (error != std::errc{}) {
    throw SyntaxError(offset, fmt::format("{} is out of range; use other units", text));
  }
  return {Token::Kind::number, text, offset, value};
}

[[noreturn]] void refuse_character(std::string_view character, std::size_t offset) {
  const auto* const known = std::ranges::find(replacements, character, &Spelling::first);
  const std::string_view remedy = known != replacements.end()
                                      ? known->second
                                      : "numbers, names in plain letters, + - * / ^ and brackets";
  throw SyntaxError(offset, fmt::format("'{}' has no meaning here; write {}", character, remedy));
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  if (text.size() > longest_expression) {
    throw SyntaxError(0, "the expression is longer than the limit of 64 KiB; shorten it");
  }
  std::vector<Token> tokens;
  for (std::size_t offset = 0; offset < text.size();) {
    const std::string_view rest = text.substr(offset);
    const bool number =
        is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]));
    if (number || is_letter(rest[0])) {
      tokens.push_back(number ? read_number(rest, offset) : read_name(rest, offset));
      offset += tokens.back().text.size();
      continue;
    }
    const auto* const spelling = std::ranges::find_if(
        spellings, [&](const Spelling& pair) { return rest.starts_with(pair.first); });
    if (spelling == spellings.end()) refuse_character(character_at(rest), offset);
    const auto [written, plain] = *spelling;
    if (plain == "(" && !tokens.empty() && tokens.back().kind == Token::Kind::name) {
      tokens.back().kind = Token::Kind::function;
    }
    if (!plain.empty()) tokens.push_back({Token::Kind::symbol, std::string(plain), offset});
    offset += written.size();
  }
  tokens.push_back({Token::Kind::end, "", text.size()});
  return tokens;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && is_letter(text[0]) && name_at(text) == text;
}

std::string SyntaxError::pointing_into(std::string_view text) const {
  constexpr std::size_t context = 60;  // Bytes shown on either side.
  std::size_t begin = offset_ - std::min(offset_, context);
  std::size_t end = std::min(text.size(), offset_ + context);
  while (begin < offset_ && continues_character(text[begin])) ++begin;
  while (end < text.size() && continues_character(text[end])) ++end;

  const auto characters_from = [&](std::size_t start) {
    const std::string_view part = text.substr(start, offset_ - start);
    return part.size() - std::ranges::count_if(part, continues_character);
  };
  std::string shown(text.substr(begin, end - begin));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  return fmt::format("column {}: {}\n    {}\n    {}^", characters_from(0) + 1, what(), shown,
                     std::string(characters_from(begin), ' '));
}

}  // namespace wigner
