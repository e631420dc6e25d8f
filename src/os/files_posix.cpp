#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/native_files.h"
#include "os/paths.h"

namespace cudaup::os {

namespace {

[[noreturn]] void fail_with_errno(const char* doing, const fs::path& path) {
    throw fs::filesystem_error(doing, path, {errno, std::generic_category()});
}

std::shared_ptr<void> open_file(const fs::path& path, int flags) {
    const int number = open(path.c_str(), flags | O_CLOEXEC, 0666);
    if (number < 0) fail_with_errno("open", path);
    return {new int(number), [](const int* held) {
                close(*held);
                delete held;
            }};
}

int descriptor_of(const std::shared_ptr<void>& handle) { return *static_cast<int*>(handle.get()); }

FileKind kind_of_mode(unsigned mode) {
    if (S_ISREG(mode)) return FileKind::file;
    if (S_ISDIR(mode)) return FileKind::folder;
    return S_ISLNK(mode) ? FileKind::link : FileKind::other;
}

// Only statx tells when a file was made. Old kernels lack it, and old glibcs its wrapper.
FileInfo file_facts(const fs::path& path, int flags) {
    const auto time_of = [](const auto& time) {
        return time.tv_sec * nanoseconds_a_second + time.tv_nsec;
    };
    struct statx full{};
    if (syscall(SYS_statx, AT_FDCWD, path.c_str(), flags, STATX_BASIC_STATS | STATX_BTIME, &full) ==
        0) {
        return {.kind = kind_of_mode(full.stx_mode),
                .size = full.stx_size,
                .modified = time_of(full.stx_mtime),
                .created =
                    time_of((full.stx_mask & STATX_BTIME) != 0 ? full.stx_btime : full.stx_mtime),
                .names = full.stx_nlink,
                .drive = std::uint64_t{full.stx_dev_major} << 32U | full.stx_dev_minor};
    }
    struct stat plain{};
    if (errno == ENOENT || fstatat(AT_FDCWD, path.c_str(), &plain, flags) != 0) return {};
    return {.kind = kind_of_mode(plain.st_mode),
            .size = static_cast<std::uint64_t>(plain.st_size),
            .modified = time_of(plain.st_mtim),
            .created = time_of(plain.st_mtim),
            .names = plain.st_nlink,
            .drive = plain.st_dev};
}

}  // namespace

FileInfo info_of(const fs::path& path) { return file_facts(path, AT_SYMLINK_NOFOLLOW); }

FileInfo info_of_target(const fs::path& path) { return file_facts(path, 0); }

Paths names_in(const fs::path& folder, std::size_t most) {
    Paths names;
    DIR* listing = opendir(folder.c_str());
    if (listing == nullptr) return names;
    while (const dirent* entry = readdir(listing)) {
        const std::string_view name = static_cast<const char*>(entry->d_name);
        if (name != "." && name != "..") names.emplace_back(name);
        if (names.size() == most) break;
    }
    closedir(listing);
    return names;
}

bool may_create_in(const fs::path& existing_folder) {
    return access(existing_folder.c_str(), W_OK | X_OK) == 0;
}

std::uint64_t free_space(const fs::path& path) {
    return fs::space(nearest_existing(path)).available;
}

InputFile::InputFile(fs::path path) : path_(std::move(path)), handle_(open_file(path_, O_RDONLY)) {}

std::size_t InputFile::read_some(std::optional<std::uint64_t> offset, char* bytes,
                                 std::size_t count) {
    const int file = descriptor_of(handle_);
    const auto done = offset ? pread(file, bytes, count, static_cast<off_t>(*offset))
                             : ::read(file, bytes, count);
    if (done < 0) fail_with_errno("read", path_);
    return static_cast<std::size_t>(done);
}

OutputFile::OutputFile(fs::path path, Mode mode)
    : path_(std::move(path)),
      handle_(open_file(path_, O_WRONLY | O_CREAT | (mode == Mode::append ? O_APPEND : O_TRUNC))) {}

void OutputFile::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const auto done = ::write(descriptor_of(handle_), bytes.data(), bytes.size());
        if (done < 0) fail_with_errno("write", path_);
        bytes.remove_prefix(static_cast<std::size_t>(done));
    }
}

void OutputFile::sync() {
    if (fsync(descriptor_of(handle_)) != 0) fail_with_errno("write", path_);
}

void make_one_folder(const fs::path& folder) {
    if (mkdir(folder.c_str(), 0777) != 0 && (errno != EEXIST || !is_folder(folder)))
        fail_with_errno("make", folder);
}

void make_private_folder(const fs::path& folder) {
    make_folders(folder);
    chmod(folder.c_str(), S_IRWXU);
}

void make_executable(const fs::path& file) {
    fs::permissions(file, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                    fs::perm_options::add);
}

void let_everyone_read(const fs::path& path) {
    struct stat facts{};
    if (lstat(path.c_str(), &facts) != 0 || S_ISLNK(facts.st_mode)) return;
    chmod(path.c_str(), facts.st_mode | ((facts.st_mode & S_IXUSR) != 0 ? 0555U : 0444U));
    for (const auto& inner : list_folder(path)) let_everyone_read(inner);
}

bool can_others_read(const fs::path& path) {
    for (auto part = real_path(nearest_existing(path)); part.has_relative_path();
         part = part.parent_path()) {
        struct stat facts{};
        if (stat(part.c_str(), &facts) != 0 || (facts.st_mode & (S_IXGRP | S_IXOTH)) == 0)
            return false;
    }
    return true;
}

bool try_rename(const fs::path& from, const fs::path& to) {
    if (rename(from.c_str(), to.c_str()) == 0) return true;
    if (errno != EXDEV) fail_with_errno("move", to);
    return false;
}

bool try_hard_link(const fs::path& from, const fs::path& to) {
    return link(from.c_str(), to.c_str()) == 0;
}

bool try_replace(const fs::path& file, const fs::path& made) {
    struct stat facts{};
    return stat(file.c_str(), &facts) == 0 &&
           chown(made.c_str(), facts.st_uid, facts.st_gid) == 0 &&
           chmod(made.c_str(), facts.st_mode) == 0 && rename(made.c_str(), file.c_str()) == 0;
}

void give_to_folders_owner(const fs::path& path) {
    struct stat facts{};
    if (geteuid() == 0 && stat(path.parent_path().c_str(), &facts) == 0 && facts.st_uid != 0)
        std::ignore = chown(path.c_str(), facts.st_uid, facts.st_gid);
}

void copy_file(const fs::path& from, const fs::path& to) {
    fs::copy(from, to, fs::copy_options::copy_symlinks);
    if (!fs::is_symlink(to)) fs::last_write_time(to, fs::last_write_time(from));
}

bool make_symlink(const fs::path& target, const fs::path& link) {
    return symlink(target.c_str(), link.c_str()) == 0;
}

void remove_file(const fs::path& path) {
    if (unlink(path.c_str()) != 0 && errno != ENOENT && errno != ENOTDIR)
        fail_with_errno("remove", path);
}

bool remove_if_empty(const fs::path& folder) { return rmdir(folder.c_str()) == 0; }

void require_not_loaded(const fs::path& /*file*/) {}

std::shared_ptr<void> try_lock(const fs::path& path) {
    auto file = open_file(path, O_WRONLY | O_CREAT);
    // A network file system may have no locks at all, which must not look like a rival.
    const bool taken = flock(descriptor_of(file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    return taken ? nullptr : file;
}

}  // namespace cudaup::os
