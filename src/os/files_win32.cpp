#include <thread>

#include "base/text.h"
#include "os/native_files.h"
#include "os/paths.h"
#include "os/win32.h"

namespace cudaup::os {

namespace {

constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

enum class Denial : std::uint8_t { is_final, may_pass };

// A virus scanner, an indexer or OneDrive holds a new file for a moment. Windows then gives error
// 32 or 33, and for a move or a removal also 5.
bool is_held(DWORD error, Denial denial) {
    return error == ERROR_SHARING_VIOLATION || error == ERROR_LOCK_VIOLATION ||
           (error == ERROR_ACCESS_DENIED && denial == Denial::may_pass);
}

template <typename Call>
bool once_released(Denial denial, const Call& call) {
    constexpr int longest_pause_ms = 4096;
    for (int pause_ms = 4;; pause_ms *= 2) {
        if (call()) return true;
        if (!is_held(GetLastError(), denial) || pause_ms > longest_pause_ms) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
    }
}

[[noreturn]] void fail_with_last_error(const char* doing, const fs::path& path,
                                       Denial denial = Denial::is_final) {
    auto error = last_error();
    const auto number = static_cast<DWORD>(error.value());
    if (is_held(number, denial)) {
        error = std::make_error_code(std::errc::device_or_resource_busy);
    } else if (number == ERROR_DISK_FULL || number == ERROR_HANDLE_DISK_FULL) {
        error = std::make_error_code(std::errc::no_space_on_device);
    }
    throw fs::filesystem_error(doing, path, error);
}

Handle create_file(const fs::path& path, DWORD access, DWORD share, DWORD disposition,
                   DWORD flags) {
    HANDLE file =
        CreateFileW(long_form(path).c_str(), access, share, nullptr, disposition, flags, nullptr);
    return Handle(file == INVALID_HANDLE_VALUE ? nullptr : file);
}

Handle open_file(const fs::path& path, DWORD access, DWORD disposition) {
    Handle file;
    const auto opens = [&] {
        return (file = create_file(path, access, share_all, disposition, 0)) != nullptr;
    };
    if (!once_released(Denial::is_final, opens)) fail_with_last_error("open", path);
    return file;
}

// OneDrive and Explorer mark folders read-only, and Windows then refuses to remove them.
void clear_read_only(const std::wstring& path) {
    const DWORD attributes = GetFileAttributesW(path.c_str());
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_READONLY) != 0)
        SetFileAttributesW(path.c_str(), attributes & ~DWORD{FILE_ATTRIBUTE_READONLY});
}

std::uint64_t joined(DWORD high, DWORD low) { return std::uint64_t{high} << 32U | low; }

std::int64_t since_1970(const FILETIME& time) {
    constexpr std::int64_t ticks_before_1970 = 116'444'736'000'000'000;
    const auto ticks = static_cast<std::int64_t>(joined(time.dwHighDateTime, time.dwLowDateTime));
    return std::max<std::int64_t>(ticks - ticks_before_1970, 0) * 100;
}

