#include "framework/registry/attr_checks.h"

namespace scull::detail {

AttrCheck OneOf(std::vector<Attribute> allowed) {
  return [allowed = std::move(allowed)](const Attribute& value) {
    for (const Attribute& option : allowed) {
      if (option.ConvertTo(value.type()) == value) return;
    }
    std::string options;
    for (const Attribute& option : allowed) options += StrCat(options.empty() ? "" : ", ", option);
    Fail(StatusCode::kInvalidArgument, value, " is not supported; it may be ", options);
  };
}

AttrCheck GreaterThan(double bound) {
  return [bound](const Attribute& value) {
    for (const Scalar& number : value.numbers()) {
      SCULL_ENFORCE(number.real > bound, "it must be more than ", bound, ", but is ", value);
    }
  };
}

AttrCheck AtLeast(double bound) {
  return [bound](const Attribute& value) {
    for (const Scalar& number : value.numbers()) {
      SCULL_ENFORCE(number.real >= bound, "it must be at least ", bound, ", but is ", value);
    }
  };
}

}  // namespace scull::detail
