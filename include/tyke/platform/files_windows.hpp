#pragma once

// As files_posix.hpp, which has the contracts.

#if defined(_WIN32)

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

#pragma push_macro("NOMINMAX")
#pragma push_macro("WIN32_LEAN_AND_MEAN")
#undef NOMINMAX
#undef WIN32_LEAN_AND_MEAN
#define NOMINMAX
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#pragma pop_macro("WIN32_LEAN_AND_MEAN")
#pragma pop_macro("NOMINMAX")

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <string>

#include "tyke/platform/file_facts.hpp"

namespace tyke::detail::os {

inline constexpr const char* separators = "/\\";

inline std::wstring to_utf16(const std::string& text) {
  std::wstring wide(text.size(), L'\0');
  const int length = static_cast<int>(text.size());
  wide.resize(
      static_cast<std::size_t>(::MultiByteToWideChar(CP_UTF8, 0, text.data(), length, wide.data(), length)));
  return wide;
}

inline std::string to_utf8(const std::wstring& wide) {
  std::string text(3 * wide.size(), '\0');
  const int length = static_cast<int>(wide.size());
  text.resize(static_cast<std::size_t>(
      ::WideCharToMultiByte(CP_UTF8, 0, wide.data(), length, text.data(), 3 * length, nullptr, nullptr)));
  return text;
}

inline HANDLE handle_of(int descriptor) { return reinterpret_cast<HANDLE>(::_get_osfhandle(descriptor)); }

inline int open_file(const std::string& path, int flags) {
  return ::_wopen(to_utf16(path).c_str(), flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
}
inline int open_to_read(const std::string& path) { return open_file(path, _O_RDONLY); }
inline int open_device(const std::string& path) { return open_file(path, _O_WRONLY); }
inline int create_file(const std::string& path, unsigned /*permissions*/) {
  return open_file(path, _O_WRONLY | _O_CREAT | _O_EXCL);
}
inline bool close_file(int descriptor) { return ::_close(descriptor) == 0; }

inline FileFacts facts_of(int descriptor) {
  struct _stat64 facts{};
  if (::_fstat64(descriptor, &facts) != 0) return {};
  return {(facts.st_mode & _S_IFMT) == _S_IFREG ? FileKind::regular : FileKind::other,
          static_cast<std::uint64_t>(facts.st_size)};
}

/// Only the kind.
inline FileFacts facts_of(const std::string& path, bool /*follow_link*/) {
  const DWORD attributes = ::GetFileAttributesW(to_utf16(path).c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) return {};
  return {(attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileKind::folder : FileKind::regular};
}

inline unsigned one_transfer(std::size_t bytes) {
  return static_cast<unsigned>(std::min<std::size_t>(bytes, 1U << 30));
}

inline std::ptrdiff_t read_at(int descriptor, std::size_t offset, void* target, std::size_t bytes) {
  if (::_lseeki64(descriptor, static_cast<std::int64_t>(offset), SEEK_SET) < 0) return -1;
  return ::_read(descriptor, target, one_transfer(bytes));
}
inline std::ptrdiff_t write_some(int descriptor, const void* source, std::size_t bytes) {
  return ::_write(descriptor, source, one_transfer(bytes));
}

inline char* map_file(int descriptor, std::size_t bytes) {
  const HANDLE mapping = ::CreateFileMappingW(handle_of(descriptor), nullptr, PAGE_READONLY, 0, 0, nullptr);
  void* const view = mapping != nullptr ? ::MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, bytes) : nullptr;
  if (mapping != nullptr) ::CloseHandle(mapping);
  if (view == nullptr) errno = ENOMEM;
  return static_cast<char*>(view);
}
inline void unmap_file(char* mapping, std::size_t /*bytes*/) { ::UnmapViewOfFile(mapping); }

/// Unlocking pages that are not locked takes them out of the working set.
inline void drop_pages(char* mapping, std::size_t offset, std::size_t bytes) {
  ::VirtualUnlock(mapping + offset, bytes);
}

inline void remove_file(const std::string& path) { ::DeleteFileW(to_utf16(path).c_str()); }

inline bool replace_file(const std::string& from, const std::string& to) {
  if (::MoveFileExW(to_utf16(from).c_str(), to_utf16(to).c_str(), MOVEFILE_REPLACE_EXISTING) != 0)
    return true;
  errno = EACCES;
  return false;
}

/// With forward slashes.
inline std::string real_path(const std::string& path) {
  const HANDLE file =
      ::CreateFileW(to_utf16(path).c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                    nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (file == INVALID_HANDLE_VALUE) return "";
  constexpr DWORD longest_path = 32768;
  std::wstring wide(longest_path, L'\0');
  wide.resize(std::min(::GetFinalPathNameByHandleW(file, wide.data(), longest_path, 0), longest_path));
  ::CloseHandle(file);
  std::string real = to_utf8(wide);
  std::ranges::replace(real, '\\', '/');
  if (real.starts_with("//?/UNC/")) return "//" + real.substr(8);
  return real.starts_with("//?/") ? real.substr(4) : real;
}

/// Where a link finally leads; empty for anything else, and for a link to nothing.
inline std::string link_target(const std::string& path) {
  const DWORD attributes = ::GetFileAttributesW(to_utf16(path).c_str());
  const bool is_link =
      attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0;
  return is_link ? real_path(path) : "";
}

inline bool is_absolute(const std::string& path) {
  return path.find_first_of(separators) == 0 || path.find(':') != std::string::npos;
}
inline int process_number() { return static_cast<int>(::GetCurrentProcessId()); }

}  // namespace tyke::detail::os

#endif
