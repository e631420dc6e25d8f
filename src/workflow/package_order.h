#pragma once

#include "environment/resolver.h"
#include "plan/packages.h"

namespace cudaup::workflow {

// Turns the plan's packages and the rest of a request into an order for uv or pip.

// All but the wheels that come from their makers' own servers. A catalog's limit yields to an exact
// pin of the request.
environment::PackageOrder order_for(const plan::PackageChange& change, const Plan& plan,
                                    const Request& request, const store::Origins& origins);

// Those servers, in the order to try them. Empty for a wheel that the user's own index has.
std::vector<sources::WheelIndex> makers_servers(const plan::BuildWheel& wheel,
                                                const store::Origins& origins);

// Adds those wheels to the order, through cudaup's own downloader. A companion that nobody asked
// for is left out, with a warning, if it cannot be had. Throws Failure.
void fetch_makers_wheels(const plan::PackageChange& change, const sources::Platform& platform,
                         const environment::PackageTool& tool, environment::PackageOrder& order);

// Adds them by their addresses, for resolving alone. Where a server does not answer, the same
// release on the user's index stands for the wheel. Gives those that stand so.
Requirements name_makers_wheels(const plan::PackageChange& change,
                                const sources::Platform& platform,
                                const environment::PackageTool& tool,
                                environment::PackageOrder& order);

// The limits that yielded.
std::vector<Finding> yielded_limits(const plan::PackageChange& change, const Request& request);
Finding companion_warning(const std::string& names, const Finding& cause);

}  // namespace cudaup::workflow
