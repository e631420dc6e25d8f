#include "workflow/project_time.h"

#include <algorithm>
#include <climits>

#include "base/lists.h"
#include "base/messages.h"
#include "base/parallel.h"
#include "os/paths.h"

namespace cudaup::workflow {
namespace {

Requirements limited_lines(const Request& request, bool (*counts)(const Requirement&)) {
    Requirements lines;
    for (const auto& line : request.lines) {
        const auto requirement = Requirement::parse(line);
        if (requirement && requirement->url.empty() && counts(*requirement))
            lines.push_back(*requirement);
    }
    return lines;
}

bool has_lower_limit(const Requirement& requirement) {
    return std::ranges::any_of(requirement.specifiers, [](const Specifier& limit) {
        return !limit.comparison.starts_with('<') && limit.comparison != "!=";
    });
}

bool has_upper_limit(const Requirement& requirement) {
    return std::ranges::any_of(requirement.specifiers, [](const Specifier& limit) {
        return !limit.comparison.starts_with('>') && limit.comparison != "!=";
    });
}

bool is_pin(const Requirement& requirement) {
    return std::ranges::any_of(requirement.specifiers, [](const Specifier& limit) {
        return limit.comparison.starts_with("==");
    });
}

// That of the oldest release which each GPU package's limits allow.
std::string date_of_specs(const Request& request, Os os) {
    std::string date;
    for (const auto& spec : request.specs) {
        const auto& host = spec.framework->is_extension()
                               ? *catalog::framework_named(spec.framework->host)
                               : *spec.framework;
        std::string oldest;
        for (const auto& build :
             has_lower_limit(spec.requirement) ? catalog::builds(host, os) : std::vector<Build>{}) {
            const auto is_it = [&](const Requirement& companion) {
                return companion.name == spec.requirement.name &&
                       spec.requirement.allows(companion.specifiers.at(0).version);
            };
            if (spec.framework->is_extension() ? std::ranges::any_of(build.companions, is_it)
                                               : spec.requirement.allows(build.version))
                oldest = catalog::release_date(host, build.version);
        }
        date = std::max(date, oldest);
    }
    return date;
}

// Newest first.
Strings commit_dates(const fs::path& folder, const std::string& files) {
    const auto git = os::is_present(folder / ".git") ? os::find_program("git") : std::nullopt;
    if (!git) return {};
    const auto outcome = os::run({.program = *git,
                                  .arguments = {"log", "-200", "--no-show-signature",
                                                "--format=%cd", "--date=short", "--", files},
                                  .variables = {{"GIT_NO_LAZY_FETCH", "1"}},
                                  .time_limit = std::chrono::seconds(10),
                                  .folder = folder});
    auto dates = outcome.ok() ? split(outcome.out, "\r\n") : Strings{};
    std::ranges::sort(dates, std::greater{});
    return dates;
}

// An archive of a repository gives each file the time of its last commit.
std::string date_of_newest_script(const fs::path& folder) {
    constexpr std::size_t most_files = 1000;
    std::int64_t newest = 0;
    for (const auto& file : os::list_folder(folder, most_files)) {
        if (file.extension() == ".py") newest = std::max(newest, os::info_of(file).modified);
    }
    return std::format("{:%F}", std::chrono::sys_time(std::chrono::nanoseconds(newest)));
}

// When most of its code had been written, since late commits seldom bring the rest up to date.
// Empty for a project that is still worked on.
std::string date_of_code(const project::Project& project) {
    const auto folder = project.folder();
    auto dates = commit_dates(folder, "*.py");
    if (dates.empty()) dates = {date_of_newest_script(folder)};
    // One commit after years is a repair, and no new start.
    if (dates.size() > 1 && dates[0] > catalog::months_after(dates[1], 24))
        dates.erase(dates.begin());
    const auto last = dates[0];
    if (last < "2015" || last > catalog::months_after(catalog::date, -6)) return {};
    const auto listed = commit_dates(folder, os::full_path(project.file).string());
    return std::min(last, std::max({dates[(dates.size() + 2) / 4], catalog::months_after(last, -24),
                                    listed.empty() ? "" : listed[0]}));
}

bool is_long_after(const environment::PackageOrder& order, const std::string& date) {
    return !order.as_of.empty() && date > catalog::months_after(order.as_of, 6);
}

}  // namespace

ProjectTime time_of(Wanted& wanted, const std::vector<Version>& pythons, sources::Platform platform,
                    const environment::PackageTool& tool) {
    const auto& project = wanted.project.value();
    // What was typed says nothing of the project's time.
    const auto own = project::request_of(project, platform.os, platform.python);
    const auto lines = limited_lines(own, has_lower_limit);
    const auto pins = texts_of(limited_lines(wanted.request, is_pin));
    ProjectTime time{
        .pins = {own.options + pins},
        .all = {own.options +
                texts_of(limited_lines(wanted.request, [](const Requirement&) { return true; }))}};
    if (limited_lines(own, is_pin).empty() &&
        std::ranges::none_of(own.specs, is_pin, &Spec::requirement)) {
        time.date = date_of_code(project);
        if (time.date.empty()) return {};
    }
    time.date = std::max(time.date, date_of_specs(own, platform.os));
    for (const auto& python : pythons) {
        platform.python = python;
        // Some package has to be asked for, to learn whether the index gives dates.
        const auto found = environment::look_up(
            tool, own.options + (lines.empty() ? Strings{"six>=1"} : texts_of(lines)), platform,
            environment::Pick::oldest);
        if (!found.ok()) continue;
        const auto newest =
            std::ranges::max_element(found.packages, {}, &environment::ResolvedPackage::date);
        if (newest == found.packages.end()) break;
        if (newest->date.empty()) {
            wanted.is_date_settled = true;
            wanted.findings.push_back(as_warning({Code::requirement_changed,
                                                  tr("The package index gives no dates, so what "
                                                     "the project leaves open is taken as it "
                                                     "is today"),
                                                  {},
                                                  tr("If an import then fails, use an index that "
                                                     "gives dates, such as PyPI itself")}));
            return {};
        }
        time.date = std::max(time.date, newest->date);
        if (!pins.empty()) time.pins.as_of = catalog::months_after(newest->date, 1);
        break;
    }
    time.all.as_of = time.date;
    return time;
}

std::vector<const environment::PackageOrder*> left_behind(const ProjectTime& time, const Plan& plan,
                                                          const std::string& date) {
    const bool moves_together = std::ranges::any_of(
        plan.choices, [](const Choice& choice) { return choice.build.has(Quirk::unstable_api); });
    std::vector<const environment::PackageOrder*> orders;
    if (is_long_after(time.pins, date)) orders.push_back(&time.pins);
    if (is_long_after(time.all, date) && !moves_together &&
        (orders.empty() || time.all.requirements != time.pins.requirements))
        orders.push_back(&time.all);
    return orders;
}

Requirements versions_at_its_date(environment::PackageOrder order,
                                  const sources::Platform& platform,
                                  const environment::PackageTool& tool) {
    for (const auto& framework : catalog::frameworks())
        append(order.excluded, framework.packages + framework.followers);
    std::erase_if(order.excluded, [](const std::string& name) { return contains(name, "*"); });
    // A later framework needs later ones of these without saying so, and installers must suit the
    // Python.
    append(order.excluded, {"numpy", "typing-extensions", "setuptools"});
    auto resolution = environment::resolve(tool, order, platform);
    std::erase_if(resolution.packages, [](const auto& package) { return package.from_source; });
    return resolution.pins();
}

std::vector<Version> pythons_by_wheels(const Request& request, std::vector<Version> pythons,
                                       const sources::Platform& platform,
                                       const environment::PackageTool& tool) {
    const auto lines = texts_of(limited_lines(request, has_upper_limit));
    if (lines.empty() || pythons.size() < 2) return pythons;
    std::map<Version, std::ptrdiff_t> compiled;
    for (const auto& python : pythons) compiled[python] = INT_MAX;
    const auto count = [&](std::size_t index) {
        const auto found = environment::look_up(tool, request.options + lines,
                                                {platform.os, pythons[index], platform.glibc},
                                                environment::Pick::newest);
        if (found.ok())
            compiled.at(pythons[index]) = std::ranges::count(
                found.packages, true, &environment::ResolvedPackage::from_source);
    };
    count(0);
    if (compiled.at(pythons[0]) == 0) return pythons;
    // These wait for the index more than they compute.
    for_each_in_parallel(
        pythons.size() - 1, [&](std::size_t index) { count(index + 1); }, pythons.size());
    std::ranges::stable_sort(pythons, {},
                             [&](const Version& python) { return compiled.at(python); });
    return pythons;
}

std::string later_date(const std::string& date, int step) {
    if (date.empty() || step > 3) return {};
    auto later = catalog::months_after(date, 6 * step);
    return later < catalog::date ? later : "";
}

}  // namespace cudaup::workflow
