#include <absl/strings/str_format.h>

#include <cstdio>
#include <filesystem>

#include "api/cli/commands.h"
#include "api/cli/text.h"
#include "framework/formats/file_kind.h"
#include "framework/formats/weights_index.h"
#include "framework/os/path.h"

namespace scull::cli {

bool IsWeightsFile(const std::string& path) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(AsPath(path), unreadable)) return false;
  const FileKind kind = KindOf(ByteSource::File(path));
  return kind == FileKind::kRecords || kind == FileKind::kSafetensors;
}

void InspectWeights(const std::string& path, bool json) {
  std::vector<std::vector<std::string>> rows;
  std::vector<std::string> items;
  double parameters = 0;
  double bytes = 0;
  for (const auto& [name, tensor] : ListWeights(ByteSource::File(path))) {
    rows.push_back({name, ToString(tensor)});
    items.push_back(JsonObject({{"name", JsonString(name)},
                                {"dtype", JsonString(ToString(tensor.dtype()))},
                                {"shape", ToString(tensor.dims())}}));
    parameters += static_cast<double>(tensor.numel());
    bytes += static_cast<double>(tensor.bytes());
  }
  if (json) {
    std::puts(JsonObject({{"tensors", JsonList(items)},
                          {"parameters", JsonNumber(parameters)},
                          {"weight_bytes", JsonNumber(bytes)}})
                  .c_str());
    return;
  }
  PrintTable(rows);
  PrintLine(absl::StrFormat("%.0f parameters in %d tensors, %.2f MiB", parameters, rows.size(),
                            bytes / (1 << 20)));
}

}  // namespace scull::cli
