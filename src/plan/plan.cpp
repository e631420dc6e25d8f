#include "plan/plan.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "base/lists.h"
#include "base/messages.h"
#include "model/installed_build.h"
#include "plan/blocker.h"
#include "plan/joint_search.h"
#include "plan/reasons.h"

namespace cudaup::plan {

namespace {

constexpr PythonSet any_python = ~PythonSet{};

void check_driver(const Machine& machine, Plan& plan) {
    const auto& gpus = machine.gpus;
    if (gpus.problem) plan.findings.push_back(*gpus.problem);
    if (gpus.cuda_problem) plan.findings.push_back(as_warning(*gpus.cuda_problem));
    append(plan.findings, gpus.notes);
    if (gpus.cards.empty()) return;
    if (gpus.driver_basis == Gpus::DriverBasis::assumed) {
        plan.reasons.push_back(
            catalog::is_for_data_centres(gpus.cards[0])
                ? tr("Assuming driver {0}, since clusters seldom run the newest; --driver states "
                     "another",
                     gpus.driver.str())
                : tr("Assuming driver {0}, the newest for this card; --driver states another",
                     gpus.driver.str()));
    }
    for (const auto& card : gpus.cards) {
        const auto [last, is_last, branch] = catalog::newest_driver(card, machine.os);
        // R470 goes on as 471 to 475 on Windows.
        if (!is_last || gpus.driver[0] / 10 <= branch / 10) continue;
        plan.findings.push_back(
            as_warning({Code::driver_too_new,
                        tr("Driver {0} does not support the {1}", gpus.driver.str(), card.name),
                        {},
                        tr("Install driver {0}, the last for this card", last.str())}));
    }
}

// Those asked for, the hosts of extensions, and then whatever is installed and works.
std::vector<Candidates> lists_for(const Request& request, const Machine& machine) {
    std::vector<Candidates> lists;
    const auto is_listed = [&](const Framework* framework) {
        return std::ranges::any_of(
            lists, [&](const Candidates& list) { return list.spec.framework == framework; });
    };
    for (const auto& spec : request.specs) {
        const auto* framework = spec.framework->is_extension()
                                    ? catalog::framework_named(spec.framework->host)
                                    : spec.framework;
        const auto* own = request.spec_for(*framework);
        if (!is_listed(framework))
            lists.push_back(candidates_for(
                own != nullptr ? *own : Spec{framework, {framework->name}}, request, machine));
    }
    for (const auto& build : builds_with_cuda(machine.python, machine.os)) {
        if (is_listed(build.framework)) continue;
        auto list =
            candidates_for({build.framework, {build.framework->name, {}, {{"==", build.version}}}},
                           request, machine);

        if (!list.fitting.empty() && list.fitting[0].choice.keeps_installed)
            lists.push_back(std::move(list));
    }
    return lists;
}

// The last of those that may stay on the CPU is left there, if another framework remains.
bool leave_on_cpu(std::vector<Candidates>& lists, bool only_without_builds, const Request& request,
                  const Machine& machine, Plan& plan) {
    const auto is_expendable = [&](const Candidates& list) {
        return list.spec.may_stay_on_cpu && (list.fitting.empty() || !only_without_builds);
    };
    const auto last = std::ranges::find_if(std::views::reverse(lists), is_expendable);
    const auto has_gpu = [&](const Candidates& list) {
        return &list != &*last && !list.fitting.empty();
    };
    if (last == lists.rend() || std::ranges::none_of(lists, has_gpu)) return false;
    const auto cause = last->fitting.empty() ? what_blocks(*last, request, machine).at(0)
                                             : what_clashes(lists, request, machine, any_python);
    plan.findings.push_back(
        as_warning({cause.code,
                    tr("{0} is installed as it is, and will compute on the CPU", last->spec.str()),
                    {cause.summary}}));
    plan.on_cpu.push_back(last->spec.requirement.str());
    lists.erase(std::next(last).base());
    return true;
}

// The newest on the machine that the builds take well, or else the newest that they take well.
Version python_for(const JointChoice& joint, const Request& request, const Machine& machine) {
    if (machine.python_version.known()) return machine.python_version;
    auto usual = joint.pythons;
    for (const auto* candidate : joint.candidates)
        usual &= pythons_between({}, candidate->choice.build.python_best);
    // Other packages take a year longer than the frameworks to suit a new Python.
    const auto date = request.as_of.empty() && !request.lines.empty()
                          ? catalog::months_after(catalog::date, -12)
                          : request.as_of;
    if (!date.empty() && (usual & pythons_between({}, newest_python_at(date))) != 0)
        usual &= pythons_between({}, newest_python_at(date));
    if (joint.candidates.empty()) usual &= pythons_between({3, 8}, newest_python_at(catalog::date));
    PythonSet at_hand = 0;
    for (const auto& interpreter : machine.interpreters)
        at_hand |= pythons_between(interpreter.version, interpreter.version);
    for (const auto set : {usual & at_hand, usual}) {
        if (set != 0) return {3, std::bit_width(set) - 1};
    }
    return {3, std::countr_zero(joint.pythons)};
}

void explain_installed(const Candidates& list, const Choice* choice, const Machine& machine,
                       Plan& plan) {
    if (!machine.python || !machine.python->frameworks.contains(list.spec.framework->name)) return;
    const auto build = as_build(*list.spec.framework, *machine.python, machine.os);
    const auto target = targets_for(machine).at(0);
    const auto found = obstacles(build, target);
    if (choice != nullptr && choice->keeps_installed) {
        plan.reasons.push_back(tr("{0} is installed and fits, so it stays", build.title()));
    } else if (auto conflict = package_conflict(build, *machine.python)) {
        conflict->fix = tr("cudaup install removes them and installs one");
        plan.findings.push_back(as_warning(*conflict));
    } else if (!found.empty()) {
        plan.findings.push_back(
            as_warning({code_of(found[0], build), tr("The installed {0} {1}", build.title(),
                                                     describe(found[0], build, target))}));
    } else if (!list.spec.allows(build)) {
        plan.reasons.push_back(
            tr("The installed {0} does not match {1}", build.title(), list.spec.str()));
    }
}

void explain_choice(const Candidates& list, const Candidate& chosen, const Request& request,
                    Plan& plan) {
    const auto& build = chosen.choice.build;
    const auto& target = chosen.choice.target;
    const auto& extensions = chosen.choice.extensions;
    if (chosen.choice.keeps_installed) return;
    if (chosen.cost.other_version == 0)
        return plan.reasons.push_back(
            tr("{0} is the installed version, in a build that fits", build.title()));
    std::vector<Build> newer;
    std::ranges::copy_if(list.matching, std::back_inserter(newer), [&](const Build& other) {
        return other.version > build.version ||
               (other.version == build.version && other.cuda > build.cuda);
    });
    const auto fits = [&](const Build& other) {
        return other.version > build.version && obstacles(other, target).empty() &&
               !ranks_below_native(other, target);
    };
    if (&chosen != list.fitting.data()) {
        plan.reasons.push_back(
            tr("{0} is the newest build that fits together with the others", build.title()));
    } else if (std::ranges::none_of(newer, fits)) {
        append(plan.reasons, why_ruled_out(newer, target));
        plan.reasons.push_back(
            list.spec.requirement.pinned()
                ? tr("{0} is the build of that release that fits best", build.title())
                : tr("{0} is the newest build that fits", build.title()));
    } else if (request.as_of.empty() || std::ranges::any_of(extensions, [](const auto& each) {
                   return !each.is_optional;
               })) {
        plan.reasons.push_back(tr("{0} is the best build for its extensions", build.title()));
    } else {
        plan.reasons.push_back(
            tr("{0} is the build nearest to {1} that fits", build.title(), request.as_of));
    }
}

void add_caveats(const Choice& choice, const Candidates& list, const Machine& machine, Plan& plan) {
    const auto& build = choice.build;
    for (const auto& card : machine.gpus.cards) {
        Target one = choice.target;
        one.cards = {card};
        if (const auto found = obstacles(build, one); !found.empty()) {
            plan.findings.push_back(
                as_warning({code_of(found[0], build),
                            tr("{0} {1}", build.title(), describe(found[0], build, one)),
                            {},
                            tr("Hide that card from the framework with CUDA_VISIBLE_DEVICES")}));
        }
    }
    append(plan.findings, fault_warnings(build, choice.target));
    if (needs_ptx(build, choice.target)) plan.reasons.push_back(ptx_caveat());
    for (const auto& extension : choice.extensions) {
        if (extension.how == ExtensionChoice::How::source)
            plan.reasons.push_back(
                tr("{0} has no wheel for {1} on this system and Python, so it is built from source",
                   extension.requirement.name, build.title()));
    }
    const auto& known = catalog::builds(*build.framework, build.os);
    if (!std::ranges::contains(known, build.version, &Build::version) &&
        (build.version > known.front().version || !choice.keeps_installed)) {
        plan.findings.push_back(as_warning(
            {Code::version_unknown,
             tr("{0} is newer than this cudaup's catalog, so its needs are a guess", build.title()),
             {},
             tr("Update cudaup")}));
    }
    // An old lower limit alone says that the code was written for that major.
    const auto& limits = list.spec.requirement.specifiers;
    if (limits.size() == 1 && limits[0].comparison.starts_with('>') && !list.spec.line.empty() &&
        limits[0].version.release()[0] == 1 && build.version[0] > 1 &&
        build.framework->has(Quirk::breaking_major)) {
        plan.findings.push_back(as_warning(
            {Code::major_changed,
             tr("{0} allows {1}, which cannot run most code written for version 1", list.spec.str(),
                build.title()),
             {},
             tr("To stay on version 1, run cudaup install \"{0}<2\"", build.framework->name)}));
    }
}

std::optional<JointChoice> search(const std::vector<Candidates>& lists, const Request& request,
                                  const Machine& machine, Plan& plan) {
    if (machine.python_version.known()) return best_joint_choice(lists, any_python);
    PythonSet allowed = 0;
    for (const auto& python : request.pythons) allowed |= pythons_between(python, python);
    if (auto joint = best_joint_choice(lists, request.pythons.empty() ? any_python : allowed))
        return joint;
    auto joint = best_joint_choice(lists, any_python);
    if (joint)
        plan.findings.push_back(
            as_warning({Code::python_unsupported,
                        tr("No build fits the Python that {0} asks for", request.python_source)}));
    return joint;
}

}  // namespace

std::vector<Target> targets_for(const Machine& machine) {
    Target all{machine.os, machine.gpus.cards, machine.gpus.driver, machine.python_version,
               machine.glibc};
    std::ranges::stable_sort(all.cards, std::greater{}, &Card::capability);
    std::vector targets{all};
    if (all.cards.size() == 1) return targets;
    for (const auto& card : all.cards) {
        targets.push_back(all);
        targets.back().cards = {card};
    }
    return targets;
}

Plan make_plan(const Request& request, const Machine& machine) {
    Plan plan;
    check_driver(machine, plan);
    if (machine.gpus.cards.empty()) return plan;

    auto lists = lists_for(request, machine);
    while (leave_on_cpu(lists, true, request, machine, plan)) continue;
    const bool each_fits =
        std::ranges::none_of(lists, [](const Candidates& list) { return list.fitting.empty(); });
    auto joint = search(lists, request, machine, plan);
    while (!joint && each_fits && leave_on_cpu(lists, false, request, machine, plan))
        joint = search(lists, request, machine, plan);

    for (std::size_t i = 0; i < lists.size(); ++i) {
        const auto& list = lists[i];
        explain_installed(list, joint ? &joint->candidates[i]->choice : nullptr, machine, plan);
        if (joint) {
            plan.choices.push_back(joint->candidates[i]->choice);
            explain_choice(list, *joint->candidates[i], request, plan);
            add_caveats(plan.choices.back(), list, machine, plan);
        } else if (list.fitting.empty()) {
            const auto& matching = list.matching;
            if (!matching.empty() &&
                matching.front().version.series() != matching.back().version.series())
                append(plan.reasons, why_ruled_out(matching, targets_for(machine).at(0)));
            append(plan.findings, what_blocks(list, request, machine));
        }
    }
    if (joint) plan.python = python_for(*joint, request, machine);
    if (!joint && each_fits)
        plan.findings.push_back(what_clashes(lists, request, machine, any_python));
    std::ranges::stable_sort(plan.findings, {}, &Finding::severity);
    return plan;
}

}  // namespace cudaup::plan
