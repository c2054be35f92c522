#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "framework/core/device_context.h"

namespace scull {

// Throws an Error that says why if the device cannot be used.
using DeviceFactory = std::unique_ptr<DeviceContext> (*)(const Place&, const DeviceOptions&);

// Adds a kind of device. Returns true, so that a static initialiser can call it.
SCULL_API bool RegisterDevice(std::string_view kind, DeviceFactory factory);

// Whether the kind is registered, after loading libscull_device_<kind>.so if that lies beside
// Scull's own library. It says nothing about hardware.
SCULL_API bool HasDeviceKind(std::string_view kind);

// Loads every such back end, and returns all the kinds.
SCULL_API std::vector<std::string> DeviceKinds();

// Whether the place belongs to a back-end library that a parent process had already used.
bool IsLostToFork(const Place& place);
void CheckNotLostToFork(const Place& place);

SCULL_API std::unique_ptr<DeviceContext> MakeDeviceContext(const Place& place,
                                                           const DeviceOptions& options);

}  // namespace scull
