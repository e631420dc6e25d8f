#pragma once

#include <string>

#include "environment/resolver.h"
#include "workflow/wanted.h"

namespace cudaup::workflow {

// Which time a project is of, and which Python its pins were built for. Both come from the index.

struct ProjectTime {
    std::string date = {};                // empty for today
    environment::PackageOrder pins = {};  // those that are no GPU packages, at their own date
    environment::PackageOrder all = {};   // with the open ones too, at the project's
};

// The date is that of its newest pin or lower limit. With no pin, it is that of its code if that is
// old. Adds a finding if the index gives no dates.
ProjectTime time_of(Wanted& wanted, const std::vector<Version>& pythons, sources::Platform platform,
                    const environment::PackageTool& tool);

// A framework may move the date by years, and the other packages should not move with it. These are
// the orders whose versions are to be preferred at that date.
std::vector<const environment::PackageOrder*> left_behind(const ProjectTime& time, const Plan& plan,
                                                          const std::string& date);
Requirements versions_at_its_date(environment::PackageOrder order,
                                  const sources::Platform& platform,
                                  const environment::PackageTool& tool);

// `pythons` again, with those first for which the fewest of the limited packages need compiling.
std::vector<Version> pythons_by_wheels(const Request& request, std::vector<Version> pythons,
                                       const sources::Platform& platform,
                                       const environment::PackageTool& tool);

// Half a year later, then further each time; empty once that is the present.
std::string later_date(const std::string& date, int step);

}  // namespace cudaup::workflow
