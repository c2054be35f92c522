#include "framework/os/file.h"

#include <cerrno>

#include "framework/core/error.h"

namespace scull {
namespace {

StatusCode StatusOf(int error_number) {
  switch (error_number) {
    case ENOENT:
    case ENOTDIR:
      return StatusCode::kNotFound;
    case EEXIST:
      return StatusCode::kAlreadyExists;
    case EACCES:
    case EPERM:
    case EROFS:
      return StatusCode::kPermissionDenied;
    case EIO:
      return StatusCode::kDataLoss;
    default:
      return MeansNoRoom(error_number) ? StatusCode::kResourceExhausted
                                       : StatusCode::kInvalidArgument;
  }
}

}  // namespace

FileHandle& FileHandle::operator=(FileHandle&& other) noexcept {
  std::swap(number_, other.number_);
  path_.swap(other.path_);
  return *this;
}

void FailOnFile(const char* verb, const std::string& path, int error_number) {
  Fail(StatusOf(error_number), "cannot ", verb, " '", path,
       "': ", std::generic_category().message(error_number));
}

void FailOnFile(const char* verb, const std::string& path, std::error_code error) {
  const std::error_condition portable = error.default_error_condition();
  if (portable.category() == std::generic_category()) FailOnFile(verb, path, portable.value());
  // Windows' own text would be in the host's code page.
  Fail(StatusCode::kInvalidArgument, "cannot ", verb, " '", path, "': system error ",
       error.value());
}

}  // namespace scull
