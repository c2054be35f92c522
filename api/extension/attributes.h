#pragma once

// Attributes as they cross the plug-in table, in each direction.

#include <vector>

#include "api/c/plugin.h"
#include "framework/registry/attribute.h"

namespace scull::plugins {

AttrType AttrTypeOf(const scull_op_attr& attr);
Attribute ToAttribute(const scull_op_attr& attr);

// Points into a name and a value, which must outlive it.
class AttrView {
 public:
  AttrView(const std::string& name, const Attribute& value);
  AttrView(AttrView&&) = default;  // a copy would point into the original

  const scull_op_attr* get() const { return &view_; }

 private:
  scull_op_attr view_;
  std::vector<const char*> strings_;
  std::vector<size_t> lengths_;
};

// The text of a parameter that may not be NULL.
std::string_view TextOf(const char* text, const char* what);

}  // namespace scull::plugins
