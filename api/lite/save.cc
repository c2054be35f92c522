#include "api/lite/save.h"

#include <filesystem>

#include "api/save.h"
#include "framework/formats/atomic_file.h"
#include "framework/formats/nb.h"
#include "framework/os/path.h"

namespace scull {

void SaveForLite(const Model& model, const std::string& path,
                 paddle::lite_api::LiteModelType type) try {
  using paddle::lite_api::LiteModelType;
  SCULL_ENFORCE(!path.empty(), "the path is empty");
  if (type == LiteModelType::kNaiveBuffer) {
    AtomicFile file(path + ".nb");
    file.Write(SerializeNb(model));
    return file.Commit();
  }
  SCULL_ENFORCE(type == LiteModelType::kProtobuf, "the type must be kProtobuf or kNaiveBuffer");
  const std::string prefix = path + "/.saving";
  SaveModel(model, prefix);
  if (std::filesystem::exists(AsPath(prefix + ".pdiparams"))) {
    std::filesystem::rename(AsPath(prefix + ".pdiparams"), AsPath(path + "/params"));
  }
  std::filesystem::rename(AsPath(prefix + ".pdmodel"), AsPath(path + "/model"));
} catch (...) {
  RethrowWithContext(StrCat("cannot save the model to '", path, "': "));
}

}  // namespace scull
