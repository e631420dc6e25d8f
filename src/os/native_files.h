#pragma once

#include "os/files.h"

namespace cudaup::os {

// The steps of files.cpp that differ between platforms.

Paths names_in(const fs::path& folder, std::size_t most);
bool may_create_in(const fs::path& existing_folder);
void make_one_folder(const fs::path& folder);
// Each is false if the drives differ, or the file system cannot do it.
bool try_rename(const fs::path& from, const fs::path& to);
bool try_hard_link(const fs::path& from, const fs::path& to);
// Puts `made` in the place of `file`, with that one's owner and permissions. False if it cannot.
bool try_replace(const fs::path& file, const fs::path& made);
// What root makes in someone's folder is theirs.
void give_to_folders_owner(const fs::path& path);

}  // namespace cudaup::os
