#include "api/extension/attributes.h"

namespace scull::plugins {
namespace {

enum class Storage { kInts, kReals, kStrings };

Storage StorageOf(int32_t type) {
  switch (type) {
    case SCULL_ATTR_BOOL:
    case SCULL_ATTR_BOOLS:
    case SCULL_ATTR_INT:
    case SCULL_ATTR_INTS:
    case SCULL_ATTR_LONG:
    case SCULL_ATTR_LONGS:
      return Storage::kInts;
    case SCULL_ATTR_FLOAT:
    case SCULL_ATTR_FLOATS:
    case SCULL_ATTR_DOUBLE:
    case SCULL_ATTR_DOUBLES:
      return Storage::kReals;
    case SCULL_ATTR_STRING:
    case SCULL_ATTR_STRINGS:
      return Storage::kStrings;
    default:
      Fail(StatusCode::kInvalidArgument, type, " is not the number of an attribute type");
  }
}

template <typename T>
std::span<const T> ValuesOf(const scull_op_attr& attr, const T* first) {
  SCULL_ENFORCE(first || attr.count == 0, "the values of attribute '", attr.name, "' are NULL");
  return {first, attr.count};
}

}  // namespace

std::string_view TextOf(const char* text, const char* what) {
  SCULL_ENFORCE(text != nullptr, what, " is NULL");
  return text;
}

AttrType AttrTypeOf(const scull_op_attr& attr) {
  StorageOf(attr.type);
  return static_cast<AttrType>(attr.type);
}

Attribute ToAttribute(const scull_op_attr& attr) {
  const std::string_view name = TextOf(attr.name, "the name of an attribute");
  const AttrType type = AttrTypeOf(attr);
  SCULL_ENFORCE(IsList(type) || attr.count == 1, "attribute '", name, "' takes one value, not ",
                attr.count);
  if (StorageOf(attr.type) == Storage::kStrings) {
    std::vector<std::string> strings;
    for (const char* start : ValuesOf(attr, attr.strings)) {
      SCULL_ENFORCE(start != nullptr, "a string of attribute '", name, "' is NULL");
      strings.emplace_back(attr.lengths ? std::string_view(start, attr.lengths[strings.size()])
                                        : std::string_view(start));
    }
    return {type, std::move(strings)};
  }
  const auto converted = [&](auto values) {
    return Attribute(std::vector(values.begin(), values.end())).ConvertTo(type);
  };
  return StorageOf(attr.type) == Storage::kInts ? converted(ValuesOf(attr, attr.ints))
                                                : converted(ValuesOf(attr, attr.reals));
}

AttrView::AttrView(const std::string& name, const Attribute& value)
    : view_{name.c_str(), static_cast<int32_t>(value.type())} {
  switch (StorageOf(view_.type)) {
    case Storage::kInts:
      view_.count = value.As<Ints>().size();
      view_.ints = value.As<Ints>().data();
      break;
    case Storage::kReals:
      view_.count = value.As<Reals>().size();
      view_.reals = value.As<Reals>().data();
      break;
    case Storage::kStrings:
      for (const std::string& text : value.strings()) {
        strings_.push_back(text.c_str());
        lengths_.push_back(text.size());
      }
      view_.count = strings_.size();
      view_.strings = strings_.data();
      view_.lengths = lengths_.data();
  }
}

}  // namespace scull::plugins
