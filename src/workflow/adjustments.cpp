#include "workflow/adjustments.h"

#include <algorithm>

#include "base/lists.h"
#include "base/messages.h"
#include "catalog/unstated_limits.h"

namespace cudaup::workflow {
namespace {

using environment::ResolvedPackage;

std::ptrdiff_t builds_in(const ResolvedPlan& resolved) {
    return std::ranges::count(resolved.resolution.value().packages, true,
                              &ResolvedPackage::from_source);
}

Finding pin_gives_way(const Requirement& pin, const Requirement& by) {
    return as_warning({Code::requirement_changed, tr("{0} gives way to {1}", pin.str(), by.str())});
}

Strings::iterator line_that_pins(const std::string& name, Strings& lines) {
    return std::ranges::find_if(lines, [&](const std::string& line) {
        const auto requirement = Requirement::parse(line);
        return requirement && requirement->name == name && requirement->pinned();
    });
}

// Gives whether it had one.
bool drop_pin_in(Strings& constraints, const std::string& name) {
    return std::erase_if(constraints, [&](const std::string& line) {
               return line.starts_with(name + "==");
           }) > 0;
}

// The makers' wheels are not always in the resolution.
Requirements versions_in(const ResolvedPlan& resolved) {
    auto versions = resolved.resolution.value().pins();
    for (const auto& choice : resolved.plan.choices) {
        versions.push_back({choice.build.package, {}, {{"==", choice.build.version}}});
        for (const auto& extension : choice.extensions) {
            if (extension.requirement.pinned()) versions.push_back(extension.requirement);
        }
    }
    for (const auto& line : resolved.wanted.compiled) {
        const auto requirement = Requirement::parse(line);
        if (requirement && requirement->pinned()) versions.push_back(*requirement);
    }
    return versions;
}

std::optional<ResolvedPlan> with_limit(const ResolvedPlan& resolved, const Requirement& limit,
                                       Search& search) {
    auto wanted = resolved.wanted;
    auto& request = wanted.request;
    const auto spec = Spec::of(limit);
    const auto stays = [&](const Choice& choice) {
        const auto* framework = choice.build.framework;
        return spec && choice.keeps_installed &&
               (framework == spec->framework || framework->name == spec->framework->host);
    };
    if (std::ranges::any_of(resolved.plan.choices, stays) ||
        line_that_pins(limit.name, request.lines) != request.lines.end())
        return std::nullopt;
    spec ? request.add(limit) : request.constraints.push_back(limit.str());

    constexpr std::size_t most_tried = 3;
    auto pythons = search.pythons_for(request);
    std::erase_if(pythons, [&](const Version& python) {
        return !python.known() || python > resolved.plan.python;
    });
    std::ranges::sort(pythons, std::greater{});
    for (const auto& python : pythons | std::views::take(most_tried)) {
        auto limited = search.attempt(wanted, python);
        if (limited && builds_in(*limited) <= builds_in(resolved)) return limited;
    }
    return std::nullopt;
}

}  // namespace

ResolvedPlan with_fewer_builds(ResolvedPlan resolved, const Wanted& wanted, Search& search,
                               const sources::Platform& platform) {
    Request built{.specs = {}, .options = wanted.request.options};
    for (const auto& package : resolved.resolution.value().packages) {
        if (package.from_source && !package.version.empty())
            built.lines.push_back(package.name + "==" + package.version);
    }
    std::vector pythons{resolved.plan.python};
    for (const auto& python :
         built.lines.empty() ? std::vector<Version>{} : search.pythons_for(wanted.request)) {
        if (python < resolved.plan.python && pythons.size() < 3) pythons.push_back(python);
    }
    const auto best = pythons_by_wheels(built, pythons, platform, search.tool()).at(0);
    const auto other = best == resolved.plan.python ? std::nullopt : search.run(wanted, {best});
    return other && builds_in(*other) < builds_in(resolved) ? *other : resolved;
}

ResolvedPlan with_later_wheels(ResolvedPlan resolved, Search& search) {
    const auto packages = resolved.resolution.value().packages;
    for (const auto& package : packages) {
        const auto pin = package.pin();
        if (!pin || !package.from_source || package.is_installed ||
            has(resolved.wanted.typed, package.name))
            continue;
        const auto later =
            search.first_compiled_wheel(*pin, resolved.wanted.request, resolved.plan);
        if (!later) continue;

        auto wanted = resolved.wanted;
        auto& request = wanted.request;
        const auto line = line_that_pins(package.name, request.lines);
        const bool is_pinned =
            drop_pin_in(request.constraints, package.name) || line != request.lines.end();
        if (line != request.lines.end()) {
            auto changed = Requirement::parse(*line).value();
            changed.specifiers = later->specifiers;
            *line = changed.str();
        }
        request.constraints.push_back(later->str());
        if (is_pinned) wanted.findings.push_back(pin_gives_way(*pin, *later));
        auto other = search.attempt(wanted, resolved.plan.python);
        if (!other || builds_in(*other) >= builds_in(resolved)) continue;
        if (!is_pinned || !wanted.typed.empty()) {
            resolved = std::move(*other);
            continue;
        }
        resolved.wanted.findings.push_back(as_warning(
            {Code::build_failed,
             tr("{0} has no wheel here, so it takes a compiler and may fail to build", pin->str()),
             {},
             tr("To take a release that has one, run {0}",
                command_with({later->str()}, wanted.project))}));
    }
    return resolved;
}

ResolvedPlan with_unstated_limits(ResolvedPlan resolved, Search& search) {
    Strings tried;
    for (;;) {
        auto broken = catalog::broken_limits(versions_in(resolved), search.time.date);
        std::erase_if(broken,
                      [&](const BrokenLimit& each) { return has(tried, each.needs.str()); });
        if (broken.empty()) return resolved;
        const auto& [package, needs, found, symptom] = broken[0];
        tried.push_back(needs.str());
        if (auto limited = with_limit(resolved, needs, search)) {
            resolved = std::move(*limited);
            resolved.wanted.reasons.push_back(
                package.empty()
                    ? tr("{0} is kept to, since later releases break code of the project's time",
                         needs.str())
                    : tr("{0} needs {1}, though it does not say so", package, needs.str()));
        } else if (!package.empty()) {
            resolved.wanted.findings.push_back(
                as_warning({Code::package_conflict,
                            tr("{0} is known to fail with {1}", package, found),
                            {symptom},
                            tr("To keep to {0}, run {1}", needs.str(),
                               command_with({needs.str()}, resolved.wanted.project))}));
        }
    }
}

std::optional<Yielding> with_pins_giving_way(Wanted wanted, const std::vector<Version>& pythons,
                                             Search& search) {
    Requirements pins;
    for (auto& line : wanted.request.lines) {
        auto requirement = Requirement::parse(line).value_or(Requirement());
        if (!requirement.pinned() || has(wanted.typed, requirement.name)) continue;
        pins.push_back(requirement);
        requirement.specifiers.clear();
        line = requirement.str();
    }
    if (pins.empty() && wanted.request.constraints.empty()) return std::nullopt;
    wanted.request.preferred = pins;
    wanted.request.constraints.clear();
    auto resolved = search.run(wanted, pythons);
    if (!resolved) return std::nullopt;
    Strings changed;
    for (const auto& taken : resolved->resolution.value().pins()) {
        const auto pin = std::ranges::find(pins, taken.name, &Requirement::name);
        if (pin == pins.end()) continue;
        resolved->wanted.request.lines.push_back(taken.str());
        if (pin->allows(taken.pinned().value())) continue;
        resolved->wanted.findings.push_back(pin_gives_way(*pin, taken));
        changed.push_back(taken.str());
    }
    return Yielding{std::move(*resolved), std::move(changed)};
}

}  // namespace cudaup::workflow
