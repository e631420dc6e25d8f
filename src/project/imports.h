#pragma once

#include <map>

#include "base/platform.h"
#include "catalog/frameworks.h"

namespace cudaup::project {

// How many of the Python files in a project's folder import each GPU package. It reads only so many
// files, and none of an environment or of another project inside the folder.
std::map<const Framework*, int> count_imports(const fs::path& folder);

}  // namespace cudaup::project
