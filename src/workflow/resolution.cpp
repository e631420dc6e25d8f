#include "workflow/resolution.h"

#include <algorithm>

#include "base/lists.h"
#include "base/messages.h"
#include "plan/plan.h"
#include "workflow/adjustments.h"
#include "workflow/installed_lines.h"
#include "workflow/package_order.h"
#include "workflow/resolving_tool.h"

namespace cudaup::workflow {
namespace {

// As constraints, since a line that has given way must lose them.
void add_hashes(Wanted& wanted) {
    for (const auto& line : wanted.project ? wanted.project->lines : std::vector<project::Line>{}) {
        const auto requirement = line.requirement.value_or(Requirement());
        if (line.hashes.empty() || !requirement.pinned() ||
            !has(wanted.request.lines, requirement.str()))
            continue;
        wanted.request.constraints.push_back(
            requirement.name + "==" + requirement.pinned().value().str() +
            (requirement.marker.empty() ? "" : " ; " + requirement.marker) +
            " --hash=" + join(line.hashes, " --hash="));
    }
}

Finding clash(const Wanted& wanted, const Strings& complaint) {
    Finding finding{Code::requirements_conflict,
                    tr("The requirements cannot all be met, so nothing was changed"), complaint,
                    tr("Change one of those lines, or name another version as a SPEC: cudaup "
                       "install NAME==VERSION -r FILE")};
    if (const auto failed = failed_build_in(complaint)) {
        finding.code = Code::build_failed;
        finding.summary = tr("{0} has no wheel here and fails to build, so nothing was changed",
                             failed->name.empty() ? tr("A package") : failed->str());
    }
    const auto words = split(replaced(join(complaint, " "), "==", " "), " ,<>=[]{}`");
    for (const auto& line : wanted.project ? wanted.project->lines : std::vector<project::Line>{}) {
        if (line.requirement && has(words, line.requirement->name))
            finding.evidence.push_back(line.origin + "  " + line.text);
    }
    Strings known;
    for (const auto& framework : catalog::frameworks()) known.push_back(framework.name);
    for (const auto& name : wanted.typed) {
        if (!has(known, name) && !nearest_word(name, known).empty())
            finding.fix = tr("Did you mean {0}?", nearest_word(name, known));
    }
    return finding;
}

}  // namespace

ResolvedPlan plan_offline(Wanted wanted, const Machine& machine) {
    auto plan = plan::make_plan(wanted.request, machine);
    if (!machine.python || !wanted.has_other_packages() || !plan.ok())
        return {std::move(wanted), std::move(plan)};
    const auto excluded = plan::package_change(plan, wanted.request, machine.python).excluded;
    const auto installed = packages_meeting(
        wanted.request.lines + wanted.runs_code + wanted.compiled + wanted.itself + plan.on_cpu,
        excluded, *machine.python, machine.os);
    if (!installed) return {std::move(wanted), std::move(plan)};
    std::vector<Package> packages;
    for (const auto* package : *installed) packages.push_back(*package);
    if (add_gpu_packages(packages, plan, wanted.request))
        plan = plan::make_plan(wanted.request, machine);
    const bool stays =
        plan.ok() && plan::package_change(plan, wanted.request, machine.python).empty();
    return {std::move(wanted), std::move(plan), std::nullopt, stays};
}

ResolvedPlan plan_with_index(ResolvedPlan offline, const Machine& machine, const store::Home& home,
                             net::Progress& progress) {
    if (!offline.plan.ok()) return offline;
    auto wanted = offline.wanted;
    Search search(machine, resolving_tool(machine, offline.plan, home, progress));
    if (!search.tool().has_uv()) {
        offline.wanted.findings.push_back(as_warning(
            {Code::pip_missing, tr("uv could not be had, so pip takes today's releases, and GPU "
                                   "packages among the dependencies are not looked for")}));
        return offline;
    }
    progress.say(tr("Resolving the packages"));
    add_hashes(wanted);
    const auto platform = platform_of(machine, offline.plan);
    if (wanted.project && wanted.project->locked.empty() && !wanted.is_date_given) {
        search.time = time_of(wanted, search.pythons_for(wanted.request), platform, search.tool());
        wanted.request.as_of = search.time.date;
        wanted.is_date_settled = wanted.is_date_settled || !search.time.date.empty();
    }
    const auto date = wanted.request.as_of;
    const auto pythons = pythons_by_wheels(wanted.request, search.pythons_for(wanted.request),
                                           platform, search.tool());
    auto resolved = search.run(wanted, pythons);
    if (resolved && !machine.python_version.known())
        resolved = with_fewer_builds(*resolved, wanted, search, platform);
    const auto yielding =
        resolved || !wanted.project ? std::nullopt : with_pins_giving_way(wanted, pythons, search);
    if (yielding && !wanted.typed.empty()) resolved = yielding->resolved;
    if (!resolved) {
        auto finding = clash(wanted, search.first_complaint);
        if (yielding && !yielding->changed.empty())
            finding.fix = tr("{0}    ({1})", command_with(yielding->changed, wanted.project),
                             tr("it names each pin that has to give way, and asks"));
        offline.plan.findings.insert(offline.plan.findings.begin(), finding);
        return offline;
    }
    resolved = with_unstated_limits(with_later_wheels(*resolved, search), search);

    auto& request = resolved->wanted.request;
    // Installing resolves once more, and must come to the same.
    request.preferred = resolved->resolution.value().pins();
    if (!date.empty() && request.as_of != date)
        resolved->plan.reasons.push_back(
            tr("The project is of {0}, when the packages did not yet fit this card or each other",
               date));
    if (!request.as_of.empty())
        resolved->plan.reasons.push_back(
            tr("Packages that are not pinned are taken as of {0}; --as-of changes that",
               request.as_of));
    if (!request.own_dates.empty())
        resolved->plan.reasons.push_back(
            tr("No release of that time fits for {0}, so a later one is taken",
               join(request.own_dates | std::views::keys | std::ranges::to<Strings>(), ", ")));
    append(resolved->wanted.findings,
           yielded_limits(plan::package_change(resolved->plan, request, machine.python), request));
    return *resolved;
}

}  // namespace cudaup::workflow
