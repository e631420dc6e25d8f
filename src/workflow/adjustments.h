#pragma once

#include "workflow/search.h"

namespace cudaup::workflow {

// Ways from a set of packages that resolves to one that also installs and imports. Each gives the
// plan back as it was if it finds no better one.

// The newest Python often lacks wheels of some package that only a dependency asks for.
ResolvedPlan with_fewer_builds(ResolvedPlan resolved, const Wanted& wanted, Search& search,
                               const sources::Platform& platform);

// A release that would be compiled makes way for the next with a wheel. A pin does so only beside a
// SPEC, and otherwise gets a warning.
ResolvedPlan with_later_wheels(ResolvedPlan resolved, Search& search);

// Keeps to the limits that packages have and do not state, or warns where it cannot.
ResolvedPlan with_unstated_limits(ResolvedPlan resolved, Search& search);

struct Yielding {
    ResolvedPlan resolved;
    Strings changed;  // the pins that take the place of the project's
};
// For a request that does not resolve: the pins that were not typed become preferences.
std::optional<Yielding> with_pins_giving_way(Wanted wanted, const std::vector<Version>& pythons,
                                             Search& search);

}  // namespace cudaup::workflow
