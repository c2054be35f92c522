#include "framework/registry/op_error.h"

#include "framework/registry/op_traits.h"

namespace scull {
namespace {

std::string Describe(const VariableNameMap& slots, const Scope* scope) {
  constexpr size_t kMostNames = 4;
  std::string text;
  for (const auto& [slot, names] : slots) {
    if (slot.ends_with(AfterWriting(""))) continue;
    text += StrCat(text.empty() ? "" : ", ", slot, " =");
    for (size_t i = 0; i < std::min(names.size(), kMostNames); ++i) {
      text += StrCat(" '", names[i].substr(0, names[i].find("@written")), "'");
      if (const Variable* variable = scope ? scope->FindVar(names[i]) : nullptr) {
        text += StrCat(" (", *variable, ")");
      }
    }
    if (names.size() > kMostNames) text += StrCat(" and ", names.size() - kMostNames, " more");
  }
  return text;
}

}  // namespace

void RethrowFromOp(const OpDesc& op, const Scope& scope) {
  try {
    throw;
  } catch (const OpError&) {
    throw;
  } catch (...) {
    try {
      RethrowWithContext("");
    } catch (const Error& error) {
      const StatusCode code = error.code();
      if (code == StatusCode::kCancelled || code == StatusCode::kDeadlineExceeded) throw;
      const std::string reads = Describe(op.inputs, &scope);
      const std::string writes = Describe(op.outputs, nullptr);
      throw OpError(code,
                    StrCat("op ", op.type, ": ", error.what(), reads.empty() ? "" : "; it reads ",
                           reads, writes.empty() ? "" : "; it writes ", writes),
                    {op, error.what()});
    }
  }
}

}  // namespace scull
