#include "workflow/wanted.h"

#include <algorithm>
#include <chrono>

#include "base/address.h"
#include "base/lists.h"
#include "base/messages.h"
#include "os/paths.h"
#include "os/system.h"
#include "plan/plan.h"
#include "project/imports.h"

namespace cudaup::workflow {
namespace {

Strings gpu_packages_of(const Request& request) {
    return request.specs | std::views::transform(&Spec::str) | std::ranges::to<Strings>();
}

// That of the newest Python for which the lines that then apply can be met. Older Pythons stay
// allowed if they get the same GPU packages.
Request project_request(const project::Project& project, const Machine& machine) {
    auto any = project::request_of(project, machine.os, machine.python_version);
    if (machine.python_version.known() || !project::depends_on_python(project)) return any;
    for (int minor = newest_python_minor; minor >= oldest_python_minor; --minor) {
        auto on_it = machine;
        on_it.python_version = Version(3, minor);
        auto request = project::request_of(project, machine.os, on_it.python_version);
        if ((!request.pythons.empty() && !has(request.pythons, on_it.python_version)) ||
            request.specs.empty() || !plan::make_plan(request, on_it).ok())
            continue;
        auto allowed = std::exchange(request.pythons, {});
        for (int older = oldest_python_minor; older <= minor; ++older) {
            const Version python(3, older);
            if ((allowed.empty() || has(allowed, python)) &&
                gpu_packages_of(project::request_of(project, machine.os, python)) ==
                    gpu_packages_of(request))
                request.pythons.push_back(python);
        }
        return request;
    }
    return any;
}

Finding gives_way(const std::string& line, const std::string& by) {
    return {.code = Code::requirement_changed,
            .summary = tr("{0} gives way to {1}", line, by),
            .severity = Severity::info};
}

void override_with(const Requirement& typed, Wanted& wanted) {
    auto& request = wanted.request;
    const auto own = Spec::of(typed);
    const auto is_its = [&](const std::string& line) {
        const auto requirement = Requirement::parse(line);
        return requirement && (requirement->name == typed.name ||
                               (own && own->framework->is_written_by(requirement->name)));
    };
    for (const auto& line : request.lines) {
        if (is_its(line) && line != typed.str())
            wanted.findings.push_back(gives_way(line, typed.str()));
    }
    std::erase_if(request.lines, is_its);
    std::erase_if(request.constraints, is_its);
    const auto* earlier = own ? request.spec_for(*own->framework) : nullptr;
    if (earlier != nullptr && !earlier->line.empty()) {
        if (earlier->str() != own.value().str())
            wanted.findings.push_back(gives_way(earlier->str(), typed.str()));
        request.specs.erase(request.specs.begin() + (earlier - request.specs.data()));
    }
    request.add(typed);
    wanted.typed.push_back(own ? own->framework->name : typed.name);
}

// Each release of an extension is made for one of its host's.
void free_extensions(const Machine& machine, Wanted& wanted) {
    for (auto& spec : wanted.request.specs) {
        const auto* host =
            has(wanted.typed, spec.framework->host)
                ? wanted.request.spec_for(*catalog::framework_named(spec.framework->host))
                : nullptr;
        if (host == nullptr || spec.line.empty() || spec.requirement.specifiers.empty() ||
            plan::make_plan({{*host, spec}}, machine).ok())
            continue;
        wanted.findings.push_back(gives_way(spec.str(), host->str()));
        spec.requirement.specifiers.clear();
        spec.variant.clear();
    }
}

// A CPU package stays what it is where another framework has the GPU.
void keep_cpu_packages(Request& request) {
    const auto is_cpu = [](const Spec& spec) {
        return !spec.framework->is_extension() &&
               spec.framework->is_cpu_package(spec.requirement.name);
    };
    if (std::ranges::all_of(request.specs, is_cpu)) return;
    for (const auto& spec : request.specs) {
        if (is_cpu(spec)) request.lines.push_back(spec.requirement.str());
    }
    std::erase_if(request.specs, is_cpu);
}

// A project's manual often has people install the framework first, and its list then leaves it out.
void follow_imports(const project::Project& project, const Machine& machine, Wanted& wanted) {
    auto& request = wanted.request;
    const auto counts = project::count_imports(project.folder());
    const Framework* main = nullptr;
    int all = 0;
    for (const auto& [framework, count] : counts) {
        if (framework->is_extension()) continue;
        all += count;
        if (main == nullptr || count > counts.at(main)) main = framework;
    }
    if (main == nullptr || 3 * counts.at(main) < 2 * all) return;
    for (auto& spec : request.specs) {
        if (spec.framework == main && !main->is_cpu_package(spec.requirement.name))
            spec.may_stay_on_cpu = false;
    }

    const auto add = [&](const Framework& framework) {
        const auto is_its = [&](const std::string& line) {
            return framework.is_written_by(Requirement::parse(line).value_or(Requirement()).name);
        };
        if (request.spec_for(framework) != nullptr || std::ranges::any_of(request.lines, is_its))
            return;
        auto more = request;
        more.add({framework.name});
        if (framework.is_extension() && !plan::make_plan(more, machine).ok()) return;
        request = std::move(more);
        wanted.reasons.push_back(
            tr("{0} is added, since the project's code imports it", framework.title));
    };
    if (!project.locked.empty()) return;
    add(*main);
    const auto& builds = catalog::builds(*main, machine.os);
    for (const auto& [framework, count] : counts) {
        const auto is_companion = [&](const Build& build) {
            return std::ranges::contains(build.companions, framework->name, &Requirement::name);
        };
        if (request.spec_for(*main) != nullptr && std::ranges::any_of(builds, is_companion))
            add(*framework);
    }
}

void set_apart_what_runs_code(const project::Project& project, Wanted& wanted) {
    for (const auto& line : project.lines) {
        if (line.compiles_cuda && std::erase(wanted.request.lines, line.text) > 0)
            wanted.compiled.push_back(line.text);
    }
    for (const auto& line : project.runs_code) {
        if (std::erase(wanted.request.lines, line) > 0)
            (has(project.built, line) ? wanted.itself : wanted.runs_code).push_back(line);
    }
    if (project.itself)
        (project.itself->compiles_cuda ? wanted.compiled : wanted.itself)
            .push_back(project.itself->text);
}

std::string parse_date(const std::string& typed) {
    const auto parts = split(typed, "-/.");
    const auto number = [&](std::size_t index, int usual) {
        return index < parts.size() ? Version::parse(parts[index]).value_or(Version())[0] : usual;
    };
    const std::chrono::year_month month(std::chrono::year(number(0, 0)),
                                        std::chrono::month(static_cast<unsigned>(number(1, 12))));
    const auto last = static_cast<int>(static_cast<unsigned>((month / std::chrono::last).day()));
    if (parts.size() > 3 || number(0, 0) < 2008 || number(0, 0) > 2999 || number(1, 12) > 12 ||
        !month.ok() || number(2, last) < 1 || number(2, last) > last)
        throw UsageError({Code::usage,
                          tr("\"{0}\" is not a date", typed),
                          {},
                          tr("Write it as in --as-of 2023-06-30, or --as-of now")});
    return std::format("{}-{:02}-{:02}", number(0, 0), number(1, 12), number(2, last));
}

}  // namespace

Wanted wanted_on(const Machine& machine, const Asking& asking) {
    Wanted wanted{.request = asking.project ? project_request(*asking.project, machine) : Request(),
                  .project = asking.project};
    auto& request = wanted.request;
    if (asking.project) wanted.findings = asking.project->findings;
    keep_cpu_packages(request);
    if (asking.frameworks_only)
        request.lines = request.options = request.overrides = request.constraints = {};
    for (const auto& text : whole_requirements(asking.specs))
        override_with(parse_typed_requirement(text), wanted);
    append(request.lines, asking.lines);
    if (asking.project) free_extensions(machine, wanted);

    if (asking.project && !asking.frameworks_only) {
        follow_imports(*asking.project, machine, wanted);
        if (wanted.typed.empty()) keep_cpu_packages(request);
        set_apart_what_runs_code(*asking.project, wanted);
    }
    if (!asking.as_of.empty())
        request.as_of = lower(asking.as_of) == "now" ? "" : parse_date(asking.as_of);
    wanted.is_date_given = !asking.as_of.empty() || !request.as_of.empty();
    return wanted;
}

std::string command_with(const Strings& specs, const std::optional<project::Project>& project) {
    auto words = specs;
    if (project)
        append(words, {"-r", project->file.lexically_proximate(os::current_folder()).string()});
    for (auto& word : words) word = quoted_for_shell(word, os::host());
    return "cudaup install " + join(words, " ");
}

}  // namespace cudaup::workflow
