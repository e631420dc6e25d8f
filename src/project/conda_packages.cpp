#include "project/conda_packages.h"

#include "base/messages.h"
#include "base/table.h"
#include "project/entries.h"
#include "project/limits.h"
#include "project/pythons.h"

namespace cudaup::project {
namespace {

// A row of data/conda_names.tsv.
struct CondaName {
    Strings names;
    std::string kind;
    std::string pypi;
};

CondaName equivalent_of(const CondaSpec& spec) {
    static const auto table = read_table("data/conda_names.tsv", [](const Row& row) {
        return CondaName{row.list("conda"), row.text("kind"), row.text("pypi")};
    });
    // pip installed this one, under its own name.
    if (spec.build == "pypi_0") return {{}, "same", spec.name};
    const auto row = std::ranges::find_if(
        table, [&](const CondaName& each) { return matches_any(each.names, spec.name); });
    // The build of a Python package names its Python: py37h06a4308_0, pyhd8ed1ab_0,
    // cuda112py39h01bd6f0_0.
    const bool says_python = contains(spec.build, "py");
    if (row != table.end() && !(row->kind == "native" && says_python))
        return {{}, row->kind, row->pypi.empty() ? spec.name : row->pypi};
    const bool says_native = !spec.build.empty() && !says_python && !contains(spec.build, "*") &&
                             gpu_package(normalized_name(spec.name)) == nullptr;
    return {{}, says_native ? "native" : "same", spec.name};
}

// The value of `key` in "[version='>=1.12,<2', build=*cuda*]".
std::string bracket_value(std::string_view brackets, const std::string& key) {
    const auto at = brackets.find(key + "=");
    if (at == std::string_view::npos) return {};
    const auto rest = trim(brackets.substr(at + key.size() + 1));
    if (!rest.starts_with('\'') && !rest.starts_with('"'))
        return std::string(rest.substr(0, rest.find_first_of(",]")));
    return std::string(rest.substr(1, rest.find(rest[0], 1) - 1));
}

// The build follows the version after a space or "=" that is not part of a comparison.
std::size_t start_of_build(std::string_view rest) {
    for (std::size_t at = 1; at + 1 < rest.size(); ++at) {
        const bool ends_version = is_letter_or_digit(rest[at - 1]) || rest[at - 1] == '*';
        if (!ends_version || !contains("= \t", rest.substr(at, 1))) continue;
        if (!contains("<>=!~,|", trim(rest.substr(at + 1)).substr(0, 1))) return at;
    }
    return rest.size();
}

}  // namespace

CondaSpec CondaSpec::parse(std::string_view text) {
    const auto brackets = text.substr(std::min(text.find('['), text.size()));
    text = trim(text.substr(0, text.size() - brackets.size()));
    if (contains(text, "::")) text.remove_prefix(text.rfind("::") + 2);
    const auto name = text.substr(0, text.find_first_of(" \t<>=!~"));
    const auto rest = trim(text.substr(name.size()));
    const auto build = start_of_build(rest);
    CondaSpec spec{lower(name), std::string(rest.substr(0, build)),
                   std::string(trim(rest.substr(std::min(build + 1, rest.size()))))};
    if (contains(brackets, "version=")) spec.version = bracket_value(brackets, "version");
    if (contains(brackets, "build=")) spec.build = bracket_value(brackets, "build");
    return spec;
}

bool is_conda_export_line(std::string_view text) {
    return std::ranges::count(text, '=') == 2 &&
           text.find_first_of("<>!~;,@/ ") == std::string_view::npos &&
           split(text, "=").size() == 3;
}

void add_conda_package(Reading& reading, const Entry& entry) {
    if (entry.text.size() > longest_requirement)
        return reading.report_not_understood(entry.origin, entry.text);
    const auto spec = CondaSpec::parse(entry.text);
    if (spec.name == "python")
        return limit_pythons(reading, spec.version, Dialect::conda, entry.origin);
    const auto equivalent = equivalent_of(spec);
    const auto& kind = equivalent.kind;
    if (kind == "ignored") return;
    if (kind == "native")
        return reading.report_changed(tr("These conda packages are not Python's, and are left out; "
                                         "wheels bring the libraries that they need"),
                                      entry);
    if (kind == "none") {
        return reading.report(
            as_warning(
                {Code::requirement_changed,
                 tr("These conda packages have no equivalent on PyPI, and are left out"),
                 {},
                 tr("If the project needs them, install them with conda or from their makers")}),
            entry.origin, entry.text);
    }
    auto requirement = Requirement::parse(equivalent.pypi);
    const auto limits = parse_limits(kind == "unversioned" ? "" : spec.version,
                                     spec.build == "pypi_0" ? Dialect::pip : Dialect::conda);
    if (!requirement || !limits)
        return reject_entry(reading, entry, normalized_name(equivalent.pypi));
    const auto range = as_one_range(*limits, requirement->name, reading.os);
    requirement->specifiers = range.limits;
    for (auto& limit : requirement->specifiers) {
        if (kind == "longer" && limit.comparison == "==") limit.is_prefix = true;
    }
    if (kind == "unversioned" && !spec.version.empty())
        reading.report_changed(
            tr("PyPI has other versions of these than conda, so their limits are dropped"), entry,
            requirement->str());
    if (range.is_wider)
        reading.report_changed(tr("pip has no \"or\", so the versions in between are allowed too"),
                               entry, requirement->str());
    add_entry(reading, {requirement->str(), entry.origin});
}

}  // namespace cudaup::project
