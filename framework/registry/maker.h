#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "framework/registry/attr_checks.h"
#include "framework/registry/schema.h"

namespace scull {

template <typename T>
class TypedAttrChecker {
 public:
  TypedAttrChecker(OpSchema& schema, size_t index) : schema_(schema), index_(index) {}

  TypedAttrChecker& SetDefault(const T& value) {
    spec().default_value = Attribute(value);
    return *this;
  }
  TypedAttrChecker& InEnum(const std::vector<T>& allowed) {
    return Add(detail::OneOf({allowed.begin(), allowed.end()}));
  }
  TypedAttrChecker& GreaterThan(double bound) { return Add(detail::GreaterThan(bound)); }
  TypedAttrChecker& EqualGreaterThan(double bound) { return Add(detail::AtLeast(bound)); }

  // The checker rejects a value by throwing or by returning false.
  template <typename Checker>
  TypedAttrChecker& AddCustomChecker(Checker checker) {
    return Add([checker](const Attribute& value) {
      if constexpr (std::is_void_v<std::invoke_result_t<Checker, const T&>>) {
        checker(value.As<T>());
      } else {
        SCULL_ENFORCE(checker(value.As<T>()), "its checker rejects ", value);
      }
    });
  }

 private:
  AttrSpec& spec() { return schema_.attrs[index_]; }
  TypedAttrChecker& Add(detail::AttrCheck check) {
    spec().checks.push_back(std::move(check));
    return *this;
  }

  OpSchema& schema_;
  size_t index_;
};

// Paddle's way to fill a schema: override Make. OpBuilder is the shorter way.
class OpProtoAndCheckerMaker {
 public:
  virtual ~OpProtoAndCheckerMaker() = default;
  virtual void Make() = 0;

  OpSchema MakeSchema() {
    Make();
    return std::move(schema_);
  }

 protected:
  struct VariableBuilder {
    VariableBuilder& AsDuplicable() {
      slots[index].duplicable = true;
      return *this;
    }
    VariableBuilder& AsDispensable() {
      slots[index].dispensable = true;
      return *this;
    }

    std::vector<SlotSpec>& slots;
    size_t index;
  };

  VariableBuilder AddInput(const std::string& name, const std::string& doc = {}) {
    schema_.inputs.push_back({name, doc});
    return {schema_.inputs, schema_.inputs.size() - 1};
  }
  VariableBuilder AddOutput(const std::string& name, const std::string& doc = {}) {
    schema_.outputs.push_back({name, doc});
    return {schema_.outputs, schema_.outputs.size() - 1};
  }
  template <typename T>
  TypedAttrChecker<T> AddAttr(const std::string& name, const std::string& doc = {}) {
    static_assert(kAttrTypeOf<T> != AttrType::kUnknown, "not an attribute type");
    schema_.attrs.push_back({name, kAttrTypeOf<T>, doc});
    return {schema_, schema_.attrs.size() - 1};
  }
  void AddComment(const std::string& doc) { schema_.doc = doc; }
  // Lets passes fold, remove or reorder the op.
  void AsPure() { schema_.pure = true; }

 private:
  OpSchema schema_;
};

}  // namespace scull
