#include <algorithm>

#include "base/lists.h"
#include "base/messages.h"
#include "cli/asking.h"
#include "cli/commands.h"
#include "cli/machine_view.h"
#include "cli/session.h"
#include "plan/reasons.h"

namespace cudaup::cli {
namespace {

Json choice_json(const Choice& choice) {
    const auto& build = choice.build;
    return {{"name", build.framework->name},
            {"version", build.version.str()},
            {"variant", or_null(build.variant)},
            {"package", build.package},
            {"installed", choice.keeps_installed},
            {"kernels", build.kernels.names()},
            {"cuda", build.cuda.str()},
            {"cudnn", or_null(build.cudnn.str())}};
}

void show_builds(const Plan& plan, const Machine& machine, Report& report) {
    Json frameworks = Json::array();
    Strings extras;
    for (const auto& choice : plan.choices) {
        frameworks.push_back(choice_json(choice));
        report.line(tr("Build     {0}", choice.build.title()));
        for (const auto& extension : choice.extensions)
            extras.push_back(extension.requirement.str());
        for (const auto& pin : choice.build.parts + choice.build.pins) add_once(extras, pin.str());
    }
    report.line(machine.python
                    ? tr("Python    {0} in {1}", plan.python.str(), machine.python->prefix.string())
                    : tr("Python    {0} in a new environment", plan.python.str()));
    for (const auto& choice : plan.choices) {
        const auto& build = choice.build;
        const auto runtime = plan::runtime_title(build);
        const auto supplied =
            plan.choices.size() > 1 ? tr("{0} for {1}", runtime, build.framework->title) : runtime;
        report.line(tr("Runtime   {0}", build.brings_all() ? tr("{0}, which {1} brings itself",
                                                                runtime, build.framework->title)
                                                           : supplied));
    }
    if (!extras.empty()) report.line(tr("With      {0}", join(extras, " ")));
    report.set("python", plan.python.str());
    report.set("packages", extras);
    report.set("frameworks", frameworks);
    if (frameworks.empty()) return;
    report.set("framework", frameworks[0]);
    for (const char* key : {"cuda", "cudnn"}) report.set(key, frameworks[0][key]);
}

void show_resolution(const workflow::ResolvedPlan& resolved, const Options& options,
                     Report& report) {
    Json packages = Json::array();
    Strings pins;
    Strings from_source;
    const auto add = [&](const std::string& name, const std::string& version, bool is_built) {
        packages.push_back(
            {{"name", name}, {"version", or_null(version)}, {"from_source", is_built}});
        pins.push_back(name + (version.empty() ? "" : "==" + version));
        if (is_built) from_source.push_back(name);
    };
    const auto& found = resolved.resolution.value().packages;
    for (const auto& package : found)
        add(package.name, package.version, package.from_source && !package.is_installed);
    for (const auto& choice : resolved.plan.choices) {
        const auto is_listed = [&](const std::string& name) {
            return std::ranges::contains(found, name, &environment::ResolvedPackage::name);
        };
        if (!is_listed(choice.build.package))
            add(choice.build.package, choice.build.version.str(), false);
        for (const auto& [extension, how, requirement, wheel, is_optional] : choice.extensions) {
            if (!is_listed(requirement.name))
                add(requirement.name,
                    requirement.pinned() ? requirement.pinned().value().str() : "",
                    how == ExtensionChoice::How::source);
        }
    }
    report.set("resolved", packages);
    report.set("as_of", or_null(resolved.wanted.request.as_of));
    report.line(tr("Packages  {0}", options.resolve || options.verbose
                                        ? join(pins, " ")
                                        : std::to_string(pins.size())));
    if (!from_source.empty())
        report.line(tr("Source    {0}, for which there is no wheel", join(from_source, " ")));
}

}  // namespace

void show_plan(const workflow::ResolvedPlan& resolved, const Machine& machine,
               const Options& options, Report& report) {
    const auto& plan = resolved.plan;
    for (const char* key : {"framework", "python", "cuda", "cudnn"}) report.set(key, nullptr);
    report.set("frameworks", Json::array());
    show_machine(machine, report);
    if (plan.python.known()) show_builds(plan, machine, report);
    if (resolved.resolution) show_resolution(resolved, options, report);
    const auto& wanted = resolved.wanted;
    auto reasons = plan.reasons + wanted.reasons;
    if (resolved.resolution && wanted.project && wanted.project->locked.empty() &&
        wanted.request.as_of.empty() && !wanted.is_date_given && !wanted.is_date_settled)
        reasons.push_back(
            tr("Packages that are not pinned are taken as they are today; if the project is older, "
               "add --as-of YEAR"));
    if (resolved.resolution && plan.choices.empty() && wanted.runs_code.empty())
        reasons.push_back(tr("None of these packages is a GPU package that cudaup knows"));
    if (plan.ok() && !resolved.resolution && !resolved.are_lines_met &&
        resolved.wanted.has_other_packages() && options.bundle.empty())
        reasons.push_back(
            tr("Not looked at: {0} other lines, and what they depend on. They can change this "
               "plan; --resolve asks the index",
               (wanted.request.lines + wanted.runs_code + wanted.compiled + wanted.itself).size()));
    for (const auto& line : resolved.are_lines_met ? Strings{} : wanted.compiled)
        reasons.push_back(
            tr("{0} is built against the framework, with a CUDA toolkit that fits; what it depends "
               "on is installed then",
               line));
    for (const auto& line : resolved.resolution ? resolved.wanted.runs_code : Strings{})
        reasons.push_back(
            tr("Not looked at: what {0} depends on, which takes running its code", line));
    report.set("reasons", reasons);
    if (!reasons.empty()) report.line();
    for (const auto& reason : reasons) report.line("  " + reason);
    const auto findings = plan.findings + resolved.wanted.findings;
    if (!findings.empty() && !machine.gpus.cards.empty()) report.line();
    for (const auto& finding : findings) report.add(finding);
}

int run_plan(const Options& options, Report& report) {
    const auto asking = asking_in(options, report);
    const auto machine = survey::survey_target(options.machine).machine;
    auto resolved = plan_for(asking, machine, options, report);
    if (options.resolve) {
        Session session(options, report, Session::Purpose::looking);
        resolved = workflow::plan_with_index(resolved, machine, session.home, session.progress);
    }
    show_plan(resolved, machine, options, report);
    return resolved.plan.ok() ? 0 : 1;
}

}  // namespace cudaup::cli
