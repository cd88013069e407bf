// Preloaded into solo-sync, to watch some of its system calls and to play other file systems.
//   SPY_LOG=FILE     appends a line for each call that syncs, names or opens something
//   SPY_NO_HOLES=1   the file system cannot tell where holes are
//   SPY_BAD_DISK=1   every sync fails

#include <sys/syscall.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>

// The system's headers would declare these with other names and attributes.
extern "C" long syscall(long number, ...);

namespace {

constexpr int seek_data = 3;

void note(const std::string& line) {
  static std::FILE* const log =
      std::getenv("SPY_LOG") ? std::fopen(std::getenv("SPY_LOG"), "a") : nullptr;
  const int error = errno;
  if (log != nullptr) std::fputs((line + '\n').c_str(), log);
  errno = error;
}

int fail(int error) {
  errno = error;
  return -1;
}

int sync_by(long number, const std::string& name, int fd) {
  if (std::getenv("SPY_BAD_DISK") != nullptr) return fail(EIO);
  note("begin " + name + ' ' + std::to_string(syscall(SYS_gettid)));
  const long result = syscall(number, fd);
  note("end " + name + ' ' + std::to_string(syscall(SYS_gettid)));
  return static_cast<int>(result);
}

}  // namespace

extern "C" {

int fsync(int fd) { return sync_by(SYS_fsync, "fsync", fd); }
int syncfs(int fd) { return sync_by(SYS_syncfs, "syncfs", fd); }

int linkat(int from_directory, const char* from, int directory, const char* name, int flags) {
  const long result = syscall(SYS_linkat, from_directory, from, directory, name, flags);
  note(std::string("link ") + name + ' ' + std::to_string(syscall(SYS_gettid)));
  return static_cast<int>(result);
}

int renameat(int from_directory, const char* from, int directory, const char* name) noexcept {
  note(std::string("rename ") + from + ' ' + std::to_string(syscall(SYS_gettid)));
  return static_cast<int>(syscall(SYS_renameat2, from_directory, from, directory, name, 0));
}

int openat(int directory, const char* name, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const int mode = va_arg(rest, int);
  va_end(rest);
  note("open - -");
  return static_cast<int>(syscall(SYS_openat, directory, name, flags, mode));
}

long lseek(int fd, long offset, int whence) {
  if (whence == seek_data && std::getenv("SPY_NO_HOLES") != nullptr) return fail(EINVAL);
  return syscall(SYS_lseek, fd, offset, whence);
}

}  // extern "C"
