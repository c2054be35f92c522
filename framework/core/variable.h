#pragma once

#include <memory>
#include <string>
#include <typeinfo>

#include "framework/core/tensor.h"

namespace scull {

// Holds one value of any type, or nothing. Ops meet through variables.
class SCULL_API Variable {
 public:
  bool IsInitialized() const { return holder_ != nullptr; }

  template <typename T>
  bool IsType() const {
    return type_ == &typeid(T) || *type_ == typeid(T);
  }

  template <typename T>
  const T& Get() const {
    if (!IsType<T>()) FailOnType(typeid(T));
    return static_cast<const Holder<T>&>(*holder_).value;
  }

  // Makes a T if the variable is empty. Holding another type is an error.
  template <typename T>
  T* GetMutable() {
    if (!holder_) {
      holder_ = std::make_unique<Holder<T>>();
      type_ = &typeid(T);
    }
    return const_cast<T*>(&Get<T>());
  }

  void Clear() {
    holder_.reset();
    type_ = &typeid(void);
  }

  friend SCULL_API std::string ToString(const Variable& variable);

 private:
  struct HolderBase {
    virtual ~HolderBase() = default;
  };
  template <typename T>
  struct Holder final : HolderBase {
    T value{};
  };

  [[noreturn]] void FailOnType(const std::type_info& wanted) const;

  const std::type_info* type_ = &typeid(void);
  std::unique_ptr<HolderBase> holder_;
};

}  // namespace scull
