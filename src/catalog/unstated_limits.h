#pragma once

#include "base/requirement.h"

namespace cudaup {

// A row of data/unstated_limits.tsv that some set of packages breaks.
struct BrokenLimit {
    std::string package;  // with its version; empty if it is the project's own code that needs it
    Requirement needs;
    std::string found;  // the release that is there
    std::string symptom;
};

namespace catalog {

// `versions` are pins. `written` is the date of the project's code, if it has one.
std::vector<BrokenLimit> broken_limits(const Requirements& versions, const std::string& written);

}  // namespace catalog

}  // namespace cudaup
