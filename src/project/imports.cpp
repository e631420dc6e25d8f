#include "project/imports.h"

#include <deque>
#include <set>

#include "base/lists.h"
#include "os/files.h"

namespace cudaup::project {
namespace {

// A data set may lie among the code, with millions of files.
constexpr std::size_t most_folders = 60;
constexpr std::size_t most_in_a_folder = 300;
constexpr std::size_t most_scripts = 300;
constexpr std::uint64_t largest_source = 500'000;

bool is_apart(const os::Paths& entries) {
    return std::ranges::any_of(entries, [](const fs::path& entry) {
        return is_one_of(
            entry.filename().string(),
            {".git", "pyvenv.cfg", "conda-meta", "requirements.txt", "setup.py", "pyproject.toml"});
    });
}

os::Paths scripts_in(const fs::path& root) {
    os::Paths scripts;
    std::deque<fs::path> folders{root};
    for (std::size_t i = 0; i < folders.size() && scripts.size() < most_scripts; ++i) {
        const auto entries = os::list_folder(folders[i], most_in_a_folder);
        if (i > 0 && is_apart(entries)) continue;
        for (const auto& entry : entries) {
            const auto name = entry.filename().string();
            if (name.ends_with(".py") && name != "setup.py") scripts.push_back(entry);
            if (folders.size() < most_folders && !contains(name, ".") &&
                !is_one_of(
                    name, {"__pycache__", "build", "docs", "examples", "site-packages", "tests"}) &&
                os::info_of(entry).kind == os::FileKind::folder)
                folders.push_back(entry);
        }
    }
    return scripts;
}

// An import that is indented is one that the code can often do without.
std::set<const Framework*> imports_of(std::string_view code) {
    std::set<const Framework*> found;
    for (const auto range : std::views::split(code, '\n')) {
        const std::string_view line(range);
        if (!line.starts_with("import ") && !line.starts_with("from ")) continue;
        const auto rest = trim(line.substr(line.find(' ')));
        const auto* framework =
            catalog::framework_named(rest.substr(0, rest.find_first_of(" .,;")));
        if (framework != nullptr) found.insert(framework);
    }
    return found;
}

}  // namespace

std::map<const Framework*, int> count_imports(const fs::path& folder) {
    std::map<const Framework*, int> counts;
    for (const auto& script : scripts_in(folder)) {
        for (const auto* framework : imports_of(os::read_file(script, largest_source).value_or("")))
            ++counts[framework];
    }
    return counts;
}

}  // namespace cudaup::project
