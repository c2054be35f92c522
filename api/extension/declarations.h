#pragma once

#include <exception>
#include <memory>
#include <vector>

#include "api/extension/kernel.h"
#include "api/extension/rules.h"

struct scull_plugin {};

namespace scull::plugins {

// Calls a plug-in's entry point and registers what it declares. If that fails it throws, and so
// does any later use of those ops.
void AddPlugin(scull_plugin_entry entry);

// What one call of an entry point declares. The functions are those of the table.
class Declarations : public scull_plugin {
 public:
  void AddOp(const char* type, const char* doc, uint32_t traits, const char* file, int32_t line);
  void AddInput(const char* name, uint32_t flags);
  void AddOutput(const char* name, uint32_t flags);
  void AddAttr(const scull_op_attr* attr, uint32_t flags);
  void SetDtypeRule(scull_callback rule, void* data);
  void SetShapeRule(scull_callback rule, void* data);
  void DeclareRank(const char* input, int32_t rank);
  void DeclareInPlace(const char* input);
  void AddKernel(const char* type, const char* place, int32_t dtype, scull_callback compute,
                 scull_callback prepare, void (*destroy)(void*), void* data);
  void Refuse(const char* message);

  // For a catch block. The first mistake is kept.
  void NoteMistake();
  void Register(int status);

 private:
  struct Op {
    OpInfo info;
    std::shared_ptr<Rules> rules;
  };
  struct Kernel {
    std::string type;
    detail::KernelEntry entry;
  };

  Op& LastOp();
  const SlotSpec& LastOutput();
  const SlotSpec& InputNamed(const char* name);

  std::vector<Op> ops_;
  std::vector<Kernel> kernels_;
  std::string mistake_;
};

}  // namespace scull::plugins
