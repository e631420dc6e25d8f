#include "os/files.h"

#include <algorithm>

#include "base/finding.h"
#include "os/native_files.h"
#include "os/paths.h"
#include "os/system.h"

namespace cudaup::os {

namespace {

void add_tree(const fs::path& folder, const std::string& start, std::vector<TreeEntry>& entries) {
    for (const auto& path : list_folder(folder)) {
        const TreeEntry entry{start + path.filename().string(), info_of(path)};
        entries.push_back(entry);
        if (entry.info.kind == FileKind::folder) add_tree(path, entry.path + "/", entries);
    }
}

void write_and_sync(const fs::path& path, std::string_view content) {
    OutputFile file(path);
    file.write(content);
    file.sync();
}

}  // namespace

bool is_present(const fs::path& path) { return info_of(path).kind != FileKind::absent; }

bool is_file(const fs::path& path) { return info_of_target(path).kind == FileKind::file; }

bool is_folder(const fs::path& path) { return info_of_target(path).kind == FileKind::folder; }

Paths list_folder(const fs::path& folder, std::size_t most) {
    auto paths = folder.empty() ? Paths{} : names_in(folder, most);
    std::ranges::sort(paths, {}, [](const fs::path& path) -> auto& { return path.native(); });
    for (auto& path : paths) path = folder / path;
    return paths;
}

std::vector<TreeEntry> list_tree(const fs::path& root) {
    std::vector<TreeEntry> entries;
    add_tree(root, "", entries);
    return entries;
}

std::uint64_t size_on_disk(const fs::path& path) {
    const auto own = info_of(path);
    if (own.kind != FileKind::folder) return own.kind == FileKind::file ? own.size : 0;
    std::uint64_t total = 0;
    for (const auto& [name, info] : list_tree(path))
        total += info.kind == FileKind::file ? info.size : 0;
    return total;
}

bool is_writable(const fs::path& folder) {
    const auto existing = nearest_existing(folder);
    return is_folder(existing) && may_create_in(existing);
}

bool on_same_drive(const fs::path& one, const fs::path& other) {
    return info_of_target(nearest_existing(one)).drive ==
           info_of_target(nearest_existing(other)).drive;
}

std::size_t InputFile::read_at(std::uint64_t offset, char* bytes, std::size_t count) {
    std::size_t done = 0;
    for (std::size_t more = 1; done < count && more > 0; done += more)
        more = read_some(offset + done, bytes + done, count - done);
    return done;
}

std::string_view InputFile::next_block() {
    // Most files are small, and a block is cleared before its first use.
    block_.resize(block_.empty() ? 1U << 14U : 1U << 18U);
    return {block_.data(), read_some(std::nullopt, block_.data(), block_.size())};
}

std::optional<std::string> read_file(const fs::path& path, std::uint64_t largest) try {
    const auto info = info_of_target(path);
    if (info.kind != FileKind::file || info.size > largest) return std::nullopt;
    InputFile file(path);
    std::string content(info.size, '\0');
    content.resize(file.read_at(0, content.data(), content.size()));
    // The files under /proc state no size.
    while (info.size == 0 && content.size() <= largest) {
        const auto block = file.next_block();
        if (block.empty()) break;
        content += block;
    }
    return content;
} catch (const fs::filesystem_error&) {
    return std::nullopt;
}

void for_each_block(const fs::path& path, const std::function<void(std::string_view)>& take) {
    InputFile file(path);
    for (auto block = file.next_block(); !block.empty(); block = file.next_block()) {
        if (interrupted()) throw Interrupted();
        take(block);
    }
}

void write_file(const fs::path& path, std::string_view content) {
    make_folders(path.parent_path());
    OutputFile(path).write(content);
}

fs::path temporary_of(fs::path path) { return path += ".cudaup-tmp"; }

void write_atomically(const fs::path& path, std::string_view content) {
    const auto file = info_of(path).kind == FileKind::link ? real_path(path) : path;
    const auto temporary = temporary_of(file);
    const auto before = info_of(file);
    make_folders(file.parent_path());
    try {
        write_and_sync(temporary, content);
        if (before.kind == FileKind::absent) {
            give_to_folders_owner(temporary);
            return move(temporary, file);
        }
        if (before.names == 1 && try_replace(file, temporary)) return;
    } catch (const fs::filesystem_error&) {
        discard_tree(temporary);
        throw;
    }
    // Only writing in place keeps its other names. Until that is done, the copy holds the content.
    write_and_sync(file, content);
    remove_file(temporary);
}

void make_folders(const fs::path& folder) {
    if (folder.empty() || is_folder(folder)) return;
    if (folder.has_relative_path()) make_folders(folder.parent_path());
    make_one_folder(folder);
}

void move(const fs::path& from, const fs::path& to) {
    if (try_rename(from, to)) return;
    if (info_of(from).kind == FileKind::folder) {
        make_folders(to);
        for (const auto& inner : list_folder(from)) move(inner, to / inner.filename());
    } else {
        const auto whole = temporary_of(to);
        remove_file(whole);
        os::copy_file(from, whole);
        try_rename(whole, to);
    }
    remove_tree(from);
}

void link_or_copy(const fs::path& from, const fs::path& to) {
    if (!try_hard_link(from, to)) os::copy_file(from, to);
}

void remove_tree(const fs::path& path) {
    if (info_of(path).kind != FileKind::folder) return remove_file(path);
    for (const auto& inner : list_folder(path)) remove_tree(inner);
    remove_if_empty(path);
}

void discard_tree(const fs::path& path) noexcept try {
    remove_tree(path);
} catch (const std::exception&) {
    return;
}

}  // namespace cudaup::os