// OneDrive's files are reparse points too, but they stand for no other name.
bool is_link(HANDLE file, DWORD attributes) {
    FILE_ATTRIBUTE_TAG_INFO tag{};
    return (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
           GetFileInformationByHandleEx(file, FileAttributeTagInfo, &tag, sizeof tag) != FALSE &&
           IsReparseTagNameSurrogate(tag.ReparseTag) != 0;
}

FileInfo file_facts(const fs::path& path, DWORD flags) {
    const auto file = path.empty() ? nullptr : open_for_facts(path, flags);
    BY_HANDLE_FILE_INFORMATION facts{};
    if (!file || GetFileInformationByHandle(file.get(), &facts) == FALSE) return {};
    const auto kind = (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileKind::folder
                                                                               : FileKind::file;
    return {
        .kind = flags != 0 && is_link(file.get(), facts.dwFileAttributes) ? FileKind::link : kind,
        .size = joined(facts.nFileSizeHigh, facts.nFileSizeLow),
        .modified = since_1970(facts.ftLastWriteTime),
        .created = since_1970(facts.ftCreationTime),
        .names = facts.nNumberOfLinks,
        .drive = facts.dwVolumeSerialNumber};
}

bool remove_name(const fs::path& path) {
    const auto name = long_form(path);
    const DWORD attributes = GetFileAttributesW(name.c_str());
    if (attributes == INVALID_FILE_ATTRIBUTES) return true;
    clear_read_only(name);
    const auto remove =
        (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? RemoveDirectoryW : DeleteFileW;
    return once_released(Denial::may_pass, [&] { return remove(name.c_str()) != FALSE; });
}

}  // namespace

Handle open_for_facts(const fs::path& path, DWORD flags) {
    return create_file(path, FILE_READ_ATTRIBUTES, share_all, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS | flags);
}

FileInfo info_of(const fs::path& path) { return file_facts(path, FILE_FLAG_OPEN_REPARSE_POINT); }

FileInfo info_of_target(const fs::path& path) { return file_facts(path, 0); }

Paths names_in(const fs::path& folder, std::size_t most) {
    Paths names;
    auto pattern = long_form(folder);
    pattern += pattern.ends_with(L'\\') ? L"*" : L"\\*";
    WIN32_FIND_DATAW entry{};
    HANDLE listing = FindFirstFileExW(pattern.c_str(), FindExInfoBasic, &entry,
                                      FindExSearchNameMatch, nullptr, FIND_FIRST_EX_LARGE_FETCH);
    if (listing == INVALID_HANDLE_VALUE) return names;
    do {
        const std::wstring name = static_cast<const wchar_t*>(entry.cFileName);
        // A name that is not valid UTF-16 has no UTF-8 form, and is none of ours.
        if (name != L"." && name != L".." && widen(narrow(name)) == name) names.emplace_back(name);
    } while (names.size() < most && FindNextFileW(listing, &entry) != FALSE);
    FindClose(listing);
    return names;
}

bool may_create_in(const fs::path& existing_folder) {
    // Opening a folder with this right checks its access list and writes nothing.
    return create_file(existing_folder, FILE_ADD_SUBDIRECTORY, share_all, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS) ||
           GetLastError() == ERROR_SHARING_VIOLATION;
}

std::uint64_t free_space(const fs::path& path) {
    ULARGE_INTEGER bytes{};
    const auto folder = nearest_existing(path) / "";
    return GetDiskFreeSpaceExW(folder.c_str(), &bytes, nullptr, nullptr) != FALSE ? bytes.QuadPart
                                                                                  : UINT64_MAX;
}

InputFile::InputFile(fs::path path)
    : path_(std::move(path)), handle_(open_file(path_, GENERIC_READ, OPEN_EXISTING)) {}

std::size_t InputFile::read_some(std::optional<std::uint64_t> offset, char* bytes,
                                 std::size_t count) {
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(offset.value_or(0));
    place.OffsetHigh = static_cast<DWORD>(offset.value_or(0) >> 32U);
    DWORD done = 0;
    const auto reads = [&] {
        return ReadFile(handle_.get(), bytes, static_cast<DWORD>(count), &done,
                        offset ? &place : nullptr) != FALSE ||
               GetLastError() == ERROR_HANDLE_EOF || GetLastError() == ERROR_BROKEN_PIPE;
    };
    if (!once_released(Denial::is_final, reads)) fail_with_last_error("read", path_);
    return done;
}

OutputFile::OutputFile(fs::path path, Mode mode)
    : path_(std::move(path)), handle_(open_file(path_, GENERIC_WRITE, OPEN_ALWAYS)) {
    // CREATE_ALWAYS would refuse a hidden file, and drop a file's attributes.
    mode == Mode::append ? SetFilePointerEx(handle_.get(), {}, nullptr, FILE_END)
                         : SetEndOfFile(handle_.get());
}

void OutputFile::write(std::string_view bytes) {
    DWORD done = 0;
    const auto writes = [&] {
        return WriteFile(handle_.get(), bytes.data(), static_cast<DWORD>(bytes.size()), &done,
                         nullptr) != FALSE;
    };
    if (!once_released(Denial::is_final, writes)) fail_with_last_error("write", path_);
}

void OutputFile::sync() {
    if (FlushFileBuffers(handle_.get()) == FALSE) fail_with_last_error("write", path_);
}

void make_one_folder(const fs::path& folder) {
    if (CreateDirectoryW(long_form(folder).c_str(), nullptr) == FALSE &&
        (GetLastError() != ERROR_ALREADY_EXISTS || !is_folder(folder)))
        fail_with_last_error("make", folder);
}

void make_executable(const fs::path& /*file*/) {}

bool try_rename(const fs::path& from, const fs::path& to) {
    const auto source = long_form(from);
    const auto target = long_form(to);
    const bool replaces = is_present(to);
    clear_read_only(target);
    const auto moves = [&] {
        return MoveFileExW(source.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING) != FALSE;
    };
    if (once_released(Denial::may_pass, moves)) return true;
    if (GetLastError() != ERROR_NOT_SAME_DEVICE)
        fail_with_last_error("move", replaces ? to : from, Denial::may_pass);
    return false;
}

bool try_hard_link(const fs::path& from, const fs::path& to) {
    return once_released(Denial::is_final, [&] {
        return CreateHardLinkW(long_form(to).c_str(), long_form(from).c_str(), nullptr) != FALSE;
    });
}

bool try_replace(const fs::path& file, const fs::path& made) {
    copy_access_list(file, made);
    return try_rename(made, file);
}

void copy_file(const fs::path& from, const fs::path& to) {
    const auto copies = [&] {
        return CopyFileW(long_form(from).c_str(), long_form(to).c_str(), TRUE) != FALSE;
    };
    if (!once_released(Denial::is_final, copies)) fail_with_last_error("copy", to);
}

// Making one takes an administrator or developer mode.
bool make_symlink(const fs::path& /*target*/, const fs::path& /*link*/) { return false; }

void remove_file(const fs::path& path) {
    if (!remove_name(path)) fail_with_last_error("remove", path, Denial::may_pass);
}

bool remove_if_empty(const fs::path& folder) {
    return info_of(folder).kind == FileKind::folder && names_in(folder, 1).empty() &&
           remove_name(folder);
}

void require_not_loaded(const fs::path& file) {
    if (!is_one_of(lower(file.extension().string()), {".dll", ".exe", ".pyd"})) return;
    const auto is_free = [&] {
        return create_file(file, GENERIC_WRITE, share_all, OPEN_EXISTING, 0) ||
               GetLastError() != ERROR_SHARING_VIOLATION;
    };
    if (!once_released(Denial::is_final, is_free)) fail_with_last_error("remove", file);
}

std::shared_ptr<void> try_lock(const fs::path& path) {
    if (auto file = create_file(path, GENERIC_WRITE, 0, OPEN_ALWAYS, 0)) return file;
    if (GetLastError() != ERROR_SHARING_VIOLATION) fail_with_last_error("lock", path);
    return nullptr;
}

}  // namespace cudaup::os
