#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/platform.h"

namespace cudaup::os {

// Every file that cudaup touches goes through this layer. The standard library's own functions
// lose a share's server, stop at 260 characters and give shifted times on Windows.
// Whatever changes a file throws fs::filesystem_error.

using Paths = std::vector<fs::path>;

enum class FileKind : std::uint8_t { absent, file, folder, link, other };

struct FileInfo {
    FileKind kind = FileKind::absent;
    std::uint64_t size = 0;
    std::int64_t modified = 0;  // in nanoseconds since 1970
    std::int64_t created = 0;   // the same as `modified` where the file system does not tell
    std::uint64_t names = 0;    // how many hard links it has
    std::uint64_t drive = 0;
};

constexpr std::int64_t nanoseconds_a_second = 1'000'000'000;

// These treat what cannot be read as absent. A link, even a dangling one, is present.
FileInfo info_of(const fs::path& path);
FileInfo info_of_target(const fs::path& path);
bool is_present(const fs::path& path);
bool is_file(const fs::path& path);
bool is_folder(const fs::path& path);
// Sorted. Of more than `most`, it gives any.
Paths list_folder(const fs::path& folder, std::size_t most = SIZE_MAX);

struct TreeEntry {
    std::string path;  // relative, with forward slashes
    FileInfo info;
};
// Each folder comes before what it holds. Follows no link.
std::vector<TreeEntry> list_tree(const fs::path& root);
std::uint64_t size_on_disk(const fs::path& path);

// For a path that does not exist yet, these answer for where it would be.
bool is_writable(const fs::path& folder);
bool on_same_drive(const fs::path& one, const fs::path& other);
std::uint64_t free_space(const fs::path& path);

class InputFile {
public:
    explicit InputFile(fs::path path);
    // Fewer bytes only at the end.
    std::size_t read_at(std::uint64_t offset, char* bytes, std::size_t count);
    // The next bytes, valid until the next call; empty at the end. It can read a pipe.
    std::string_view next_block();

private:
    std::size_t read_some(std::optional<std::uint64_t> offset, char* bytes, std::size_t count);

    fs::path path_;
    std::shared_ptr<void> handle_;
    std::string block_;
};

constexpr std::uint64_t largest_record = 64'000'000;
// Nothing if it is not a readable, ordinary file of at most that size.
std::optional<std::string> read_file(const fs::path& path, std::uint64_t largest = largest_record);
void for_each_block(const fs::path& path, const std::function<void(std::string_view)>& take);

class OutputFile {
public:
    enum class Mode : std::uint8_t { truncate, append };
    explicit OutputFile(fs::path path, Mode mode = Mode::truncate);
    void write(std::string_view bytes);
    void sync();

private:
    fs::path path_;
    std::shared_ptr<void> handle_;
};

// Makes its folders too.
void write_file(const fs::path& path, std::string_view content);
// After a crash the file holds either its old content or the new. A file that is there keeps its
// owner, its permissions and every link to it.
void write_atomically(const fs::path& path, std::string_view content);
// What a crash in the middle of that leaves behind.
fs::path temporary_of(fs::path path);

void make_folders(const fs::path& folder);
// Only its owner can look into it.
void make_private_folder(const fs::path& folder);
void make_executable(const fs::path& file);
// A hard link shares its file's permissions, wherever it lies.
void let_everyone_read(const fs::path& path);
// Whether a user other than the owner could reach and read it.
bool can_others_read(const fs::path& path);

// A file, a link or a folder. It replaces a file, and copies one that lies on another drive.
void move(const fs::path& from, const fs::path& to);
// Both keep the time. Neither replaces anything.
void copy_file(const fs::path& from, const fs::path& to);
void link_or_copy(const fs::path& from, const fs::path& to);
// False where the system has no such links.
bool make_symlink(const fs::path& target, const fs::path& link);

// These do nothing for what is absent, and never follow a link or a junction.
void remove_file(const fs::path& path);
bool remove_if_empty(const fs::path& folder);
void remove_tree(const fs::path& path);
// remove_tree(), for clearing up after another error, which its own must not replace.
void discard_tree(const fs::path& path) noexcept;
// Windows cannot remove a DLL that a program has loaded, which would leave a change half made.
void require_not_loaded(const fs::path& file);

// Held until destroyed or until the process ends, however it ends. Null if another holds it.
std::shared_ptr<void> try_lock(const fs::path& path);

}  // namespace cudaup::os
