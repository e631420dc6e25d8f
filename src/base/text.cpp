#include "base/text.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace cudaup {

namespace {

// Two letters that changed places count as one slip.
std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector table(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
    for (std::size_t i = 0; i <= from.size(); ++i) {
        for (std::size_t j = 0; j <= to.size(); ++j) {
            auto& cost = table[i][j] = std::max(i, j);
            if (i == 0 || j == 0) continue;
            cost = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1,
                             table[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
                cost = std::min(cost, table[i - 2][j - 2] + 1);
        }
    }
    return table[from.size()][to.size()];
}

bool matches(std::string_view pattern, std::string_view text) {
    const auto star = pattern.find('*');
    if (star == std::string_view::npos) return pattern == text;
    if (!text.starts_with(pattern.substr(0, star))) return false;
    for (auto skipped = star; skipped <= text.size(); ++skipped) {
        if (matches(pattern.substr(star + 1), text.substr(skipped))) return true;
    }
    return false;
}

}  // namespace

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const auto first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower(std::string_view text) {
    std::string result(text);
    for (char& letter : result) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return result;
}

bool contains(std::string_view text, std::string_view part) { return text.contains(part); }

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_letter_or_digit(char letter) {
    return is_digit(letter) || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

bool is_ascii(std::string_view bytes) {
    unsigned char all = 0;
    for (const char byte : bytes) all |= static_cast<unsigned char>(byte);
    return all < 0x80;
}

std::string replaced(std::string_view text, std::string_view part, std::string_view by) {
    std::string result;
    for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part)) {
        result.append(text.substr(0, at)).append(by);
        text.remove_prefix(at + part.size());
    }
    return result.append(text);
}

bool matches_any(const Strings& patterns, std::string_view text) {
    return std::ranges::any_of(patterns,
                               [&](const std::string& pattern) { return matches(pattern, text); });
}

bool is_plain_file_name(std::string_view name) {
    return !name.empty() && name[0] != '.' &&
           lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-+") ==
               std::string::npos;
}

Strings split(std::string_view text, std::string_view separators) {
    Strings pieces;
    for (std::size_t start = 0; start < text.size();) {
        const auto end = std::min(text.find_first_of(separators, start), text.size());
        const auto piece = trim(text.substr(start, end - start));
        if (!piece.empty()) pieces.emplace_back(piece);
        start = end + 1;
    }
    return pieces;
}

std::string join(const Strings& pieces, std::string_view separator) {
    return pieces | std::views::join_with(separator) | std::ranges::to<std::string>();
}

Strings last_lines(std::string_view text, std::size_t count) {
    Strings lines = split(text, "\r\n");
    if (lines.size() > count) {
        lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(count));
    }
    return lines;
}

std::size_t display_width(std::string_view text) {
    // std::format pads by width.
    return 2 * text.size() - std::formatted_size("{:<{}}", text, text.size());
}

std::string format_size(std::uint64_t bytes) {
    const auto size = static_cast<double>(bytes);
    if (size >= 1e9) return std::format("{:.1f} GB", size / 1e9);
    if (size >= 1e7) return std::format("{:.0f} MB", size / 1e6);
    if (size >= 1e6) return std::format("{:.1f} MB", size / 1e6);
    return std::format("{:.0f} kB", size / 1e3);
}

std::string printable(std::string_view text) {
    std::string result;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto byte = static_cast<unsigned char>(text[i]);
        const bool is_c1 = byte == 0xC2 && i + 1 < text.size() &&
                           (static_cast<unsigned char>(text[i + 1]) & 0xE0U) == 0x80;
        if (is_c1) ++i;
        result += is_c1 || byte < 0x20 || byte == 0x7F ? '?' : text[i];
    }
    return result;
}

std::string nearest_word(std::string_view typed, const Strings& words) {
    constexpr std::size_t longest_word = 64;
    std::string nearest;
    // The dashes ahead of an option say nothing about how close it is.
    const auto letters = typed.size() - std::min(typed.find_first_not_of('-'), typed.size());
    auto shortest = letters > longest_word ? 0 : letters / 4 + 2;
    for (const auto& word : words) {
        const bool is_cut_short = typed.size() > 2 && word.starts_with(typed);
        const auto distance =
            is_cut_short ? 1 : edit_distance(lower(typed.substr(0, longest_word)), word);
        if (distance >= shortest) continue;
        shortest = distance;
        nearest = word;
    }
    return nearest;
}

std::string quoted_for_shell(const std::string& word, Os os) {
    const auto is_plain = [&](char letter) {
        return is_letter_or_digit(letter) || letter < 0 ||
               contains(os == Os::windows ? "-_.:/\\=+" : "-_.:/=+", {&letter, 1});
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
    if (os == Os::linux) return "'" + replaced(word, "'", "'\\''") + "'";
    // Double quotes suit cmd and PowerShell alike, but PowerShell expands these two in them.
    if (word.find_first_of("$`") == std::string::npos) return '"' + word + '"';
    return "'" + replaced(word, "'", "''") + "'";
}

}  // namespace cudaup
