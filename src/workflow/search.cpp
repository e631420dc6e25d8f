#include "workflow/search.h"

#include <algorithm>

#include "base/lists.h"
#include "plan/plan.h"
#include "plan/reasons.h"
#include "workflow/package_order.h"
#include "workflow/resolving_tool.h"

namespace cudaup::workflow {
namespace {

using environment::Resolution;

// A source package that imports the framework as it builds is an extension that the tables lack.
bool set_apart_if_it_needs_its_host(const Strings& complaint, const Plan& plan, Wanted& wanted) {
    const auto is_missed = [&](const Choice& choice) {
        return choice.build.has(Quirk::builds_extensions) &&
               contains(join(complaint, " "),
                        "No module named '" + choice.build.framework->name + "'");
    };
    const auto failed = failed_build_in(complaint);
    const auto is_its = [&](const std::string& line) {
        return failed && Requirement::parse(line).value_or(Requirement()).name == failed->name;
    };
    const auto line = std::ranges::find_if(wanted.request.lines, is_its);
    if (line == wanted.request.lines.end() || std::ranges::none_of(plan.choices, is_missed))
        return false;
    wanted.compiled.push_back(*line);
    wanted.request.lines.erase(line);
    // What it depends on is not known yet, and uv would take these from PyPI, for the CPU.
    for (const auto& companion : std::ranges::find_if(plan.choices, is_missed)->build.companions)
        wanted.request.add({companion.name});
    return true;
}

// "hint: `peft` was filtered by `exclude-newer` to only include ..."
Strings too_new_in(const Strings& complaint) {
    Strings names;
    for (const auto& line : complaint) {
        const auto pieces = split(line, "`");
        if (pieces.size() > 2 && pieces[2] == "was filtered by") names.push_back(pieces[1]);
    }
    return names;
}

bool has_plugin(const Framework& framework) {
    return !framework.is_extension() &&
           std::ranges::any_of(catalog::builds(framework, Os::linux).at(0).parts,
                               [](const Requirement& part) { return part.pinned().has_value(); });
}

std::vector<Package> packages_of(const Resolution& resolution) {
    std::vector<Package> packages;
    for (const auto& package : resolution.packages)
        packages.push_back({package.name, package.version});
    return packages;
}

}  // namespace

std::optional<Requirement> failed_build_in(const Strings& complaint) {
    const auto pieces = split(complaint.at(0), "`");
    if (pieces.size() < 2 || !contains(pieces[0], "Failed to build")) return std::nullopt;
    return Requirement::parse(pieces[1]).value_or(Requirement());
}

bool add_gpu_packages(const std::vector<Package>& packages, const Plan& plan, Request& request) {
    const auto before = request.specs.size();
    for (const bool takes_cpu_packages : {false, true}) {
        for (const auto& package : packages) {
            const auto* framework = catalog::framework_of_package(package.name);
            if (framework == nullptr || request.spec_for(*framework) != nullptr ||
                framework->has(Quirk::no_source) ||
                framework->is_cpu_package(package.name) != takes_cpu_packages)
                continue;
            const auto is_its = [&](const std::string& line) {
                return framework->is_written_by(
                    Requirement::parse(line).value_or(Requirement()).name);
            };
            // A CPU package that something else asks for stays, if another framework has the GPU.
            if (std::ranges::any_of(request.lines + plan.on_cpu, is_its) ||
                (takes_cpu_packages && !request.specs.empty()))
                continue;
            // So does one whose GPU support is a plugin that nobody asked for.
            if (!request.specs.empty() && has_plugin(*framework)) continue;
            // It is the newest that the others allow, and the card may take an older one.
            request.specs.push_back({.framework = framework,
                                     .requirement = {package.name, {}, {{"<=", package.version()}}},
                                     .may_stay_on_cpu = framework->has(Quirk::often_on_cpu)});
        }
    }
    return request.specs.size() > before;
}

std::vector<Version> Search::pythons_for(const Request& request) const {
    const auto best = plan::make_plan(request, machine_).python;
    std::vector pythons{best};
    for (int minor = newest_python_minor;
         minor > oldest_python_minor && !machine_.python_version.known(); --minor) {
        const Version python(3, minor);
        const bool is_allowed = request.pythons.empty() || has(request.pythons, python);
        if (python != best && is_allowed && python <= plan::newest_python_at(catalog::date) &&
            plan_on(request, python).ok())
            pythons.push_back(python);
    }
    std::ranges::stable_sort(pythons, {}, [&](const Version& python) {
        return std::pair(python > best, std::abs(python[1] - best[1]));
    });
    return pythons;
}

std::optional<ResolvedPlan> Search::run(const Wanted& wanted, const std::vector<Version>& pythons) {
    constexpr std::size_t most_tried = 4;
    Strings earlier;
    for (const auto& python : pythons | std::views::take(most_tried)) {
        if (auto resolved = run_over_dates(wanted, python)) return resolved;
        if (first_complaint.empty()) first_complaint = cause();
        if (std::exchange(earlier, complaint_) == complaint_) break;
    }
    return std::nullopt;
}

std::optional<ResolvedPlan> Search::run_over_dates(Wanted wanted, const Version& python) {
    auto& date = wanted.request.as_of;
    Strings earlier;
    for (int step = 1;; ++step) {
        if (auto resolved = attempt(wanted, python)) return resolved;
        if (date.empty() || wanted.is_date_given) return std::nullopt;
        if (auto resolved = step == 1 ? with_own_dates(wanted, python) : std::nullopt)
            return resolved;
        // Each further step would end the same way, perhaps after the same slow build.
        const bool is_stuck =
            failed_build_in(complaint_) || std::exchange(earlier, complaint_) == complaint_;
        date = is_stuck ? "" : later_date(std::max(date, date_tried_), step);
    }
}

// Moves the date of those packages alone that uv found too new: by a year, and then to the present.
std::optional<ResolvedPlan> Search::with_own_dates(Wanted wanted, const Version& python) {
    auto& dates = wanted.request.own_dates;
    const auto next_year = catalog::months_after(std::max(wanted.request.as_of, date_tried_), 12);
    constexpr int most_tries = 6;
    for (int tries = 0; tries < most_tries; ++tries) {
        const auto before = dates;
        for (const auto& name : too_new_in(complaint_))
            dates[name] = before.contains(name) ? environment::any_date : next_year;
        if (dates == before) break;
        if (auto resolved = attempt(wanted, python)) return resolved;
    }
    return std::nullopt;
}

std::optional<ResolvedPlan> Search::attempt(Wanted wanted, const Version& python) {
    auto& request = wanted.request;
    date_tried_.clear();
    for (bool has_limited = false;;) {
        auto plan = plan_on(request, python);
        if (!plan.ok()) {
            complaint_ = {plan.findings.at(0).summary};
            return std::nullopt;
        }
        avoid_failed_builds(plan, request);
        auto resolution = resolve_with_builds(plan, request);
        if (resolution.ok()) {
            if (add_gpu_packages(packages_of(resolution), plan, request)) continue;
            return ResolvedPlan{std::move(wanted), std::move(plan), std::move(resolution)};
        }
        if (set_apart_if_it_needs_its_host(resolution.complaint, plan, wanted)) continue;
        note_failed_build(resolution.complaint);
        if (avoid_failed_builds(plan, request)) continue;
        if (std::exchange(has_limited, true) || !limit_open_specs(plan, request))
            return std::nullopt;
    }
}

std::optional<Requirement> Search::first_compiled_wheel(const Requirement& pin,
                                                        const Request& request, const Plan& plan) {
    const auto [known, is_new] = first_wheels_.try_emplace({plan.python, pin.str()});
    if (!is_new) return known->second;
    const Requirement later{pin.name, {}, {{">=", pin.pinned().value().without_local()}}};
    const auto found =
        environment::look_up(tool_, request.options + Strings{later.str()},
                             platform_of(machine_, plan), environment::Pick::oldest_wheel);
    if (found.packages.size() == 1 && !found.packages[0].is_pure)
        known->second = found.packages[0].pin();
    return known->second;
}

Plan Search::plan_on(const Request& request, const Version& python) const {
    auto machine = machine_;
    machine.python_version = python;
    return plan::make_plan(request, machine);
}

// An old source package may not even tell its dependencies to a newer Python.
const environment::PackageTool& Search::tool_for(const Version& python) {
    if (machine_.python || tool_.python().version.series() == python) return tool_;
    if (!other_tools_.contains(python))
        other_tools_.emplace(python,
                             tool_without_environment(python, tool_.home(), tool_.progress()));
    return other_tools_.at(python);
}

Resolution Search::resolve(environment::PackageOrder order, const Plan& plan) {
    for (const auto* earlier : left_behind(time, plan, order.as_of)) {
        const auto [own, is_new] = own_versions_.try_emplace({plan.python, earlier});
        if (is_new)
            own->second =
                versions_at_its_date(*earlier, platform_of(machine_, plan), tool_for(plan.python));
        append(order.preferred, own->second);
    }
    auto resolution = environment::resolve(
        tool_for(plan.python), order,
        machine_.python ? std::nullopt : std::optional(platform_of(machine_, plan)));
    if (!resolution.ok()) complaint_ = resolution.complaint;
    return resolution;
}

Resolution Search::resolve_with_builds(const Plan& plan, Request& request) {
    for (const auto& choice : request.as_of.empty() ? std::vector<Choice>{} : plan.choices)
        request.as_of = std::max(
            request.as_of, catalog::release_date(*choice.build.framework, choice.build.version));
    date_tried_ = request.as_of;
    const auto change = plan::package_change(plan, request, machine_.python);
    auto order = order_for(change, plan, request, tool_.home().origins);
    const auto twins = name_makers_wheels(change, platform_of(machine_, plan), tool_, order);
    auto resolution = resolve(order, plan);
    // That the user's index cannot stand in for a makers' wheel is no clash of the project's lines.
    const auto said = join(resolution.complaint, " ");
    const auto is_unusable = [&](const Requirement& twin) {
        return contains(said, twin.str() + " has ") ||
               contains(said, "no version of " + twin.str()) ||
               contains(said, twin.name + " was not found");
    };
    if (std::ranges::none_of(twins, is_unusable)) return resolution;
    for (const auto& twin : twins) {
        std::erase(order.requirements, twin.str());
        order.excluded.push_back(twin.name);
    }
    return resolve(order, plan);
}

// Lets uv choose the open GPU packages too, and makes its choices their upper limits.
bool Search::limit_open_specs(const Plan& plan, Request& request) {
    environment::PackageOrder order{.requirements = request.options + request.lines,
                                    .constraints = request.constraints,
                                    .overrides = request.overrides,
                                    .preferred = request.preferred,
                                    .as_of = request.as_of,
                                    .own_dates = request.own_dates};
    const auto is_free = [](const Spec& spec) {
        return !spec.framework->is_extension() && !spec.requirement.pinned();
    };
    const auto is_blamed = [&](const Spec& spec) {
        return is_free(spec) && contains(join(complaint_, " "), spec.framework->name);
    };
    if (std::ranges::none_of(request.specs, is_blamed)) return false;
    for (const auto& choice : plan.choices) {
        if (request.spec_for(*choice.build.framework) == nullptr) continue;
        order.requirements.push_back(
            Requirement{choice.build.package,
                        {},
                        request.spec_for(*choice.build.framework)->requirement.specifiers}
                .str());
        order.removed.push_back(choice.build.package);
    }
    for (const auto* extension : plan::package_change(plan, request, machine_.python).built)
        order.excluded.push_back(extension->requirement.name);
    const auto free = resolve(order, plan);
    for (const auto& package : packages_of(free)) {
        const auto spec = std::ranges::find(
            request.specs, catalog::framework_of_package(package.name), &Spec::framework);
        if (spec != request.specs.end() && is_free(*spec))
            spec->requirement.specifiers.push_back({"<=", package.version()});
    }
    return free.ok();
}

void Search::note_failed_build(const Strings& complaint) {
    const auto pin = failed_build_in(complaint);
    const auto is_it = [&](const FailedBuild& known) {
        return known.pin.str() == pin.value().str();
    };
    constexpr std::size_t most_avoided = 4;
    if (pin && pin->pinned() && failed_builds_.size() < most_avoided &&
        std::ranges::none_of(failed_builds_, is_it))
        failed_builds_.push_back({*pin, complaint});
}

// Holds each such package to a release with a wheel, or else to any other, and gives whether that
// is news.
bool Search::avoid_failed_builds(const Plan& plan, Request& request) {
    const auto before = request.constraints.size();
    for (const auto& failed : failed_builds_) {
        const Requirement other{failed.pin.name, {}, {{"!=", failed.pin.pinned().value()}}};
        add_once(request.constraints,
                 first_compiled_wheel(failed.pin, request, plan).value_or(other).str());
    }
    return request.constraints.size() > before;
}

// A clash with the release that stood in for a failed build is that build's doing.
Strings Search::cause() const {
    for (const auto& [pin, complaint] : failed_builds_) {
        if (contains(join(complaint_, " "), " " + pin.name + "==")) return complaint;
    }
    return complaint_;
}

}  // namespace cudaup::workflow
