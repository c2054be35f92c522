#pragma once

#include <functional>
#include <vector>

#include "framework/registry/attribute.h"

// The checks that both the maker and the builder offer. On a list they apply to each number.
namespace scull::detail {

using AttrCheck = std::function<void(const Attribute&)>;

SCULL_API AttrCheck OneOf(std::vector<Attribute> allowed);
SCULL_API AttrCheck GreaterThan(double bound);
SCULL_API AttrCheck AtLeast(double bound);

}  // namespace scull::detail
