#include "cli/asking.h"

#include <algorithm>

#include "base/lists.h"
#include "base/messages.h"
#include "os/paths.h"
#include "os/system.h"
#include "survey/typed.h"

namespace cudaup::cli {
namespace {

Strings ask_for_spec(const Report& report) {
    if (!report.may_ask()) {
        throw UsageError({Code::usage,
                          tr("No package was named, and there is no project file here"),
                          {},
                          tr("Name the framework instead, as in cudaup install torch==2.1")});
    }
    auto question =
        tr("Which framework? Type its number, or any package, as in tensorflow==2.6") + "\n";
    Strings names;
    for (const auto& framework : catalog::frameworks()) {
        if (framework.is_extension()) continue;
        // The commonest choice is the first.
        names.insert(framework.has(Quirk::builds_extensions) ? names.begin() : names.end(),
                     framework.name);
    }
    for (std::size_t i = 0; i < names.size(); ++i)
        question += std::format("  {}  {}\n", i + 1, catalog::framework_named(names[i])->title);
    const auto answer = Report::ask(question + "> ").value_or("");
    if (answer.empty()) throw Failure({Code::declined, tr("Nothing was changed")});
    const auto number = static_cast<std::size_t>(Version::parse(answer).value_or(Version())[0]);
    return number > 0 && number <= names.size() ? Strings{names[number - 1]} : split(answer, " ");
}

fs::path chosen_file(const Report& report) {
    const auto files = project::find_project_files(os::current_folder());
    if (files.size() < 2)
        return files.empty() ? fs::path() : files[0].lexically_proximate(os::current_folder());
    Strings names;
    std::string question = tr("Which of these files is to be installed?") + "\n";
    for (const auto& file : files) {
        names.push_back(file.lexically_proximate(os::current_folder()).string());
        question += std::format("  {}  {}\n", names.size(), printable(names.back()));
    }
    const auto number = report.may_ask() ? static_cast<std::size_t>(Version::leading(
                                               Report::ask(question + "> ").value_or(""))[0])
                                         : 0;
    if (number > 0 && number <= names.size()) return names[number - 1];
    throw UsageError({Code::usage, tr("This project has several files that could be installed"),
                      names, tr("Name one, as in -r {0}", quoted_for_shell(names[0], os::host()))});
}

}  // namespace

workflow::Asking asking_in(const Options& options, Report& report) {
    workflow::Asking asking{options.spec, {}, options.frameworks_only, {}, options.as_of};
    auto file = survey::typed_path(options.requirements);
    if (file.empty() && options.spec.empty()) file = chosen_file(report);
    if (file.empty() && !(options.extras.empty() && options.groups.empty()))
        throw UsageError({Code::usage,
                          tr("--extra and --group take a project's file"),
                          {},
                          tr("Name one, as in -r {0}", "pyproject.toml")});
    if (file.empty() && options.spec.empty()) asking.specs = ask_for_spec(report);
    if (file.empty()) return asking;

    auto os = options.machine.os.empty() ? os::host() : os_named(options.machine.os);
    if (!options.machine.machine_file.empty()) os = survey::bare_machine(options.machine).os;
    const auto& project =
        asking.project.emplace(project::read_project(file, {options.extras, options.groups}, os));
    const auto request = project::request_of(project, os, {});
    Strings specs;
    for (const auto& spec : request.specs) specs.push_back(spec.str());
    report.set("project", {{"file", file.string()},
                           {"requirement", specs.empty() ? Json() : Json(specs[0])},
                           {"addresses", project.addresses}});
    if (specs.empty() && options.spec.empty() &&
        (options.frameworks_only || (request.lines.empty() && !project.itself)))
        throw UsageError({Code::usage, options.frameworks_only
                                           ? tr("{0} names no GPU package", file.string())
                                           : tr("{0} names no package", file.string())});
    if (!specs.empty()) report.line(tr("{0} asks for {1}", file.string(), join(specs, " ")));
    for (const auto& address : options.frameworks_only ? Strings{} : project.addresses)
        report.line(tr("{0} takes packages from {1}", file.string(), address));
    return asking;
}

workflow::ResolvedPlan plan_for(workflow::Asking asking, const Machine& machine,
                                const Options& options, const Report& report) {
    auto offline = workflow::plan_offline(workflow::wanted_on(machine, asking), machine);
    for (auto& finding : offline.plan.findings) {
        if (!asking.project || finding.offer.empty() || finding.severity != Severity::error)
            continue;
        if (report.may_ask() && !options.dry_run && options.may_substitute) {
            report.line(finding.summary);
            if (Report::is_yes(
                    Report::ask(tr("Use {0} instead? The project's code may need changes. [y/N] ",
                                   finding.offer))
                        .value_or(""))) {
                asking.specs.push_back(finding.offer);
                return plan_for(asking, machine, options, report);
            }
        }
        const auto own_fix = finding.fix;
        finding.fix = tr("{0}    ({1})", workflow::command_with({finding.offer}, asking.project),
                         tr("it names each pin that has to give way, and asks"));
        if (!contains(own_fix, finding.offer)) {
            finding.fix = tr("{0}; or run {1}", own_fix, finding.fix);
        } else {
            finding.evidence.push_back(own_fix);
        }
    }
    return offline;
}

}  // namespace cudaup::cli
