#include "framework/os/command/streams.h"

namespace scull::cli {

void SetUpStandardStreams() {}  // they are so already

}  // namespace scull::cli
